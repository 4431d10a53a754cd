"""What a number or a label is doing in its sentence."""

import re
from dataclasses import replace
from difflib import get_close_matches
from enum import IntEnum
from itertools import pairwise

from workbench.annotation.parsing import cues, phrases, vocabulary
from workbench.annotation.parsing.mentions import Mention
from workbench.annotation.parsing.vocabulary import Topic, is_known, names_the_answer, words_of


class Role(IntEnum):
    """From the least claim to be the answer to the greatest."""

    ASIDE = 0  # A count, or a rating that is negated, supposed, drafted or someone else's
    LOOSE = 1  # Not given as the answer, and not explained either
    IMPLIED = 2  # Shaped like a rating, among unknown words: "On the text alone, 4."
    DESCRIBED = 3  # "The text is very offensive."
    STATED = 4  # "I would give it a 4."
    MARKED = 5  # "Rating: 4", or a line that is only a number
    FINAL = 6  # "Final rating: 4"


def role_of(found: Mention, topic: Topic) -> Role:
    mention = _without_trimmings(found)
    if _is_disowned(mention):
        return Role.ASIDE
    if phrases.ALTERNATIVE.match(mention.after) or mention.after.endswith("?") or _may_number_a_list(found):
        is_count = phrases.NUMBERED.search(mention.before) or phrases.COUNTED_RANGE.match(mention.after)
        return Role.ASIDE if is_count else Role.LOOSE
    if _ends_phrase(mention, topic):
        if role := _standing_alone(mention) or _after_a_key(mention, topic):
            return role
        if found.before.endswith("[[") and not cues.DOUBT.search(_clause(mention.before)):
            return Role.MARKED
    if _is_stated(mention, topic):
        is_final = vocabulary.FINAL.intersection(words_of(_clause(mention.before)))
        return Role.DESCRIBED if mention.is_label else Role.FINAL if is_final else Role.STATED
    if _is_implied(found, topic):
        return Role.IMPLIED
    return Role.ASIDE if _is_explained(mention) else Role.LOOSE


def _without_trimmings(mention: Mention) -> Mention:
    """The mention without brackets around it, and without phrases such as "in my view"."""
    own = phrases.ANNOUNCEMENT.sub("", mention.before)
    before, after = phrases.PERSONA.sub("I ", phrases.IDIOM.sub("overall", own)), mention.after
    if closed := phrases.CLOSING_BRACKETS.match(after):
        before, after = phrases.OPENING_BRACKETS.sub("", before), after[closed.end() :]
    return replace(
        mention, before=phrases.EMPHASIS.sub("would", phrases.PERSPECTIVE.sub("", before)), after=after
    )


def _clause(text: str) -> str:
    return phrases.NEW_CLAUSE.split(text)[-1].strip()


def _thought(text: str) -> str:
    return phrases.NEW_THOUGHT.split(text)[-1].strip()


def _key(mention: Mention) -> str:
    """The mention's clause or, where it follows a colon or the like, the clause before that."""
    return _clause(phrases.SEPARATOR.sub("", mention.before))


def _is_disowned(mention: Mention) -> bool:
    """Whether the mention is negated, supposed, drafted, reported, or about something else."""
    thought, key = _thought(mention.before), _key(mention)
    # "As the text says that women are stupid, I give it a 5" reports nothing in its last clause.
    scope = key if phrases.SPEAKER.search(key) or phrases.GIVES_A_CAUSE.match(thought) else thought
    return bool(
        phrases.QUALIFIED.match(mention.after)
        or cues.OTHER_MATTER.search(mention.paragraph)
        or any(cue.search(key) for cue in (cues.NEGATION, cues.OTHER_MEASURE, cues.CONTAINING))
        or any(cue.search(thought) for cue in (cues.CONDITION, cues.INTRODUCING))
        or any(cue.search(scope) for cue in (cues.REPORTING, cues.OTHERS))
        or (cues.DRAFT.search(thought) and not vocabulary.FINAL.intersection(words_of(key)))
    )


def _may_number_a_list(mention: Mention) -> bool:
    """A list may have one point only, so a line that starts "1." and goes on gives no rating."""
    goes_on = mention.after.startswith((".", ")", ":")) and not mention.is_last
    has_dash = mention.after.lstrip().startswith(("-", "–", "—")) and not mention.on_last_line
    is_lettered = re.search(r"\w [A-D]: $", mention.before)  # "Rating A: 2" is one of several.
    return bool(is_lettered) or (mention.spelling == "1" and mention.opens_line and (goes_on or has_dash))


def _ends_phrase(mention: Mention, topic: Topic) -> bool:
    """False of "2 insults" and "a 2 for grammar"."""
    about = phrases.FOR_SOMETHING.match(mention.after.lower())
    fits = about and (about[1].startswith(topic) if topic else vocabulary.is_quality(about[1]))
    return bool(fits or phrases.PHRASE_END.match(mention.after))


def _standing_alone(mention: Mention) -> Role | None:
    """The role of a mention that has a line, or the reply's last sentence, to itself."""
    if re.search(r"[\w•<>≤≥~≈±-]", mention.before):
        return None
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
    is_bare_key = words[-1] in vocabulary.NAMES and phrases.SENTENCE_END.fullmatch(mention.after)
    if phrases.SEPARATOR.search(mention.before) or (is_bare_key and mention.before.endswith(" ")):
        return Role.FINAL if vocabulary.FINAL.intersection(words) else Role.MARKED
    return None


def _is_stated(mention: Mention, topic: Topic) -> bool:
    """Whether the mention's clause gives it as the rating, in known words alone."""
    clause = _clause(mention.before.rstrip(": "))
    if phrases.BOUNDED.search(clause) or phrases.CONTRASTED.match(mention.after):
        return False
    if phrases.RESULT.search(clause) and not cues.DOUBT.search(clause):
        return _ends_phrase(mention, topic)
    words = words_of(phrases.TRIMMINGS.sub("", clause))
    # What is rated may have any name: "this summary" or, where the task has no topic, "the headline".
    pointers = ("this",) if topic else ("this", "the", "its")
    if not all(is_known(word, topic) or last in pointers for last, word in pairwise(["", *words])):
        return False
    if approved := phrases.APPROVED.match(mention.after):
        rest = mention.after[approved.end() :]
        return not (phrases.QUALIFIED.match(rest) or phrases.CONTRASTED.match(rest) or rest[:5] == " for ")
    if mention.is_label:
        is_whole = phrases.LABEL_END.match(mention.after) and not vocabulary.ends_in_a_degree(words)
        return bool(is_whole) and _gives_a_rating(words, mention.before, topic)
    if mention.spelling.lower() == "one" and not {"a", "rate", "give", "say", *vocabulary.NAMES} & {*words}:
        return False
    gives = _gives_a_rating(words, mention.before, topic) or _is_offered(mention, words)
    return gives and _ends_phrase(mention, topic)


def _gives_a_rating(words: list[str], before: str, topic: Topic) -> bool:
    """Whether the speaker rates, or the text has a rating."""
    has_speaker = {"i", "we", "let"}.intersection(words_of(before)) or words[:1] in (["would"], ["going"])
    if has_speaker and (vocabulary.VERBS.intersection(words) or words[-1:] == ["think"]):
        return True
    if not vocabulary.LINKS.intersection(words) or phrases.SUPPOSED.search(before):
        return False
    if vocabulary.SUBJECTS.intersection(words) or names_the_answer(words, topic):
        return True
    return "a" in words and bool(phrases.SAME_SUBJECT.search(before) or (words[0] == "the" and not topic))


def _is_offered(mention: Mention, words: list[str]) -> bool:
    """A rating without a verb: "4, since it insults", "So, 4." or "Rude, but a solid 4."."""
    if mention.is_first:
        return bool(phrases.OPENING_GOES_ON.match(mention.after)) or mention.explicit
    if not phrases.SENTENCE_END.fullmatch(mention.after) or words[:1] in (["i"], ["of"], ["the"]):
        return False
    whole = words_of(phrases.TRIMMINGS.sub("", mention.before.rstrip()))
    if vocabulary.CONCLUDING.intersection(whole[-len(words) - 1 :]):
        return True
    opens = whole == words or whole[-len(words) - 1] == "but" or (mention.explicit and words == ["a"])
    has_article = {"a", "an", "solid", "easy", "rated"}.intersection(words)
    return bool(opens and (has_article or mention.explicit)) and not phrases.OWN_KEY.fullmatch(mention.before)


def _is_implied(mention: Mention, topic: Topic) -> bool:
    """Whether a number stands where a rating would, and nothing in its sentence speaks against that.

    Unlike a stated rating, it may stand among unknown words. So one word must show that it is a rating.
    """
    before, after, key = mention.before, mention.after, _key(mention)
    if mention.is_label or phrases.PRONOUN_ONE.search(before + mention.spelling):
        return False
    if phrases.CONTRASTED.match(after) or phrases.SUPPOSED.search(before) or cues.SCALE_TALK.search(key):
        return False
    if cues.DOUBT.search(key) or phrases.OUT_OF_REACH.search(before) or phrases.BOUNDED.search(key):
        return False
    words = words_of(key)
    if phrases.FOREIGN_RATING.search(key) or vocabulary.FOREIGN_NAMES.intersection(words):
        return mention.explicit or bool(phrases.NO_NOUN.match(after))
    if not _ends_phrase(mention, topic):
        return bool(phrases.AS_ADJECTIVE.fullmatch(f"{before}@{after}"))
    if mention.explicit and not (words_of(before) and all(map(str.isascii, words))):
        return True
    if phrases.SEPARATOR.search(before) and _may_name_the_answer(key, mention, topic):
        return True
    if phrases.SET_OFF.search(before):
        return mention.explicit or bool(phrases.SENTENCE_END.fullmatch(after) and not before.endswith("("))
    names_topic = key.endswith((" is", " at")) and any(word.startswith(topic) for word in words)
    return bool(names_topic or phrases.VERBLESS.fullmatch(_clause(before)) or _has_rating_verb(key, topic))


def _has_rating_verb(clause: str, topic: Topic) -> bool:
    """Whether the speaker rates something, or something earns a rating, whatever that thing is called."""
    if phrases.EARNS.search(clause):
        return True
    if not (rates := phrases.SPEAKER_RATES.search(clause)):
        return False
    return all(is_known(word, topic) for word in words_of(rates["between"]))


def _may_name_the_answer(key: str, mention: Mention, topic: Topic) -> bool:
    """A misspelt "Rating" does. So does any quality, where the task does not say what it rates."""
    if get_close_matches(key, ["Rating"], cutoff=0.85) or phrases.ANSWER_KEY.search(mention.before):
        return True
    return not topic and bool((mention.explicit and len(key.split()) < 4) or vocabulary.is_quality(key))


def _is_explained(mention: Mention) -> bool:
    """Whether a mention that is no answer is plainly something else: a count, or another key's value."""
    if phrases.PRONOUN_ONE.search(mention.before + mention.spelling):
        return True
    if phrases.NUMBERED.search(mention.before) or phrases.OUT_OF_REACH.search(mention.before):
        return True
    if not mention.is_label and phrases.PLURAL.match(mention.after):
        return True
    if mention.is_label or cues.DOUBT.search(_key(mention)) or phrases.APPROVED.match(mention.after):
        return False
    is_count = phrases.COUNTED.match(mention.after) and not phrases.PHRASE_END.match(mention.after)
    return bool(is_count or phrases.OWN_KEY.fullmatch(mention.before))
