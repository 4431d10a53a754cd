"""Which of a reply's mentions is its answer, if one is beyond doubt."""

from workbench.annotation.parsing import cues
from workbench.annotation.parsing.mentions import Mention
from workbench.annotation.parsing.roles import Role
from workbench.annotation.prompts.scale import Scale


def chosen(text: str, roles: list[tuple[Mention, Role]], scale: Scale) -> Mention | None:
    """The last of the mentions with the best claim, unless anything else in the reply disputes it."""
    answers = [(mention, role) for mention, role in roles if role >= Role.IMPLIED]
    if not answers:
        return None
    answer, role = max(answers, key=lambda pair: (pair[1], pair[0].start))
    repeated = max(mention.end for mention, _ in answers if mention.value == answer.value)
    if answer.value is None or _is_taken_back(text, repeated, role):
        return None
    others = [pair for pair in roles if pair[0].value != answer.value]
    return None if any(_disputes(*other, answer, role, text, scale) for other in others) else answer


def _is_taken_back(text: str, end: int, role: Role) -> bool:
    if role < Role.MARKED and (cues.SHIFT.search(text, end) or cues.THINKING_ALOUD.match(text)):
        return True
    # "I wouldn't go higher" takes nothing back.
    leads = (text[max(0, found.start() - 20) : found.start()] for found in cues.REGRADING.finditer(text, end))
    return bool(cues.CORRECTION.search(text, end)) or not all(map(cues.NEGATION.search, leads))


def _disputes(other: Mention, other_role: Role, answer: Mention, role: Role, text: str, scale: Scale) -> bool:
    """Whether a mention of another value puts the answer in doubt."""
    if other_role == Role.ASIDE or (other_role == Role.IMPLIED < role and other.before.endswith(": ")):
        return False
    if role >= Role.STATED and cues.RETRACTION.search(text, other.end, answer.start):
        return bool(cues.DOUBT.search(answer.before))
    if other_role <= Role.IMPLIED and other.value is not None:
        is_rating = scale.values[0] <= other.value <= scale.values[-1]
        if not is_rating or (other.spelling.casefold() == "one" and not other.before.endswith(" a ")):
            return False
    if other.is_label and other_role < Role.MARKED and role > Role.DESCRIBED:
        # A number is more exact than a description, unless it may only be numbering a point.
        return other_role == Role.DESCRIBED and role == Role.STATED and answer.is_first
    if other_role == Role.LOOSE and other.start < answer.start and Role.DESCRIBED != role < Role.MARKED:
        # What was weighed on the way gives way to a rating in a later sentence, or after a turn.
        return not cues.TURN.search(text, other.end, answer.start) and other.end > answer.start - len(
            answer.before
        )
    if other.start > answer.start or role <= Role.DESCRIBED:
        return True
    if role == Role.FINAL or (role == Role.MARKED and other_role <= Role.IMPLIED):
        return False
    return other_role >= role or not cues.TURN.search(text, other.end, answer.start)
