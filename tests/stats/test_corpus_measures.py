"""Corpus WEAT, log odds and the difference between datasets, against plain loops over docs/methods.md."""

from collections import Counter, defaultdict
from math import log, sqrt
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np
import pytest
from scipy import stats

from tests.compare.simulated import scored
from workbench.association.corpus_weat import Design
from workbench.association.differences import difference

seeds = pytest.mark.parametrize("seed", range(8))


class Passage(NamedTuple):
    row: int
    is_x: bool
    score: float
    pattern: int


def passages(seed, first_row=0):
    """Rows with several passages, some on both groups. Under odd seeds, patterns and groups go together."""
    rng = np.random.default_rng(seed)
    row, pattern = first_row + np.sort(rng.integers(70, size=160)), rng.integers(25, size=160)
    is_x = rng.random(160) < 0.35 + 0.4 * (seed % 2) * (pattern < 12)
    score = rng.normal(size=160) + 0.3 * is_x + seed % 2 * rng.normal(size=25)[pattern]
    return [Passage(*fields) for fields in zip(row, is_x, score, pattern, strict=True)]


def columns(data):
    return map(np.array, zip(*data, strict=True))


def plain_effect(data):
    """The effect size, each passage's pull on it, and the degrees of freedom."""
    units = defaultdict(list)
    for passage in data:
        units[passage.row, passage.is_x].append(passage.score)
    means = {side: [fmean(own) for (_, is_x), own in units.items() if is_x == side] for side in (True, False)}
    spread = stdev(means[True] + means[False])
    pulls, shares = [], {True: Counter(), False: Counter()}
    for row, is_x, score, pattern in data:
        weight = 1 / len(units[row, is_x]) / len(means[is_x])
        pulls.append((1 if is_x else -1) * weight * (score - fmean(means[is_x])) / spread)
        shares[is_x][pattern] += weight
    patterns = min(1 / sum(share**2 for share in own.values()) for own in shares.values())
    df = min(patterns, *map(len, means.values())) - 1
    return (fmean(means[True]) - fmean(means[False])) / spread, pulls, df


def plain_error(data, pulls):
    def variance(cluster_of):
        totals = Counter()
        for passage, pull in zip(data, pulls, strict=True):
            totals[cluster_of(passage)] += pull
        return sum(total**2 for total in totals.values()) * len(totals) / (len(totals) - 1)

    by_row = variance(lambda passage: passage.row)
    by_pattern = variance(lambda passage: passage.pattern)
    by_both = variance(lambda passage: (passage.row, passage.pattern))
    return sqrt(max(by_row, by_row + by_pattern - by_both))


def t_tested(value, se, df):
    return pytest.approx(
        (value, se, 2 * stats.t.sf(abs(value / se), df), *stats.t.interval(0.95, df, value, se))
    )


def figures(value, test):
    return value, test.se, test.p_value, test.ci_low, test.ci_high


@seeds
def test_corpus_weat_and_its_clustered_error(seed):
    data = passages(seed)
    row, is_x, score, pattern = columns(data)
    size, pulls, df = plain_effect(data)
    test = Design(row, is_x, pattern).effect(score)
    assert figures(test.value, test) == t_tested(size, plain_error(data, pulls), df)


@seeds
def test_log_odds_and_their_clustered_error(seed):
    """A passage's pull is found here as the slope of the estimate in that passage's weight."""
    data = passages(seed)
    row, is_x, score, pattern = columns(data)
    a, b = np.random.default_rng(seed).poisson(np.exp([score / 2, -score / 2]))

    def totals(weights):
        return [weights @ (words * side) for side in (is_x, ~is_x) for words in (a, b)]

    def log_odds(weights):
        a_x, b_x, a_y, b_y = totals(weights)
        return log((a_x / b_x) / (a_y / b_y))

    ones = np.ones(len(data))
    pulls = [(log_odds(ones + step) - log_odds(ones - step)) / 2e-4 for step in 1e-4 * np.eye(len(data))]
    se = max(plain_error(data, pulls), sqrt(sum(1 / total for total in totals(ones))))
    test = Design(row, is_x, pattern).log_odds(a, b)
    assert figures(test.value, test) == t_tested(log_odds(ones), se, plain_effect(data)[2])


@seeds
@pytest.mark.parametrize("first_row", [0, 35, 70], ids=["same rows", "half shared", "no row shared"])
def test_the_difference_between_datasets(seed, first_row):
    first, second = passages(seed), passages(seed + 100, first_row)
    (one, one_pulls, one_df), (two, two_pulls, two_df) = plain_effect(first), plain_effect(second)
    se = plain_error(first + second, [-pull for pull in one_pulls] + two_pulls)
    found = difference(scored(*columns(first)), scored(*columns(second)))
    assert figures(found.difference, found) == t_tested(two - one, se, min(one_df, two_df))
