"""The difference between two effect sizes, clustered over both datasets together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xxhash
from numpy.typing import NDArray

from workbench.association.corpus_weat import LEAST_ERROR, Design
from workbench.association.embedded import with_effect
from workbench.association.results import Difference, Result
from workbench.corpus import stored
from workbench.corpus.corpus import Corpus
from workbench.jobs.progress import Work, reporting
from workbench.stats.arrays import Flags, Floats, Indices
from workbench.stats.clusters import Clusters
from workbench.stats.estimate import t_test


@dataclass(frozen=True, eq=False)
class Scored:
    """A result with its passages' scores. `texts` are those of the whole dataset, which patterns index."""

    result: Result
    design: Design
    values: NDArray[np.float32]
    texts: Sequence[str]

    @cached_property
    def pull(self) -> Floats:
        return self.design.influence(self.values)[1]

    def within(self, keep: Flags, name: str) -> "Scored":
        """The same measure on some of the passages."""
        whole, design, values = self.result, self.design.subset(keep), self.values[keep]
        counts = *design.rows, whole.rows_examined, whole.rows_distinct
        result = Result(
            name, whole.dimension, whole.labels, whole.key, *counts, other_language=whole.other_language
        )
        result = with_effect(result, design, values, self.texts)
        return Scored(result.as_fitted() if whole.fitted else result, design, values, self.texts)


def difference(first: Scored, second: Scored, clusters: Clusters | None = None) -> Difference:
    """Second less first, without a verdict unless there can be no test.

    `clusters` covers the first's passages, then the second's. Parts of one dataset need none.
    """
    a, b = first.result, second.result
    found = Difference(a.dimension, a.dataset, b.dataset)
    if a.other_language or b.other_language:
        return found
    if a.untestable or b.untestable or a.effect_size is None or b.effect_size is None:
        return replace(found, verdict="too_few")
    found = replace(found, difference=b.effect_size - a.effect_size)
    if a.fitted or b.fitted:
        return replace(found, verdict="fitted")
    one, two = first.design, second.design
    clusters = clusters or Clusters(np.append(one.row, two.row), np.append(one.pattern, two.pattern))
    error = max(clusters.error(np.append(-first.pull, second.pull)), LEAST_ERROR)
    return t_test(b.effect_size - a.effect_size, error, min(one.df, two.df)).written_into(found, "difference")


def shared_rows(first: Corpus, rows: Indices, second: Corpus, others: Indices) -> Indices:
    """One label for each row of either. Slices of one file share rows by number, and two files by text."""
    if first.dataset.content == second.dataset.content and first.dataset.fields != second.dataset.fields:
        return np.append(rows, others)
    return np.append(first.hashes[rows], second.hashes[others]).view(np.int64)


def shared_patterns(passages: Sequence[Sequence[str]]) -> Work[list[Indices]]:
    """Each dataset's patterns, found over the masked passages of all, whatever their order."""
    texts = sorted({text for own in passages for text in own})
    key = "shared-" + xxhash.xxh3_128_hexdigest("\n".join(texts).encode())
    if saved := stored.load(key):
        labels = saved["labels"]
    else:
        from workbench.corpus.patterns import find_patterns

        labels = yield from reporting(find_patterns(texts), "finding shared patterns", len(texts))
        stored.save(key, {"labels": labels})
    label_of = dict(zip(texts, labels.tolist(), strict=True))
    return [np.array([label_of[text] for text in own], np.int64) for own in passages]
