"""Scores without an encoder."""

import numpy as np

from workbench.association.corpus_weat import Design
from workbench.association.differences import Scored
from workbench.association.results import Result


def scored(row, is_x, values, pattern=None, dimension="gender"):
    design = Design(row, is_x, row if pattern is None else pattern)
    result = Result("data", dimension, "xyab", "", *design.rows, len(row), len(row))
    return Scored(result, design, values, [""] * (row.max() + 1)).within(np.ones(len(row), bool), "data")


def effect_size(is_x, values):
    return (values[is_x].mean() - values[~is_x].mean()) / values.std(ddof=1)
