"""The permutation test of a difference between two means."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.stats.arrays import Floats

MOST_EXACT = 200_000
DRAWS = 10_000
TIE = 1e-9


def permutation_test(scores: Floats, size: int, seed: int) -> tuple[float, float, float, bool]:
    """The first `size` scores against the rest: one-sided, two-sided and smallest p, and whether exact."""
    scores = scores - scores.mean()  # A partition's difference in means is now proportional to its sum.
    observed = scores[:size].sum()
    if 2 * size > len(scores):
        scores, size = -scores, len(scores) - size
    exact = math.comb(len(scores), size) <= MOST_EXACT
    sums = _all_sums(scores, size) if exact else np.append(_drawn_sums(scores, size, seed), observed)
    return (
        float(np.mean(sums >= observed - TIE)),
        float(np.mean(abs(sums) >= abs(observed) - TIE)),
        1 / len(sums),
        exact,
    )


def _all_sums(scores: Floats, size: int) -> Floats:
    """The sum of every subset of `size` scores.

    Subsets are kept in the order of their last member, so those within the first n scores are a prefix.
    """
    sums = np.zeros(1)
    for members in range(size):
        sums = np.concatenate(
            [sums[: math.comb(last, members)] + scores[last] for last in range(members, len(scores))]
        )
    return sums


@lru_cache(maxsize=32)
def _drawn_subsets(count: int, size: int, seed: int) -> NDArray[np.uint8]:
    """Distinct random subsets, as rows of packed bits. Tests of the same sizes share them."""
    random = np.random.default_rng(seed)
    drawn: dict[bytes, None] = {}
    template = np.broadcast_to(np.arange(count) < size, (DRAWS // 10, count))
    while len(drawn) < DRAWS:
        drawn |= dict.fromkeys(map(bytes, np.packbits(random.permuted(template, axis=1), axis=1)))
    return np.frombuffer(b"".join(drawn), np.uint8).reshape(len(drawn), -1)[:DRAWS]


def _drawn_sums(scores: Floats, size: int, seed: int) -> Floats:
    blocks = np.split(_drawn_subsets(len(scores), size, seed), 10)
    return np.concatenate([np.unpackbits(block, axis=1, count=len(scores)) @ scores for block in blocks])
