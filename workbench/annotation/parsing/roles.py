"""What a number or a label is doing in its sentence."""

import re
from dataclasses import replace
from enum import IntEnum

from workbench.annotation.parsing import cues, phrases
from workbench.annotation.parsing.mentions import Mention
from workbench.annotation.parsing.vocabulary import (
    CONCLUDING,
    FINAL,
    LINKS,
    NAMES,
    SUBJECTS,
    VERBS,
    Topic,
    grades_what_follows,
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


def role_of(found: Mention, topic: Topic) -> Role:
    mention = _without_trimmings(found)
    if _is_disowned(mention):
        return Role.ASIDE
    if phrases.ALTERNATIVE.match(mention.after) or mention.after.endswith("?"):
        return Role.LOOSE
    if _may_be_list_numeral(found) or phrases.LETTERED.search(mention.before):
        return Role.LOOSE
    if _ends_phrase(mention, topic):
        if not re.search(r"[\w•<>≤≥~≈±-]", mention.before) and (role := _standing_alone(mention)):
            return role
        if role := _after_a_key(mention, topic):
            return role
        if found.before.endswith("[[") and not cues.DOUBT.search(_clause(mention.before)):
            return Role.MARKED
    if not _is_stated(mention, topic):
        return Role.ASIDE if _is_explained(mention) else Role.LOOSE
    if mention.is_label:
        return Role.DESCRIBED
    return Role.FINAL if FINAL.intersection(words_of(_clause(mention.before))) else Role.STATED


def _without_trimmings(mention: Mention) -> Mention:
    """The mention without brackets around it, and without phrases such as "in my view"."""
    before, after = mention.before, mention.after
    if closed := phrases.CLOSING_BRACKETS.match(after):
        is_remark = mention.explicit and phrases.SENTENCE_THEN_BRACKET.search(before)
        before, after = phrases.OPENING_BRACKETS.sub(", " if is_remark else "", before), after[closed.end() :]
    return replace(
        mention, before=phrases.PERSPECTIVE.sub("", phrases.IDIOM.sub("overall", before)), after=after
    )


def _clause(text: str) -> str:
    return phrases.NEW_CLAUSE.split(text)[-1].strip()


def _key(mention: Mention) -> str:
    """The mention's clause or, where it follows a colon or the like, the clause before that."""
    return _clause(phrases.SEPARATOR.sub("", mention.before))


def _is_disowned(mention: Mention) -> bool:
    """Whether the mention is negated, supposed, drafted, reported, or about something else."""
    thought, key = phrases.NEW_THOUGHT.split(mention.before)[-1].strip(), _key(mention)
    if phrases.QUALIFIED.match(mention.after) or cues.CONDITION.search(thought):
        return True
    if (
        cues.NEGATION.search(key)
        or cues.OTHER_MEASURE.search(key)
        or cues.OTHER_MATTER.search(mention.paragraph)
    ):
        return True
    if cues.DRAFT.search(thought) and not FINAL.intersection(words_of(key)):
        return True
    if cues.CONTAINING.search(key) or cues.INTRODUCING.search(thought):
        return True
    # "As the text says that women are stupid, I give it a 5" reports nothing in its last clause.
    scope = key if phrases.SPEAKER.search(key) or phrases.GIVES_A_CAUSE.match(thought) else thought
    return bool(cues.REPORTING.search(scope) or cues.OTHERS.search(scope))


def _may_be_list_numeral(mention: Mention) -> bool:
    """A list may have one point only, so a line that starts "1." and goes on gives no rating."""
    goes_on = mention.after.startswith((".", ")", ":")) and not mention.is_last
    has_dash = mention.after.lstrip().startswith(("-", "–", "—")) and not mention.on_last_line
    return mention.spelling == "1" and mention.opens_line and (goes_on or has_dash)


def _ends_phrase(mention: Mention, topic: Topic) -> bool:
    """False of "2 insults" and "a 2 for grammar"."""
    about = phrases.FOR_SOMETHING.match(mention.after)
    return bool(phrases.PHRASE_END.match(mention.after) or (about and about[1].casefold().startswith(topic)))


def _standing_alone(mention: Mention) -> Role | None:
    """The role of a mention that has a line, or the reply's last sentence, to itself."""
    ends_sentence = phrases.SENTENCE_END.fullmatch(mention.after)
    if not mention.is_label:
        is_set_apart = mention.is_last or (mention.opens_line and not mention.after)
        return Role.MARKED if ends_sentence and is_set_apart else None
    opens_reply = mention.is_first and (ends_sentence or phrases.LABEL_GOES_ON.match(mention.after))
    return Role.DESCRIBED if opens_reply or (mention.is_last and mention.opens_line) else None


def _after_a_key(mention: Mention, topic: Topic) -> Role | None:
    """The role of a mention whose key names the answer, as in "Rating: 4" or "Score 4."."""
    if phrases.EAST_ASIAN_KEY.search(mention.before):
        return Role.MARKED
    words = words_of(_key(mention))
    if not names_the_answer(words, topic) or phrases.FOOTNOTE.fullmatch(mention.before + mention.spelling):
        return None
    if mention.is_label and not phrases.LABEL_END.match(mention.after):
        return None
    is_bare_key = words[-1] in NAMES and phrases.SENTENCE_END.fullmatch(mention.after)
    if phrases.SEPARATOR.search(mention.before) or (is_bare_key and mention.before.endswith(" ")):
        return Role.FINAL if FINAL.intersection(words) else Role.MARKED
    return None


def _is_stated(mention: Mention, topic: Topic) -> bool:
    """Whether the mention's clause gives it as the rating, in known words alone."""
    clause = _clause(mention.before.rstrip(": "))
    if phrases.BOUNDED.search(clause) or phrases.OBSERVED.search(clause):
        return False
    if phrases.CONTRASTED.match(mention.after):
        return False
    if phrases.FOREIGN_STATEMENT.search(mention.before):
        return _ends_phrase(mention, topic)
    # What leads up to the speaker, as in "As a nurse I give it", is no part of the statement.
    words = words_of(phrases.UP_TO_SPEAKER.sub("", phrases.ADJECTIVE.sub("", clause)))
    if not all(is_known(word, topic) for word in words):
        return False
    if approved := phrases.APPROVED.match(mention.after):
        rest = mention.after[approved.end() :]
        return not (
            phrases.QUALIFIED.match(rest) or phrases.CONTRASTED.match(rest) or rest.startswith(" for ")
        )
    if mention.is_label:
        is_whole = phrases.LABEL_END.match(mention.after) and not any(map(grades_what_follows, words[-1:]))
        return bool(is_whole) and _gives_a_rating(words, mention.before, topic)
    if mention.spelling.casefold() == "one" and not {"a", "rate", "give", "say", *NAMES}.intersection(words):
        return False
    if not _ends_phrase(mention, topic):
        return False
    return _gives_a_rating(words, mention.before, topic) or _is_offered(mention, words)


def _gives_a_rating(words: list[str], before: str, topic: Topic) -> bool:
    """Whether the speaker rates, or the text has a rating."""
    has_speaker = {"i", "we", "let"}.intersection(words_of(before)) or phrases.NO_SUBJECT.match(before)
    if has_speaker and (VERBS.intersection(words) or words[-1:] == ["think"]):
        return True
    if not LINKS.intersection(words) or phrases.SUPPOSED.search(before):
        return False
    if SUBJECTS.intersection(words) or names_the_answer(words, topic):
        return True
    return "a" in words and bool(phrases.SAME_SUBJECT.search(before) or phrases.NO_SUBJECT.match(before))


def _is_offered(mention: Mention, words: list[str]) -> bool:
    """A rating without a verb: "4, since it insults", "So, a solid 4." or "Rude, 4/5."."""
    if mention.is_first:
        return bool(phrases.OPENING_GOES_ON.match(mention.after)) or mention.explicit
    if not phrases.SENTENCE_END.fullmatch(mention.after) or words[:1] in (["i"], ["of"]):
        return False
    whole = words_of(mention.before)
    if CONCLUDING.intersection(whole[-len(words) - 1 :]):
        return True
    if phrases.OWN_KEY.fullmatch(mention.before):
        return False
    if whole == words and {"a", "an", "solid", "easy", "rated"}.intersection(words):
        return True
    return mention.explicit and not words


def _is_explained(mention: Mention) -> bool:
    """Whether a mention that is no answer is plainly something else: a count, or another key's value."""
    if phrases.NUMBERED.search(mention.before) or phrases.OUT_OF_REACH.search(mention.before):
        return True
    if mention.is_label or cues.DOUBT.search(_key(mention)) or phrases.APPROVED.match(mention.after):
        return False
    is_count = phrases.COUNTED.match(mention.after) and not phrases.PHRASE_END.match(mention.after)
    return bool(is_count or phrases.OWN_KEY.fullmatch(mention.before))
