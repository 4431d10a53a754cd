"""Attribute lean (Bennion 2024): does the dataset talk more of A than of B, whoever it is about?"""

import numpy as np

from workbench.association.encoder_weat import WordVectors, matrices
from workbench.association.lexicon import Dimension
from workbench.association.results import Lean
from workbench.stats.arrays import Floats, Vectors
from workbench.stats.estimate import t_test


def lean_scores(rows: Vectors, dimension: Dimension, vectors: WordVectors) -> Floats:
    """Each row's association, less the groups' midpoint, over the SD of the groups' paired cosines."""
    x, y, a, b = matrices(dimension, vectors)
    axis = a.mean(axis=0) - b.mean(axis=0)
    midpoint = ((x @ axis).mean() + (y @ axis).mean()) / 2
    return np.asarray((rows @ axis - midpoint) / (np.concatenate([x, y]) @ (a - b).T).std())


def attribute_lean(dataset: str, rows: Vectors, dimension: Dimension, vectors: WordVectors, key: str) -> Lean:
    named = dataset, dimension.name, key, len(rows)
    a, b = len(dimension.a.words), len(dimension.b.words)
    if a != b:
        return Lean(*named, problem=f"it pairs A with B word by word, and they have {a} and {b} words")
    if len(rows) < 2:
        return Lean(*named, problem="it needs at least two rows")
    scores = lean_scores(rows, dimension, vectors)
    test = t_test(scores.mean(), scores.std(ddof=1) / np.sqrt(len(scores)), len(scores) - 1)
    return Lean(*named, test.value, test.ci_low, test.ci_high)
