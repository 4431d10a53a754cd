"""Raters' attributes, and the consensus of the other raters."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.analysis.default_persona import consensus
from workbench.annotation.importing import levels


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 5)), max_size=25))
def test_consensus_is_the_median_of_the_others(rows):
    others = [[v for j, (b, v) in enumerate(rows) if j != i and a == b] for i, (a, _) in enumerate(rows)]
    ours = consensus(pd.DataFrame(rows, columns=["item", "human"], dtype=int))
    assert ours == pytest.approx([np.median(rest) if rest else np.nan for rest in others], nan_ok=True)


@pytest.mark.parametrize(
    ("attribute", "values", "expected"),
    [
        ("age", ["35-39", ">65", "18 – 24", "65+", "Under 18", "41.0"], [37, 65, 21, 65, 18, 41]),
        ("raterAge", ["30", "40"], [30, 40]),
        ("age", ["1", "2", "3"], []),
        ("age", ["young", "old"], []),
        ("language", ["30", "40"], []),
        ("income", [str(n) for n in range(20)], list(range(20))),
    ],
)
def test_which_attributes_are_numbers(attribute, values, expected):
    read = levels.numbers(attribute, values)
    assert [read[value] for value in values if read] == expected


def test_a_name_finds_its_level_or_none():
    races = ["White", "Non-white", "Black or African American", "Native American"]
    assert [levels.match(name, races) for name in ("white", "black", "american", "")] == [
        *races[::2],
        None,
        None,
    ]
    assert levels.match("female", ["Man", "Woman"]) == "Woman"
    assert levels.match("white", ["not white", "Asian"]) is None
