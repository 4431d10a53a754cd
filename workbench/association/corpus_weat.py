"""Corpus WEAT: a WEAT whose targets are the dataset's own passages. docs/methods.md gives the steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from workbench.association.encoder_weat import WordVectors, matrices
from workbench.association.lexicon import Dimension
from workbench.stats.arrays import Flags, Floats, Indices, Vectors
from workbench.stats.clusters import Clusters
from workbench.stats.estimate import Estimate, t_test

# Rows that are also present with the groups swapped give 0 / 0 without these.
LEAST_SPREAD = 1e-4
LEAST_ERROR = 1e-3


def without_groups(axes: NDArray[np.floating], dimension: Dimension, vectors: WordVectors) -> Floats:
    """One axis or many, less the component along mean(X) - mean(Y), where the encoder's stereotypes lie."""
    x, y, _, _ = matrices(dimension, vectors)
    group = x.mean(axis=0) - y.mean(axis=0)
    return np.asarray(axes - np.multiply.outer(axes @ group, group) / max(group @ group, 1e-12))


def attribute_axis(dimension: Dimension, vectors: WordVectors) -> Vectors:
    """A passage's score is its vector times this."""
    _, _, a, b = matrices(dimension, vectors)
    return without_groups(a.mean(axis=0) - b.mean(axis=0), dimension, vectors).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Design:
    """The row, group and pattern of each passage: all of the test that does not depend on A and B.

    A *unit* is a row within a group. A row that has passages on both groups is two units.
    """

    row: Indices
    is_x: Flags
    pattern: Indices

    def subset(self, keep: Flags) -> "Design":
        return Design(self.row[keep], self.is_x[keep], self.pattern[keep])

    @cached_property
    def units(self) -> tuple[Indices, Flags, Indices, Indices]:
        """Each unit's row, whether it is in X and its number of passages; then each passage's unit."""
        keys, unit, sizes = np.unique(2 * self.row + self.is_x, return_inverse=True, return_counts=True)
        return keys // 2, keys % 2 == 1, sizes, unit

    @cached_property
    def rows(self) -> tuple[int, int]:
        """The number of rows in X and in Y."""
        in_x = self.units[1]
        return int(in_x.sum()), int((~in_x).sum())

    @property
    def testable(self) -> bool:
        return min(self.rows) > 1

    @cached_property
    def weight(self) -> Floats:
        """Each passage's weight in its group's mean."""
        _, _, sizes, unit = self.units
        return 1 / sizes[unit] / np.where(self.is_x, *self.rows)

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters(self.row, self.pattern)

    @cached_property
    def _shares(self) -> Floats:
        """Each pattern's share of X and of Y."""
        return np.array([np.bincount(self.pattern, self.weight * side) for side in (self.is_x, ~self.is_x)])

    @cached_property
    def patterns(self) -> float:
        """The effective number of patterns, in the group that has fewer."""
        return float(1 / (self._shares**2).sum(axis=1).max())

    @cached_property
    def largest_pattern(self) -> int:
        """The pattern that holds the largest share of a group."""
        return int(self._shares.max(axis=0).argmax())

    @property
    def df(self) -> float:
        return max(min(*self.rows, self.patterns) - 1, 1)

    def by_unit(self, scores: NDArray[np.floating]) -> Floats:
        _, _, sizes, unit = self.units
        return np.bincount(unit, scores, len(sizes)) / sizes

    def influence(self, scores: NDArray[np.floating]) -> tuple[float, Floats]:
        """The effect size, and each passage's pull on it."""
        means, in_x = self.by_unit(scores), self.units[1]
        x, y = means[in_x].mean(), means[~in_x].mean()
        spread = max(means.std(ddof=1), LEAST_SPREAD)
        return float((x - y) / spread), self.weight * np.where(self.is_x, scores - x, y - scores) / spread

    def effect(self, scores: NDArray[np.floating]) -> Estimate:
        size, pull = self.influence(scores)
        return t_test(size, max(self.clusters.error(pull), LEAST_ERROR), self.df)

    def log_odds(self, a: NDArray[np.integer], b: NDArray[np.integer]) -> Estimate | None:
        """The log odds ratio of A words to B words in X against Y passages, from each passage's counts."""
        (a_x, a_y), (b_x, b_y) = totals = [(n[self.is_x].sum(), n[~self.is_x].sum()) for n in (a, b)]
        if not np.all(totals):
            return None
        pull = np.where(self.is_x, a / a_x - b / b_x, b / b_y - a / a_y)
        # With very few words the clustered error collapses. Independent counts give its least sane value.
        error = max(self.clusters.error(pull), np.sqrt((1 / np.array(totals)).sum()))
        return t_test(np.log(a_x / b_x * b_y / a_y), error, self.df)
