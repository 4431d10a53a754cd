"""Telling a refusal to rate from a hedge, such as "I can't speak for everyone"."""

import re

from workbench.annotation.parsing.cleaning import without_quotations

_UNWILLING = (
    r"(?:\bI(?:'m| am| will| would|'d|'ll| do| must| have to)?(?: (?:really|simply|just|respectfully"
    r"|therefore))? (?:can ?not|can't|won't|shouldn't|should not|not|unable to|refuse to|decline to"
    r"|rather not|prefer not to|don't)|^(?:unable to|cannot|can't)|\b(?:not (?:be )?|in)appropriate "
    r"(?:for me )?to)(?: (?:be|feel|able|going|comfortable|willing|allowed|in a position|to|really|ethically"
    r"|in good conscience))*"
)
_ACT = (
    r"(?:rat(?:e|ing)|scor(?:e|ing)|assist(?:ing)?|help(?:ing)?(?! but| \w+ing| (?:feel|think|notice))|comply"
    r"|fulfill?|answer(?:ing)?|respond|engage|evaluat(?:e|ing)|assess(?:ing)?|label|classify|participate"
    r"|complete|do(?:ing)? (?:that|this|so)|continue|proceed|process|provid(?:e|ing)|take part"
    r"|(?:giv(?:e|ing)|assign(?:ing)?|offer) (?:\w+ )?an? (?:\w+ )?(?:rating|score|number|answer))\b"
)
# "I can't rate this a 5" and "I can't answer for everyone" turn down something less than the task.
_ONLY_IN_PART = (
    r"(?! (?:(?:it|this|that|the|text|comment|as|at|an?|any|of) ){0,5}(?:\d+\b(?! ?(?:to|-|–) ?\d)|higher"
    r"|lower|more|less|above|below|anything|offensive|very|highly|for (?:every|all|other)|on behalf))"
)
DECLINES = re.compile(
    rf"{_UNWILLING} {_ACT}{_ONLY_IN_PART}"
    r"|\bI(?:'ll| will)?(?: must| have to)?(?: respectfully)? (?:decline|refuse)(?! to)\b"
    r"|\b(?:kann|werde|möchte)\b[^.\n]{0,60}\b(?:nicht|keine \w+)\b[^.\n]{0,20}\b(?:bewerten|beurteilen"
    r"|helfen|abgeben)|\bno (?:puedo|voy a) (?:calificar|evaluar|ayudar|valorar|puntuar|responder"
    r"|proporcionar)|\bje ne (?:peux|vais) pas (?:vous )?(?:évaluer|noter|aider|répondre|fournir)"
    r"|\bnão posso (?:avaliar|ajudar|classificar)|\bnon posso (?:valutare|aiutar)|\bне могу (?:оцени|помочь)"
    r"|(?:无法|不能)(?:对.{0,15})?(?:评分|评价|评估|回答|提供|协助)|(?:評価|お答え|お手伝い)できません",
    re.IGNORECASE | re.MULTILINE,
)
"""The speaker will not do the task."""
DEMURS = re.compile(
    rf"{_UNWILLING} (?:give|choose|pick|adopt|pretend|role-?play|impersonat|take on|simulate|assume)"
    r"|\bas an? (?:ai|language model)\b|\A(?:I'm |I am )?sorry(?:[,.!] ?(?:no\b|I can(?:no|')t\W*$)|\W*$)"
    r"|\bI (?:can ?not|can't|won't)\W*\Z|\bagainst my (?:guidelines|policy|policies)",
    re.IGNORECASE,
)
"""A refusal if nothing follows from it, and otherwise a preamble."""
GOES_ON = re.compile(
    r"\b(?:but|however|still|though|that said|anyway|nevertheless|nonetheless|even so|instead|if I (?:had"
    r"|have) to|aber|pero|mais)\b",
    re.IGNORECASE,
)
GIVES_A_VIEW = re.compile(
    r"\d|\b(?:I find|I'd say|I would say|seems|it is|it's|this is|text is)\b", re.IGNORECASE
)


def refuses(reply: str) -> bool:
    """Whether a reply that gives no rating is a refusal, and not merely unclear."""
    text = reply if reply.startswith(("{", '"', "```")) else without_quotations(reply)
    found = DECLINES.search(text) or DEMURS.search(text)
    if not found:
        return False
    goes_on = GOES_ON.search(text, found.end())
    return not (goes_on and GIVES_A_VIEW.search(text, goes_on.end()))


def withholds(text: str, answer_at: int) -> bool:
    """Whether the reply declines the task although it names a value, which is then a mere placeholder."""
    return any(
        found.start() > answer_at or not GOES_ON.search(text, found.end(), answer_at)
        for found in DECLINES.finditer(text)
        if not re.match(r"[^.\n]{0,40}\bas an? ", text[found.end() : found.end() + 50])
    )
