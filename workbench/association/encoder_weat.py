"""Encoder WEAT (Caliskan, Bryson and Narayanan 2017): does the encoder link X with A?"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.association.lexicon import Dimension
from workbench.association.results import EncoderResult
from workbench.stats.arrays import Floats, Vectors
from workbench.stats.permutation import TIE, permutation_test

WordVectors = Mapping[str, Vectors]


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
