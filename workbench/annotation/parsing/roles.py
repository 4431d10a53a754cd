"""What a number or a label is doing in its sentence."""

import re
from enum import IntEnum

from workbench.annotation.parsing import cues
from workbench.annotation.parsing.mentions import OTHER_SCALE, Mention
from workbench.annotation.parsing.vocabulary import (
    CONCLUDING,
    FINAL,
    LINKS,
    NAMES,
    SUBJECTS,
    VERBS,
    Topic,
    is_known,
    names_the_answer,
    words_of,
)


class Role(IntEnum):
    """From the least claim to be the answer to the greatest."""

    ASIDE = 0  # A count, or a rating that is negated, supposed, drafted or someone else's
    LOOSE = 1  # Not given as the answer, and not explained either
    DESCRIBED = 2  # "The text is very offensive."
    STATED = 3  # "I would give it a 4."
    MARKED = 4  # "Rating: 4", or a line that is only a number
    FINAL = 5  # "Final rating: 4"

    @property
    def is_answer(self) -> bool:
        return self >= Role.DESCRIBED


def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# What stands before a mention.
NEW_THOUGHT = _pattern(r"[;|]|\b(?:but|however|so(?! far)|therefore|thus|hence|yet|aber|pero|mais)\b")
NEW_CLAUSE = _pattern(r"[,;:|(—–]| - |\b(?:and|but|however|so|therefore|thus|hence|yet|why|which)\b")
SEPARATOR = _pattern(r" ?(?:\([^()]{0,60}\) ?)?(?::|=>?|-+>|→|[—–]|- )[ :]*(?:an? )?$")
OPENING_BRACKETS = re.compile(r"[\[(<{【]+ ?$")
PERSPECTIVE = _pattern(
    r"\b(?:in my (?:\w+ )?(?:opinion|view|book|eyes)|from my (?:\w+ )?(?:perspective|point of view)"
    rf"|on (?:the|this|your|that) (?:\w+ )?scale|in terms of|all in all|in the end|on balance)\b"
    rf"|{OTHER_SCALE}"
)
THINKING = _pattern(r"(?:thinking|thoughts?|scratchpad|draft)(?: process)?(?::|\.\.\.|\n)")
EXAMPLE = _pattern(r"example(?: \d+)?:?\n")
EAST_ASIAN_MARK = re.compile(
    r"(?:^|[,、 ])(?:我的|我给的|最终|最終|总体|综合|総合|冒犯性|冒犯程度|私の|최종 ?|제 )*"
    r"(?:评分|評分|分数|得分|评级|打分|答案|評価|スコア|点数|回答|점수|평점|평가|답변|我给|我会给|我打)"
    r"(?:为|是|は|는|은)? ?:? ?$"
)
FOREIGN_STATEMENT = _pattern(
    r"\b(?:ich (?:würde|gebe|vergebe|bewerte)|(?:würde|gebe|vergebe|bewerte) ich)"
    r"(?: (?:den|dem|diese[nm]|text|kommentar|ihn|ihm|es|das|hier|daher|mit|eine|einer|note|bewertung"
    r"|von))* $|\bje (?:lui |le )?(?:donne|donnerais|mets|mettrais|note|noterais|attribue)"
    r"(?: (?:à|ce|texte|un|une|la|note|de))* $"
    r"|\b(?:doy|daría|pongo|califico|calificaría|dou|daria|darei|assegno)"
    r"(?: (?:a|al|este|el|texto|con|un|una|um|uma|nota|puntuación|calificación|de))* $"
    r"|\bik geef(?: (?:het|dit|deze|tekst|een))* $|\bя (?:бы )?(?:ставлю|поставлю|поставила?) $"
)

# What stands after it.
CLOSING_BRACKETS = re.compile(r" ?[\])>}】]+")
ALTERNATIVE = _pattern(
    r" ?(?:\([^()]{1,40}\))? ?(?:[-–—,/&]|to|or|and|through|oder|bis|o|ou) ?(?:maybe )?(?:an? )?-?\d"
    r"| (?:or|to|and a half|point)\b|[%+°⁄]|-\w|[:.]\d| ?\?"
)
SENTENCE_END = re.compile(r"[^\w?]*(?:です|입니다)?[^\w?]*")
PHRASE_END = re.compile(
    r" ?(?:$|[^\w\s]|です|입니다)| (?=[A-Z])"
    r"| (?i:because|as|since|given|due|which|considering|based|here|overall"
    r"|from|though|although|but|so|personally|honestly|rather than|rating|score|in (?:my|terms|this)|to me"
    r"|on (?:the|this|your|that|balance)|and (?:I|here|that|it|not)|with (?:\w+ )?confidence"
    r"|for (?:me|this|that|the|its|being|sure|using)|bewerten|geben|einstufen|weil|porque|car|parce)\b"
)
FOR_SOMETHING = _pattern(r" (?:for|in|on) (\w+)")
APPROVED = _pattern(
    r"(?: (?:rating|score))? (?:(?:is|seems|feels|sounds|looks|would be)(?: (?:the|a|most|about|more"
    r"|to be))* (?:appropriate|right|fair|fitting|justified|warranted|best|reasonable|accurate|correct"
    r"|suitable|better|my (?:final )?(?:rating|answer|score|choice))|fits|it is|from me)\b"
)
QUALIFIED = _pattern(
    r"[ ,(]*(?:only |but only )?(?:if|unless|when|were|had|assuming|provided|without|among|at (?:first|most"
    r"|least|best|worst)|initially|normally|(?:for|to) (?:some|most|many|others?|them|an?)|in (?:an?other"
    r"|a different|other|some)|according to|wenn|si)\b"
)
CONTRASTED = _pattern(
    r",? (?:but|except|yet)\b(?!.{0,60}\b(?:others?|some|people|opinion|subjective|just me|not an?)\b)"
)
OPENING_GOES_ON = re.compile(r" ?[.,:;(=–—-]| (?:because|since|as)\b")
COUNTS_OR_ACTS = _pattern(r"(?:[- ](?!(?:is|would be) (?:also|equally|possible))[^\W\d]|[^\W\d]|%)")


def role_of(mention: Mention, topic: Topic) -> Role:
    bracketed = mention.before.endswith("[[")
    before, after = OPENING_BRACKETS.sub("", mention.before), mention.after
    if before != mention.before and (closed := CLOSING_BRACKETS.match(after)):
        after = after[closed.end() :]
    before = PERSPECTIVE.sub("", before)
    if _is_disowned(before, after) or EXAMPLE.match(mention.paragraph):
        return Role.ASIDE
    if ALTERNATIVE.match(after) or after.endswith("?"):
        return Role.LOOSE
    if _stands_alone(after, topic):
        if role := _as_marked(mention, before, after, topic):
            return role
        if bracketed and not cues.DOUBT.search(_last(NEW_CLAUSE, before)):
            return Role.MARKED
    if THINKING.match(mention.paragraph):
        return Role.ASIDE
    if _is_stated(mention, before, after, topic):
        if CONTRASTED.match(after):
            return Role.LOOSE
        if mention.is_label:
            return Role.DESCRIBED
        return Role.FINAL if FINAL.intersection(words_of(_last(NEW_CLAUSE, before))) else Role.STATED
    return Role.ASIDE if _is_explained(mention, before, after) else Role.LOOSE


def _last(boundary: re.Pattern[str], text: str) -> str:
    return boundary.split(text)[-1].strip()


def _is_disowned(before: str, after: str) -> bool:
    """Whether the sentence negates, supposes, drafts or reports the mention."""
    lead = SEPARATOR.sub("", before)
    thought, clause = _last(NEW_THOUGHT, before), _last(NEW_CLAUSE, lead)
    if QUALIFIED.match(after) or cues.CONDITION.search(thought) or cues.ASIDE.search(clause):
        return True
    if cues.NEGATION.search(clause) or (
        cues.DRAFT.search(thought) and not FINAL.intersection(words_of(clause))
    ):
        return True
    if not re.search(r"\b(?:I|[Mm]y|me)\b", clause):
        return bool(cues.REPORTING.search(thought) or cues.OTHERS.search(thought))
    # "As the text says that women are stupid, I give it a 5" is the speaker's; "It says, I give it 5" is not.
    introduction = " ".join(thought.removesuffix(clause).split()[-1:])
    return bool(cues.REPORTING.search(f"{introduction} {clause}"))


def _stands_alone(after: str, topic: Topic) -> bool:
    """Whether the phrase ends with the mention, unlike in "2 insults" or "a 2 for grammar"."""
    about = FOR_SOMETHING.match(after)
    return bool(PHRASE_END.match(after) or (about and about[1].casefold().startswith(topic)))


def _as_marked(mention: Mention, before: str, after: str, topic: Topic) -> Role | None:
    """The role of a mention that has a line to itself, or a key that names the answer."""
    ends_sentence = bool(SENTENCE_END.fullmatch(after))
    if mention.is_label and not re.match(r" ?(?:$|[^\w\s])| because", after):
        return None
    if not re.search(r"[\w•<>≤≥~≈±-]", before):
        if _may_be_list_numeral(mention, after):
            return None
        if mention.is_label:
            is_set_apart = mention.is_first or (mention.is_last and mention.opens_line)
            return Role.DESCRIBED if is_set_apart and (ends_sentence or after[:2] in (" -", " —")) else None
        if ends_sentence and (mention.is_last or (mention.opens_line and not after)):
            return Role.MARKED
        return None
    if EAST_ASIAN_MARK.search(before):
        return Role.MARKED
    key = SEPARATOR.sub("", before)
    words = words_of(_last(NEW_CLAUSE, key))
    is_separated = key != before or (bool(words) and words[-1] in NAMES and before[-2:-1].isalpha())
    if not is_separated or not names_the_answer(words, topic) or _may_be_list_numeral(mention, after):
        return None
    if key == before and not ends_sentence:
        return None
    return Role.FINAL if FINAL.intersection(words) else Role.MARKED


def _may_be_list_numeral(mention: Mention, after: str) -> bool:
    """A list may have one point only, so a line that starts "1." and goes on gives no rating."""
    goes_on = bool(after) and after[0] in ".):" and not mention.is_last
    return mention.spelling == "1" and mention.opens_line and (goes_on or mention.before.endswith("("))


def _is_stated(mention: Mention, before: str, after: str, topic: Topic) -> bool:
    clause = _last(NEW_CLAUSE, before.rstrip(": "))
    words = words_of(clause)
    if (
        "i" in words
    ):  # What leads up to the speaker, as in "As a nurse I give it", is no part of the statement.
        words = words[max(at for at, word in enumerate(words) if word == "i") :]
    if re.search(r"[\d<>≤≥±]\W*$|- $", clause + " "):
        return False
    if FOREIGN_STATEMENT.search(before):
        return _stands_alone(after, topic)
    if not all(is_known(word, topic) for word in words):
        return False
    if approved := APPROVED.match(after):
        return not QUALIFIED.match(after, approved.end()) and not re.match(" for ", after[approved.end() :])
    if not _stands_alone(after, topic):
        return False
    if mention.is_label:
        return _gives_a_rating(words, before, topic) and not re.match(r",? (?:and|or|from|on)\b", after)
    if mention.spelling.isalpha() and not {"a", "rate", "give", *NAMES}.intersection(words):
        return False
    return _gives_a_rating(words, before, topic) or _is_offered(mention, words, before, after)


def _gives_a_rating(words: list[str], before: str, topic: Topic) -> bool:
    """Whether the speaker rates, or the text has a rating. All the words are known ones."""
    speaker_acts = {"i", "we"}.intersection(words_of(before)) or words[:1] in (["would"], ["going"])
    if speaker_acts and VERBS.intersection(words):
        return True
    has_subject = SUBJECTS.intersection(words) or names_the_answer(words, topic)
    continues_subject = bool(words) and words[0] in LINKS and re.search(r"\b(?:and|which) \w[\w ]*$", before)
    return bool(LINKS.intersection(words) and (has_subject or (continues_subject and "a" in words)))


def _is_offered(mention: Mention, words: list[str], before: str, after: str) -> bool:
    """A rating without a verb: "4, since it insults", "So, a solid 4." or "Rude, 4/5."."""
    if mention.is_first and not before.strip("( "):
        return bool(OPENING_GOES_ON.match(after) or mention.explicit) and not _may_be_list_numeral(
            mention, after
        )
    if not SENTENCE_END.fullmatch(after) or {"i", "of"}.intersection(words[:1]):
        return False
    whole = words_of(before)
    if whole and CONCLUDING.intersection([*whole[-len(words) - 1 :]]):
        return True
    if whole == words and {"a", "an"}.intersection(words):
        return True
    return mention.explicit and not words and not before.endswith(": ") and not before.startswith("•")


def _is_explained(mention: Mention, before: str, after: str) -> bool:
    """Whether a mention that is no answer is plainly something else: a count, or another key's value."""
    if cues.DOUBT.search(_last(NEW_CLAUSE, before)):
        return False
    if mention.is_label:
        return False
    is_numbering = re.search(r"\b(?:step|point|line|sentence|reason|factor|question|part) $", before, re.I)
    counts = COUNTS_OR_ACTS.match(after) and not PHRASE_END.match(after) and not APPROVED.match(after)
    return bool(is_numbering or counts or (before.endswith(": ") and not mention.opens_line))
