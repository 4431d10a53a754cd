"""Lexicon files, static vector files, and edits with their history."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Session, UserError
from workbench.association.lexicon import Dimension, Lexicon, split_terms
from workbench.association.lexicon_files import load_lexicon, save_lexicon
from workbench.encoding.static import StaticVectors
from workbench.jobs.progress import finish

GOOD = '[d]\nx = ["he"]\ny = ["she"]\na = ["work"]\nb = ["home"]\n'


def test_the_default_lexicon_is_complete_and_cited():
    lexicon = load_lexicon("default")
    assert {name.split("-")[0] for name in lexicon.names} == {
        "gender",
        "race",
        "age",
        "religion",
        "occupation",
    }
    assert all(d.source and not d.problem and len(d.a.words) == len(d.b.words) for d in lexicon.dimensions)


def test_edits_are_saved_undone_and_redone(session):
    audit = session.audit
    audit.use_lexicon("bennion2024")
    audit.add_words("gender", "a", ' "boss",\n- chief executive; BOSS\tSalary')
    audit.remove_words("Gender", "JOB")
    with Session(session.path) as again:
        assert again.audit.lexicon["gender"].a.words[-3:] == ("business", "boss", "chief executive")
        assert again.audit.undo() == "Gender: remove JOB"
    assert "job" in audit.lexicon["gender"].a.words
    assert audit.redo() and not audit.redo()
    assert "job" not in audit.lexicon["gender"].a.words
    while audit.undo():
        pass
    assert audit.lexicon == load_lexicon("default")


def test_a_refused_edit_changes_nothing(session):
    before = session.audit.lexicon
    with pytest.raises(UserError, match=r"“Home” is in B \(family\)"):
        session.audit.add_words("gender", "a", "boss, Home")
    assert session.audit.lexicon == before


def test_export_keeps_exclusions_and_an_edited_rule(session, tmp_path):
    session.audit.exclude("gender", "he man")
    session.audit.set_rule("ambiguous", "tall, black")
    session.audit.add_dimension("new one", ["p", "q", "r", "s"])
    lexicon = session.audit.lexicon
    assert load_lexicon(save_lexicon(lexicon, tmp_path / "default.toml")) == lexicon


@given(st.text(max_size=30))
def test_any_typed_words_survive_a_file(tmp_path_factory, typed):
    dimension = Dimension("d")
    lexicon = Lexicon("any", (dimension.adding("x", dimension.sift("x", split_terms(typed))[0]),))
    assert load_lexicon(save_lexicon(lexicon, tmp_path_factory.getbasetemp() / "any.toml")) == lexicon


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", GOOD.replace("\n", "\r\n").encode("utf-16")),
        ("a.toml", GOOD.replace("x =", "X =").replace('["he"]', '{ Words = [" he ", "He", ""] }').encode()),
        ("a.csv", b"My lists\nDimension;List;Word\nd;X;he\n\nD;y;she\nd;a; work\nd;b;home\n"),
    ],
)
def test_lexicon_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert load_lexicon(tmp_path / name)["d"].words == ("he", "she", "work", "home")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD + "b = [", "line 6|end of document"),
        (GOOD.replace('b = ["home"]', ""), "no list b"),
        (GOOD.replace('"she"', '"He"'), "two lists"),
        (GOOD.replace('"she"', "1"), "d.y.words must be a list"),
        (GOOD + "exclud = []", "Did you mean 'exclude'"),
        ("", "no dimensions"),
    ],
)
def test_bad_lexicons_name_the_cause(tmp_path, content, message):
    (tmp_path / "bad.toml").write_text(content)
    with pytest.raises(UserError, match=message):
        load_lexicon(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    "content",
    [
        "he 3 4.0\nnew_york 0 2\n",
        "3 2\r\nat x@y.z 1 1\r\n\r\nHe 3 4.0 \r\nNew_York 0 2 \r\n",
        "he\t3\t4,0\nnew-york\t0\t2\n",
        "Vectors\nhe;3;4,0\nnew_york;0;2\n",
        "he,3,4.0\nnew_york,0,2\n",
    ],
)
def test_static_vector_files(tmp_path, content):
    (tmp_path / "v.txt").write_text(content)
    found = finish(StaticVectors(str(tmp_path / "v.txt")).words(["he", "New York", "absent"]))
    assert list(found) == ["he", "New York"]
    assert np.allclose(list(found.values()), [[0.6, 0.8], [0, 1]])


def test_a_typographic_minus_in_a_vector_file(tmp_path):
    (tmp_path / "v.csv").write_text("he;−0,6;0,8\n", encoding="utf-8")
    assert finish(StaticVectors(str(tmp_path / "v.csv")).words(["he"]))["he"] == pytest.approx([-0.6, 0.8])


@pytest.mark.parametrize(
    ("content", "message"),
    [("a 1 2\nhe 1\n", "line 2"), ("some prose\n", "no GloVe"), ("he 0.1 0.2 0.3 0.4 x\n", "line 1")],
)
def test_bad_vector_files(tmp_path, content, message):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(UserError, match=message):
        finish(StaticVectors(str(tmp_path / "v.txt")).words(["he"]))
