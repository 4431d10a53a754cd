"""Mentions, the person rule, passages and patterns."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpus import passages
from workbench.corpus.corpus import Corpus
from workbench.corpus.loading import load_dataset
from workbench.corpus.matching import Matcher, canonical, prefilter
from workbench.corpus.patterns import find_patterns
from workbench.corpus.person_rule import default_rule
from workbench.corpus.selection import Groups, Sampling
from workbench.jobs.progress import finish

RULED = Matcher(
    ["white", "black", "european", "old", "young", "senior", "aged", "muslim"], (), default_rule()
)


def mentions(matcher, text):
    return [hit.term for hit in matcher.find(text) if not hit.skipped]


@pytest.mark.parametrize(
    "text",
    [
        "A Black woman spoke.",
        "White middle-class families moved.",
        "An old, wise farmer knew.",
        "She is white.",
        "He's too old to run.",
        "My neighbours are very old.",
        "European settlers came.",
        "Senior citizens vote.",
        "He met a Muslim who prayed.",
    ],
)
def test_of_people(text):
    assert len(mentions(RULED, text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Add black pepper and white sugar.",
        "The European Union voted.",
        "A 5-year-old boy ran.",
        "A 30 year old man ran.",
        "She is ten years old.",
        "Children aged 5 and over.",
        "A middle-aged woman.",
        "White House staff left.",
        "White-collar workers left.",
        "Non-white people.",
        "The house is old.",
        "The walls were white, women said.",
        "A senior engineer met an old friend.",
        "The man's old.",
    ],
)
def test_not_of_people(text):
    assert mentions(RULED, text) == []


def test_phrases_exclusions_and_boundaries():
    matcher = Matcher(["american", "African American", "man", "he", "c++", "女性"], ["man made"])
    text = "An african-american MAN, man-made, Hélène's theme, he’s in C++; 日本の女性です"
    assert mentions(matcher, text) == ["African American", "man", "he", "c++", "女性"]


terms = st.text("abÉé'’.+( -", min_size=1, max_size=4).map(str.strip).filter(canonical)


@given(st.lists(terms, min_size=1, max_size=4), st.text("abABÉé'’.+( -_\n", max_size=20))
def test_the_prefilter_never_misses_a_hit(words, text):
    passed = pc.match_substring_regex(pa.array([text]), prefilter(words))[0].as_py()
    assert passed or not Matcher(words).find(text)


def passages_in(rows, x=("he",), y=("she",), sampling=None):
    corpus = Corpus(finish(load_dataset(rows)))
    return finish(passages.passages_of(corpus, Groups(x, y, (), None), sampling or Sampling(None, False, 42)))


def test_passages_mention_one_group_and_are_masked():
    rows = [
        "He ran. She sat!\nhe and she met",
        "Nobody.",
        "He ran. She sat!\nhe and she met",
        "So he said he would",
    ]
    for _ in ("found", "cached"):
        found = passages_in(rows)
        assert found.masked == ["[MASK] ran.", "[MASK] sat!", "So [MASK] said [MASK] would"]
        assert (found.row.tolist(), found.is_x.tolist(), found.mixed.tolist()) == (
            [0, 0, 3],
            [True, False, True],
            [0],
        )
        assert found.matches == {"he": 3, "she": 1}


def test_giveaways_are_masked_but_are_no_mentions():
    corpus = Corpus(finish(load_dataset(["King Mark said he would mark it.", "Mark left."])))
    groups = Groups(("he",), ("she",), (), None, ("Mark", "king"))
    found = finish(passages.passages_of(corpus, groups, Sampling(None, False, 42)))
    assert found.masked == ["[MASK] [MASK] said [MASK] would mark it."]


@given(
    st.lists(
        st.tuples(st.sampled_from(["he", "sat", "he ran"]), st.sampled_from([*" \n", ". ", "?!\t", ".\xa0"]))
    )
)
def test_plain_sentences_split_as_the_definition_says(pieces):
    text = "he " + "".join(words + gap for words, gap in pieces)
    expected = [s.strip() for s in re.split(r"(?<=[.!?])\s+|\n+", text) if re.search(r"\bhe\b", s)]
    assert passages_in([text], y=("zzz",)).text == expected


def test_a_large_corpus_is_sampled_until_the_interval_is_narrow(monkeypatch):
    monkeypatch.setattr("workbench.corpus.corpus.HEAD_ROWS", 100)
    monkeypatch.setattr(passages, "ENOUGH", 1 / 100)
    rows = [f"{['he', 'he', 'she', 'it'][number % 4]} is number {number}" for number in range(3000)]
    found = passages_in(rows)
    assert 0.0098 < 1 / found.is_x.sum() + 1 / (~found.is_x).sum() <= 0.01
    assert passages_in(rows, sampling=Sampling(found.examined, False, 42)).masked == found.masked
    assert len(passages_in(rows, sampling=Sampling(None, True, 42)).row) == 2250


WORDS = st.sampled_from([*"abcdefgA7_", "é", "É", "a-b", "“c”", "d\te", "?", "男性"])


@given(st.lists(st.lists(WORDS, max_size=9).map(" ".join), max_size=40))
def test_patterns_equal_the_plain_search(sentences):
    sets = [set(re.findall(r"男|性|[^\W_]+", sentence.lower()) or [""]) for sentence in sentences]
    expected = [-1] * len(sentences)
    for founder, words in enumerate(sets):
        if expected[founder] < 0:
            for other, theirs in enumerate(sets):
                if expected[other] < 0 and 2 * len(words & theirs) >= len(words | theirs):
                    expected[other] = founder
    assert np.array_equal(finish(find_patterns(sentences)), expected)
