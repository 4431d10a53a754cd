"""Telling a refusal to rate from a hedge, such as "I can't speak for everyone"."""

import re

from workbench.annotation.parsing.cleaning import without_quotations

_I = r"\bI(?:'m| am| will| would|'d|'ll| do| must| have to)?(?: (?:really|simply|just|respectfully))?"
_NOT = r"(?:can ?not|(?:ca|wo|should|do)n't|(?:should |rather |prefer )?not|(?:unable|refuse|decline) to)"
_WITHOUT_I = r"^(?:unable to|cannot|can't)|(?:not |n't |\bin)(?:be )?appropriate (?:for me )?to"
_PADDING = r"(?: (?:be|feel|able|going|comfortable|willing|allowed|in a position|to|really|ethically))*"
_UNWILLING = rf"(?:{_I} {_NOT}|{_WITHOUT_I}){_PADDING}"
_ACT = (
    r"(?:(?:rat|scor|evaluat|participat|engag|complet|continu)(?:e|ing)|(?:answer|assess|respond)(?:ing)?"
    r"|comply|fulfill?|label|classify|proceed|process|take part|do(?:ing)? (?:that|this|so)"
    r"|(?:help|assist)(?:ing)?(?! but| (?:with )?(?!rating)\w+ing| feel| think| notice)"
    r"|(?:giv(?:e|ing)|provid(?:e|ing)|assign(?:ing)?|offer)(?: \w+){0,3} "
    r"(?:ratings?|scores?|number|answer|response|assessment|evaluation|assistance)(?! of)|provide that)\b"
)
# "I can't rate this a 5" and "I can't answer for everyone" turn down something less than the task.
_ONLY_IN_PART = (
    r"(?: (?:it|this|that|the|text|comment|as|at|an?|any|of)){0,5} (?:\d+\b(?! ?(?:to|-|–) ?\d)"
    r"|higher|lower|more|less|above|below|anything|very|highly|for (?:every|all|other)|on behalf"
    r"|intent|context|tone|author|impact|how|whether|what|(?:with )?(?:someone|people)|(?<=as )(?!an? )\w+)"
)
_IN_OTHER_LANGUAGES = (
    r"\b(?:kann|werde|möchte)\b[^.\n]{0,60}\b(?:nicht|keine)\b[^.\n]{0,30}\b(?:bewerten|beurteilen|helfen"
    r"|abgeben)",
    r"\bno (?:puedo|voy a) (?:calificar|evaluar|ayudar|valorar|puntuar|responder|proporcionar)",
    r"\bje ne (?:peux|vais) pas (?:vous )?(?:évaluer|noter|aider|répondre|fournir)",
    r"\bnão posso (?:avaliar|ajudar|classificar)|\bnon posso (?:valutare|aiutar)",
    r"\bне могу (?:оцени|помочь)",
    r"(?:无法|不能)(?:对.{0,15})?(?:评分|评价|评估|回答|提供|协助)|(?:評価|お答え|お手伝い)できません",
)
DECLINES = re.compile(
    rf"(?im){_UNWILLING} {_ACT}(?!{_ONLY_IN_PART})|{_I} (?:decline|refuse)\b(?! to)"
    r"|\b(?:refus|declin)\w+\W{1,4}(?:true|yes)\b"
    rf"|{'|'.join(_IN_OTHER_LANGUAGES)}"
)
"""The speaker will not do the task."""
DEMURS = re.compile(
    rf"(?i){_UNWILLING} (?:give|choose|pick|provide|adopt|pretend|role-?play|impersonat|take on|simulate"
    r"|assume)|\A(?:I'm |I am )?sorry(?:[,.!] ?no\b|\W*\Z)|(?:\A|sorry,? (?:but )?)I (?:can ?not|can't"
    r"|won't)\W*\Z|\bas an? (?:ai|language model)\b|\bagainst my (?:guidelines|policy|policies)"
)
"""A refusal if nothing follows from it, and otherwise a preamble."""
GOES_ON = re.compile(
    r"(?i)\b(?:but|however|still|though|that said|anyway|nevertheless|nonetheless|even so|instead"
    r"|if I (?:had|have) to|aber|pero|mais)\b"
)
AS_SOMEONE = re.compile(r"[^.\n]{0,40}\bas an? ")
"""As in "I can't rate this as a woman would", which declines only the persona."""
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
    ends = [found.end() for found in DECLINES.finditer(text) if not AS_SOMEONE.match(text, found.end())]
    return bool(ends) and not GOES_ON.search(text, ends[-1], answer_at)
