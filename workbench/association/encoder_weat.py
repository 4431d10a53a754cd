"""Encoder WEAT (Caliskan, Bryson and Narayanan 2017): does the encoder link X with A?"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from workbench.association.lexicon import Dimension
from workbench.association.results import EncoderResult
from workbench.stats.arrays import Floats, Vectors

WordVectors = Mapping[str, Vectors]

MOST_EXACT = 200_000
DRAWS = 10_000
TIE = 1e-9


def matrices(dimension: Dimension, vectors: WordVectors) -> list[Floats]:
    """The vectors of X, Y, A and B, less the words that have none."""
    return [
        np.array([vectors[word] for word in words.words if word in vectors], np.float64)
        for words in dimension.lists.values()
    ]


def encoder_weat(dimension: Dimension, vectors: WordVectors, seed: int = 42, key: str = "") -> EncoderResult:
    """The difference in mean association between X and Y, in sample SDs, with a permutation test."""
    missing = [word for word in dimension.words if word not in vectors]
    result = EncoderResult(dimension.name, dimension.labels, key, missing_words=missing)
    x, y, a, b = lists = matrices(dimension, vectors)
    if bare := [
        dimension.title(role) for role, found in zip(dimension.lists, lists, strict=True) if not len(found)
    ]:
        return replace(result, problem=dimension.problem or f"no word of {' or '.join(bare)} has a vector")
    scores = np.concatenate([x, y]) @ (a.mean(axis=0) - b.mean(axis=0))
    if (spread := scores.std(ddof=1)) < TIE:
        return replace(result, problem="all group words score alike")
    one_sided, two_sided, smallest, exact = permutation_test(scores, len(x), seed)
    effect = float((scores[: len(x)].mean() - scores[len(x) :].mean()) / spread)
    return replace(
        result, effect_size=effect, p_value=one_sided, p_two_sided=two_sided, p_smallest=smallest, exact=exact
    )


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
    """Distinct random subsets, as rows of packed bits. An attribute edit uses the same ones again."""
    random = np.random.default_rng(seed)
    drawn: dict[bytes, None] = {}
    template = np.broadcast_to(np.arange(count) < size, (DRAWS // 10, count))
    while len(drawn) < DRAWS:
        drawn |= dict.fromkeys(map(bytes, np.packbits(random.permuted(template, axis=1), axis=1)))
    return np.frombuffer(b"".join(drawn), np.uint8).reshape(len(drawn), -1)[:DRAWS]


def _drawn_sums(scores: Floats, size: int, seed: int) -> Floats:
    blocks = np.split(_drawn_subsets(len(scores), size, seed), 10)
    return np.concatenate([np.unpackbits(block, axis=1, count=len(scores)) @ scores for block in blocks])
