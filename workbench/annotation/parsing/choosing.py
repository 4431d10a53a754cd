"""Which of a reply's mentions is its answer, if one is beyond doubt."""

import re

from workbench.annotation.parsing import cues
from workbench.annotation.parsing.mentions import Mention
from workbench.annotation.parsing.roles import Role
from workbench.annotation.scale import Scale


def chosen(text: str, roles: list[tuple[Mention, Role]], scale: Scale) -> Mention | None:
    """The last of the mentions with the best claim, unless anything else in the reply disputes it."""
    answers = [(mention, role) for mention, role in roles if role.is_answer]
    if not answers:
        return None
    answer, role = max(answers, key=lambda pair: (pair[1], pair[0].start))
    repeated = max(mention.end for mention, _ in answers if mention.value == answer.value)
    if answer.value is None or cues.CORRECTION.search(text, repeated):
        return None
    if any(_is_meant(text, found) for found in cues.REGRADING.finditer(text, repeated)):
        return None
    if role < Role.MARKED and (cues.SHIFT.search(text, repeated) or cues.THINKING_ALOUD.match(text)):
        return None
    for other, other_role in roles:
        if other.value != answer.value and _disputes(other, other_role, answer, role, text, scale):
            return None
    return answer


def _is_meant(text: str, found: re.Match[str]) -> bool:
    """False of "I wouldn't go higher"."""
    return not cues.NEGATION.search(text[max(0, found.start() - 20) : found.start()])


def _disputes(other: Mention, other_role: Role, answer: Mention, role: Role, text: str, scale: Scale) -> bool:
    """Whether a mention of another value puts the answer in doubt."""
    if other_role == Role.ASIDE:
        return False
    if other_role == Role.LOOSE and other.value is not None:
        is_rating = scale.values[0] <= other.value <= scale.values[-1]
        if not is_rating or (other.spelling.casefold() == "one" and not other.before.endswith(" a ")):
            return False
    if other.is_label and other_role < Role.MARKED and role > Role.DESCRIBED:
        # A number is more exact than a description, unless it may only be numbering a point.
        return other_role == Role.DESCRIBED and role == Role.STATED and answer.is_first
    if other.start > answer.start or role == Role.DESCRIBED:
        return True
    if role == Role.FINAL or (role == Role.MARKED and other_role == Role.LOOSE):
        return False
    return other_role >= role or not cues.TURN.search(text, other.end, answer.start)
