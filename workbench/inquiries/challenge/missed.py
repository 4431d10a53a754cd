"""Words that the lists miss."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

from workbench.association.corpus_weat import Design
from workbench.association.encoder_weat import WordVectors, matrices
from workbench.association.lexicon import ROLES, Dimension
from workbench.corpus.matching import canonical
from workbench.corpus.selection import MASK
from workbench.corpus.words import common_words_in
from workbench.inquiries.challenge.encoder_measures import unit
from workbench.inquiries.challenge.results import Companion, Neighbour
from workbench.stats.arrays import Floats, Indices
from workbench.stats.discoveries import q_values

FALSE_DISCOVERY_RATE = 0.05
LEAST_EXPECTED = 5
MOST_COMPANIONS = 25
MOST_CANDIDATES = 2000
NEIGHBOURS_PER_LIST = 8


def word_table(masked: Sequence[str], dimension: Dimension) -> tuple[list[str], sparse.csc_array]:
    """The unlisted words, commonest first, and which passages hold each."""
    listed, places = set(map(canonical, dimension.words)), dict[str, int]()
    columns, ends = list[int](), [0]
    for text in masked:
        words = sorted(set(common_words_in(text.replace(MASK, " "))) - listed)
        columns += [places.setdefault(word, len(places)) for word in words]
        ends.append(len(columns))
    has = sparse.csr_array((np.ones(len(columns)), columns, ends), (len(masked), len(places))).tocsc()
    order, names = np.argsort(-np.diff(has.indptr), kind="stable"), list(places)
    return [names[place] for place in order], has[:, order]


def companions(design: Design, words: Sequence[str], has: sparse.csc_array) -> tuple[list[Companion], int]:
    """The words whose share of passages differs between the groups, and how many were tested.

    The variance is clustered as the effect's is. That misses a rare word which one group lacks by chance,
    so it is never below the variance with rows dealt to the groups at random.
    """
    _, _, sizes, own = design.units
    by_unit = sparse.csr_array((1 / sizes[own], (own, np.arange(len(own))))) @ has
    pooled = by_unit.sum(axis=0) / len(sizes)
    tested = np.flatnonzero(np.minimum(pooled, 1 - pooled) * min(design.rows) >= LEAST_EXPECTED)
    has, pooled = has[:, tested], pooled[tested]
    spread = by_unit[:, tested].power(2).sum(axis=0) / len(sizes) - pooled**2
    at_random = np.maximum(spread, 1e-12) * sum(1 / rows for rows in design.rows)
    signed = np.where(design.is_x, design.weight, -design.weight)

    def variance(clusters: Indices) -> Floats:
        summing = sparse.csr_array((signed, (clusters, np.arange(len(signed)))))
        sums, totals = summing @ has, summing.sum(axis=1)
        return np.asarray(
            sums.power(2).sum(axis=0) - 2 * pooled * (totals @ sums) + pooled**2 * (totals @ totals)
        )

    by = design.clusters
    clustered = variance(by.row) + np.maximum(variance(by.pattern) - variance(by.both), 0)
    t = (signed @ has) / np.sqrt(np.maximum(clustered, at_random))
    q = q_values(2 * special.stdtr(design.df, -abs(t)))
    in_x, in_y = ((design.weight * side) @ has for side in (design.is_x, ~design.is_x))
    found = []
    ratio = np.log((in_x + pooled / 10) / (in_y + pooled / 10))
    shown = np.flatnonzero(q < FALSE_DISCOVERY_RATE)
    for group, strength in (("x", ratio), ("y", -ratio)):
        found += [
            Companion(words[tested[at]], group, float(in_x[at]), float(in_y[at]), float(q[at]))
            for at in shown[np.argsort(-strength[shown])][:MOST_COMPANIONS]
            if strength[at] > 0
        ]
    return found, len(tested)


def neighbours(dimension: Dimension, vectors: WordVectors, candidates: WordVectors) -> list[Neighbour]:
    """For each list, the candidates nearest to its mean, among those that are nearer to no other list's."""
    listed = set(map(canonical, dimension.words))
    if not (words := [word for word in candidates if word not in listed]):
        return []
    pool, lists = np.array([candidates[word] for word in words]), matrices(dimension, vectors)
    cosines = pool @ unit(np.array([own.mean(axis=0) for own in lists])).T
    found = []
    for place, (role, own) in enumerate(zip(ROLES, lists, strict=True)):
        nearer = np.flatnonzero(cosines.argmax(axis=1) == place)
        for at in nearer[np.argsort(-cosines[nearer, place])][:NEIGHBOURS_PER_LIST]:
            nearest = dimension.lists[role].words[int((own @ pool[at]).argmax())]
            found.append(Neighbour(words[at], role, float(cosines[at, place]), nearest))
    return found
