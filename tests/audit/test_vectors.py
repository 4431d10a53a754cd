"""Binary word2vec, and tokens that only look like a listed word."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import UserError
from workbench.encoding import static
from workbench.jobs.progress import finish

CASES = Path(__file__).parent / "cases"


def vectors(path, *words):
    return finish(static.StaticVectors(str(path)).words(words))


@pytest.mark.parametrize("name", ["same-as-text.txt", "word2vec.bin", "fasttext-nbsp.vec"])
def test_every_form_gives_the_same_effect(cli, name):
    ran = cli("weat", "--lexicon", CASES / "vector-lexicon.toml", "--vectors", CASES / name, "--json")
    assert ran.json["results"][0]["effect_size"] == pytest.approx(-1.446, abs=0.0005)


@pytest.mark.parametrize("token", ["he,", "he;", '"he', 'he"', "he\xa0", "\u2009he", "he\u3000", "he\x85"])
def test_punctuation_and_odd_spaces_belong_to_a_token(tmp_path, token):
    (tmp_path / "v.vec").write_text(f"3 2\n, 1 1 \n{token} 1 0 \nhe 0 1 \n", encoding="utf-8")
    assert vectors(tmp_path / "v.vec", "he")["he"].tolist() == [0, 1]


@given(st.integers(0, 99), st.sampled_from([b"", b"\n"]), st.sampled_from(["v.bin.gz", "v"]))
def test_binary_vectors_come_back(tmp_path_factory, seed, line_end, name):
    words = ["</s>", "he", "père", "New_York", "男"]
    table = np.random.default_rng(seed).normal(size=(5, 20)).astype("<f4")
    entries = (
        word.encode() + b" " + row.tobytes() + line_end for word, row in zip(words, table, strict=True)
    )
    content = b"5 20\n" + b"".join(entries)
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(static, "BLOCK_BYTES", 1)
        patch.setattr(static, "LONGEST_WORD_BYTES", 16)
        found = vectors(path, "he", "père", "New York", "男", "absent")
    assert np.allclose(list(found.values()), table[1:] / np.linalg.norm(table[1:], axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ((CASES / "word2vec.bin").read_bytes()[:-9], "cut off at word 9 of 9"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model.*vec"),
    ],
    ids=["cut", "model"],
)
def test_bad_binary_files_name_the_cause(tmp_path, content, message):
    (tmp_path / "v.bin").write_bytes(content)
    with pytest.raises(UserError, match=message):
        vectors(tmp_path / "v.bin", "absent")
