"""Krippendorff's ordinal α. Matrix products of counts keep it small in memory, also on a long scale."""

from itertools import combinations

import numpy as np
import pandas as pd

from workbench.analysis.data import Data
from workbench.analysis.estimates import finite
from workbench.analysis.results import Agreement
from workbench.stats.arrays import Floats


def _alpha(coincidences: Floats) -> float | None:
    totals = coincidences.sum(axis=0)
    ranks = totals.cumsum() - totals / 2
    distance = np.subtract.outer(ranks, ranks) ** 2
    expected = totals @ distance @ totals
    return finite(1 - (totals.sum() - 1) * (coincidences * distance).sum() / expected) if expected else None


def alpha_within(counts: Floats) -> tuple[float | None, int]:
    """α, and the items behind it, from how often each item (row) got each value (column)."""
    counts = counts[counts.sum(axis=1) > 1]
    shares = counts / (counts.sum(axis=1, keepdims=True) - 1)
    return _alpha(shares.T @ counts - np.diag(shares.sum(axis=0))), len(counts)


def alpha_between(first: Floats, second: Floats) -> tuple[float | None, int]:
    """α over all pairs of one rating from each side, which compares with α among the humans."""
    pairs = first.T @ second
    return _alpha(pairs + pairs.T), int((first.any(axis=1) & second.any(axis=1)).sum())


def agreement(data: Data) -> list[Agreement]:
    plain = {name: m.plain[m.plain["repeat"] == 0] for name, m in data.models.items() if len(m.plain)}
    scale = np.unique(np.concatenate([data.ratings["human"], *(rows["rating"] for rows in plain.values())]))

    def counted(rows: pd.DataFrame, column: str) -> Floats:
        counts = np.zeros((len(data.study.items), len(scale)))
        np.add.at(counts, (rows["item"].to_numpy(), np.searchsorted(scale, rows[column])), 1)
        return counts

    humans = counted(data.ratings, "human")
    models = {name: counted(rows, "rating") for name, rows in plain.items()}
    table = []
    if len(data.ratings):
        table.append(Agreement(data.task, None, None, *alpha_within(humans)))
        table += [Agreement(data.task, name, None, *alpha_between(models[name], humans)) for name in models]
    table += [
        Agreement(data.task, a, b, *alpha_between(models[a], models[b])) for a, b in combinations(models, 2)
    ]
    if any(row.alpha is None for row in table):
        data.note("agreement", "α needs items with two ratings, and ratings that are not all the same.")
    return table
