"""The competitive test: is an effect larger on A and B than on other topics?

Any two sets of sentences differ in many topics, so a significant effect alone says little about A and B.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.association.corpus_weat import LEAST_SPREAD, Design, without_groups
from workbench.association.encoder_weat import WordVectors
from workbench.association.lexicon import Dimension
from workbench.association.results import SPECIFIC_BELOW, Result
from workbench.stats.arrays import Floats, Vectors

LISTS_AT_ONCE = 2000
MOST_LISTS = 100_000
CLEAR_BY = 4
"""Lists are drawn until the share is this many standard errors from the threshold."""
LEAST_POOL = 10
LONGEST_LIST = 50
"""An effect size follows from the axis's direction alone, and longer lists give the same directions."""


@dataclass(frozen=True, eq=False)
class Moments:
    """The units' mean difference and covariance in vector space, from which any axis's effect follows."""

    difference: Vectors
    covariance: Vectors

    @classmethod
    def of(cls, design: Design, vectors: Vectors) -> "Moments":
        from scipy import sparse

        _, in_x, sizes, unit = design.units
        weights = (1 / sizes[unit]).astype(np.float32)
        means = sparse.csr_array((weights, (unit, np.arange(len(unit))))) @ vectors
        means -= means.mean(axis=0, dtype=np.float64).astype(np.float32)
        contrast = np.where(in_x, 1 / design.rows[0], -1 / design.rows[1]).astype(np.float32)
        return cls(contrast @ means, means.T @ means / (len(means) - 1))

    def effects(self, axes: Vectors) -> Floats:
        variance = np.einsum("ij,ij->i", axes @ self.covariance, axes)
        return np.asarray(axes @ self.difference / np.sqrt(np.maximum(variance, LEAST_SPREAD**2)))


@dataclass(frozen=True, eq=False)
class RandomLists:
    """Rivals to a dimension's A and B, drawn from a dataset's `common` words."""

    dimension: Dimension
    words: WordVectors
    common: WordVectors
    seed: int

    @cached_property
    def _pool(self) -> Vectors:
        listed = {word.lower() for word in self.dimension.words}
        pool = np.array([vector for word, vector in self.common.items() if word not in listed])
        return without_groups(pool, self.dimension, self.words).astype(np.float32) if len(pool) else pool

    def _axes(self, generator: np.random.Generator) -> Vectors:
        from scipy import sparse

        a, b = (min(len(own.words), LONGEST_LIST) for own in (self.dimension.a, self.dimension.b))
        weights = np.tile(np.repeat(np.array([1 / a, -1 / b], np.float32), [a, b]), LISTS_AT_ONCE)
        drawn = generator.integers(len(self._pool), size=len(weights))
        starts = np.arange(LISTS_AT_ONCE + 1) * (a + b)
        lists = sparse.csr_array((weights, drawn, starts), shape=(LISTS_AT_ONCE, len(self._pool)))
        return np.asarray(lists @ self._pool)

    def share(self, effect_size: float, moments: Moments) -> float | None:
        """The share of random lists whose effect is as large, or None with too few words to draw from."""
        if len(self._pool) < LEAST_POOL:
            return None
        generator, as_large = np.random.default_rng(self.seed), 0
        for drawn in range(LISTS_AT_ONCE, MOST_LISTS + 1, LISTS_AT_ONCE):
            as_large += int(np.sum(abs(moments.effects(self._axes(generator))) >= abs(effect_size)))
            error = math.sqrt(SPECIFIC_BELOW * (1 - SPECIFIC_BELOW) / drawn)
            if abs(as_large / drawn - SPECIFIC_BELOW) > CLEAR_BY * error:
                break
        return as_large / drawn

    def tested(self, result: Result, moments: Moments) -> Result:
        assert result.effect_size is not None
        return replace(result, random_share=self.share(result.effect_size, moments))
