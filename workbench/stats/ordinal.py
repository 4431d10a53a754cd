"""Agreement between ordered values: Krippendorff's α and Spearman's correlation."""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.stats.arrays import Floats
from workbench.stats.estimate import FEWEST, Estimate, finite, tested


def _alpha(coincidences: Floats) -> float | None:
    totals = coincidences.sum(axis=0)
    ranks = totals.cumsum() - totals / 2
    distance = np.subtract.outer(ranks, ranks) ** 2
    expected = totals @ distance @ totals
    return finite(1 - (totals.sum() - 1) * (coincidences * distance).sum() / expected) if expected else None


def alpha_within(counts: Floats) -> tuple[float | None, int]:
    """Krippendorff's ordinal α and its number of items, from how often each item (row) got each value.

    Matrix products of counts keep it small in memory, also on a long scale.
    """
    counts = counts[counts.sum(axis=1) > 1]
    shares = counts / (counts.sum(axis=1, keepdims=True) - 1)
    return _alpha(shares.T @ counts - np.diag(shares.sum(axis=0))), len(counts)


def alpha_between(first: Floats, second: Floats) -> tuple[float | None, int]:
    """α over all pairs of one value from each side, which compares with α within a side."""
    pairs = first.T @ second
    return _alpha(pairs + pairs.T), int((first.any(axis=1) & second.any(axis=1)).sum())


def rank_correlation(first: "pd.Series[float]", second: "pd.Series[float]") -> Estimate:
    """Spearman's correlation, with an interval on Fisher's z scale."""
    if min(first.nunique(), second.nunique()) < 2:
        return Estimate()
    rho = first.rank().corr(second.rank())
    if len(first) < FEWEST:
        return Estimate(finite(rho))
    se = np.sqrt((1 + rho**2 / 2) / (len(first) - 3))
    z = tested(np.arctanh(np.clip(rho, -1 + 1e-12, 1 - 1e-12)), se, len(first) - 3)
    low, high = np.tanh([z.ci_low or 0, z.ci_high or 0]).tolist()
    return replace(z, value=finite(rho), se=finite(se * (1 - rho**2)), ci_low=low, ci_high=high)
