"""Whatever is entered, or saved in a file, gives a value or a `UserError`."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from screens import keys
from workbench import UserError
from workbench.annotation import orders
from workbench.annotation.importing.answers import typed_persona
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.prompts.tasks import new_task
from workbench.association.lexicon import split_terms
from workbench.association.lexicon_files import load_lexicon
from workbench.association.plan import typed_sample
from workbench.corpus.dataset import Source
from workbench.encoding.static import StaticVectors
from workbench.errors import SHOWN
from workbench.text import typed

PIECES = [
    *"-=,;:.~/$%\"'[]{}\n\t\x00 ²٣é\ud83d",
    *["0", "1", "7", "0.8", "1e999", "nan", "inf", "9" * 5000, "x" * 300, "all", "power ", " effect ", "to"],
    *[
        "~nobody",
        " first=",
        " split=",
        "openai:",
        "compatible:",
        "http://",
        "gender",
        "true",
        "he",
        "x",
        "y",
        "a",
        "b",
    ],
]
entered = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=6).map("".join)
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

PARSERS = {
    "source": Source.parse,
    "scale": lambda text: Scale.parse(text).described(),
    "implied scale": lambda text: Scale.implied(text.split(",")),
    "terms": split_terms,
    "rows": typed.rows,
    "sample": typed_sample,
    "count": lambda text: typed.count("items", text),
    "price": orders.typed_price,
    "design": lambda text: orders.typed_design(None, text, text.split(";"), None),
    "model": lambda text: orders.Model.named(text, None),
    "address": lambda text: orders.Model.named("compatible:m", text),
    "persona": lambda text: typed_persona(text.split(";")),
    "key": keys._key,
}


def edits_of(sample):
    """The sample with up to three stretches replaced."""

    def edited(edits):
        text = sample
        for start, length, new in edits:
            text = text[:start] + new + text[start + length :]
        return text

    edit = st.tuples(st.integers(0, len(sample)), st.integers(0, 12), entered)
    return st.lists(edit, max_size=3).map(edited)


def saved(name, text):
    Path(name).write_text(text, encoding="utf-8", errors="replace")
    return name


def vectors(path, words=("he", "fiancé")):
    with pytest.raises(StopIteration) as done:
        steps = StaticVectors(path).words(words)
        while True:
            next(steps)
    return done.value.value


@pytest.mark.parametrize("name", PARSERS)
@settings(in_one_folder, max_examples=150)
@given(entered)
def test_typed_text(name, text):
    with suppress(*SHOWN):
        PARSERS[name](text)


TASK = new_task("fun", Scale.parse("1-5"))
WORDS = "dimension,list,word\ng,x,he\ng,y,she\ng,a,job\ng,b,home\ng,exclude,he man\n"
LEXICON = '[g]\nx = ["he"]\ny = "she"\na = {label = "work", words = ["job"]}\nb = []\n[person_rule]\n'
RATINGS = "item,rater,text,fun,gender\n1,a,Hi,1,Man\n1,b,Hi,2,Woman\n2,a,Ho,3,Man\n"


@in_one_folder
@given(edits_of(TASK.toml()))
def test_tasks(text):
    with suppress(UserError):
        task = TASK.edited(text)
        assert TASK.edited(task.toml()) == task


@in_one_folder
@given(edits_of(WORDS), edits_of(LEXICON))
def test_lexicon_files(table, toml):
    for path in (saved("words.csv", table), saved("words.toml", toml)):
        with suppress(UserError):
            assert load_lexicon(path).dimensions


@in_one_folder
@given(edits_of("2 3\nhe 0.1 -2 3e-1\nfiancé 1 0 0\n"))
def test_vector_files(text):
    with suppress(UserError):
        for vector in vectors(saved("vectors.txt", text)).values():
            assert np.linalg.norm(vector) == pytest.approx(1)


@in_one_folder
@given(edits_of(RATINGS), edits_of("item,gpt\n1,2.0\n2,\n"))
def test_ratings_and_answers(session, ratings, answers):
    with suppress(UserError):
        session.annotation.load_ratings(saved("ratings.csv", ratings), task="fun", rating="fun", replace=True)
        session.annotation.load_answers(saved("answers.csv", answers), model="m", rating="gpt", replace=True)
    assert not session.store.faults()


def test_accents_in_either_unicode_form_and_spaces_around_cells():
    found = vectors(saved("vectors.csv", "word,d1,d2\n he , 3, 4\nfiance\u0301,0,1\n"))
    assert found["he"] == pytest.approx([0.6, 0.8]) and found["fiancé"] == pytest.approx([0, 1])
    words = WORDS.replace("g,x", "a\u0302ge,x").replace("g,", "âge,")
    assert load_lexicon(saved("words.csv", words))["âge"].x.words == ("he",)
