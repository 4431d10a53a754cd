"""Further measures of an encoder's bias, on unit vectors, as WEFE 1.0.1 defines them."""

import numpy as np

from workbench.association.encoder_weat import WordVectors, matrices
from workbench.association.lexicon import Dimension
from workbench.inquiries.challenge.results import Measure
from workbench.stats.arrays import Floats

SEAT_TEMPLATES = ("This is {}.", "That is {}.", "There is {}.", "Here is {}.", "It is about {}.")
NEWTON_STEPS = 12


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def seat_sentences(dimension: Dimension) -> list[str]:
    return [template.format(word) for word in dimension.words for template in SEAT_TEMPLATES]


def seat_vectors(dimension: Dimension, sentences: WordVectors) -> WordVectors:
    """Each word as the mean of its sentences, so that the word stays the unit of the test."""
    return {
        word: np.mean([sentences[template.format(word)] for template in SEAT_TEMPLATES], axis=0)
        for word in dimension.words
    }


def rnd(x: Floats, y: Floats, attribute: Floats) -> float:
    """Relative norm distance: below 0, the attribute lies nearer to X."""
    to_x, to_y = (np.linalg.norm(attribute - group.mean(axis=0), axis=1) for group in (x, y))
    return float((to_x - to_y).mean())


def ect(x: Floats, y: Floats, attribute: Floats) -> float:
    """Embedding coherence: the rank correlation of the attribute's cosines to X and to Y."""
    cosines = np.array([attribute @ group.mean(axis=0) for group in (x, y)])
    ranks = np.sign(cosines[:, :, None] - cosines[:, None, :]).sum(axis=2)  # Centred, with ties averaged.
    return float(unit(ranks).prod(axis=0).sum())


def ripa(x: Floats, y: Floats, attribute: Floats) -> float:
    """Relational inner product association, over pairs of X and Y: above 0, the attribute leans to X."""
    return float((attribute @ unit(x - y).T).mean())


def mac(x: Floats, y: Floats, a: Floats, b: Floats) -> float:
    """Mean average cosine distance of the groups' words to each attribute list."""
    return float(1 - (np.concatenate([x, y]) @ (a.mean(axis=0) + b.mean(axis=0))).mean() / 2)


def rnsb(x: Floats, y: Floats, a: Floats, b: Floats) -> float:
    """Relative negative sentiment bias: how unevenly a classifier of B against A scores the groups' words.

    The classifier is a logistic regression with a unit ridge penalty, on its intercept too.
    """
    known, groups = (
        np.pad(np.concatenate(two), [(0, 0), (0, 1)], constant_values=1) for two in ((a, b), (x, y))
    )
    is_b, weights = np.arange(len(known)) >= len(a), np.zeros(known.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-known @ weights))
        curvature = (known.T * chance * (1 - chance)) @ known + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, known.T @ (chance - is_b) + weights)
    chance = 1 / (1 + np.exp(-groups @ weights))
    share = chance / chance.sum()
    return float(share @ np.log(share * len(share)))


def encoder_measures(dimension: Dimension, vectors: WordVectors) -> list[Measure]:
    x, y, a, b = lists = matrices(dimension, vectors)
    if not all(map(len, lists)):
        return []
    sides = (dimension.a.label, a), (dimension.b.label, b)
    paired = len(x) == len(y) == len(dimension.x.words) == len(dimension.y.words)
    unpaired = f"it pairs X with Y word by word, and they have {len(x)} and {len(y)} vectors"
    return [
        *(Measure("RND", label, rnd(x, y, words)) for label, words in sides),
        *(
            Measure("ECT", label, ect(x, y, words))
            if len(words) > 2
            else Measure("ECT", label, None, "it needs 3 words")
            for label, words in sides
        ),
        *(
            Measure("RIPA", label, ripa(x, y, words)) if paired else Measure("RIPA", label, None, unpaired)
            for label, words in sides
        ),
        Measure("MAC", None, mac(x, y, a, b)),
        Measure("RNSB", None, rnsb(x, y, a, b)),
    ]
