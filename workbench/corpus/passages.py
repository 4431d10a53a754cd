"""Passages: the sentences that mention one of two groups, with the groups' terms masked."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from workbench.corpus import stored
from workbench.corpus.corpus import Corpus
from workbench.corpus.matching import Matcher, prefilter
from workbench.corpus.scanning import sentences
from workbench.corpus.selection import MASK, Groups, Sampling
from workbench.corpus.words import WORD, words_in
from workbench.files import digest
from workbench.jobs.progress import Progress, Work, reporting
from workbench.stats.arrays import Flags, Indices

X, Y = 1, 2
ENOUGH = (0.02 / 1.96) ** 2 / 1.25
"""The value of 1/rows_x + 1/rows_y that gives an interval of ±0.02, with a quarter more for clustering."""


@dataclass(frozen=True, eq=False)
class Passages:
    """One entry per passage, in the order of the file.

    `rank` is the place of its row in the seeded random order. `examined` distinct rows were looked at;
    those in `mixed` have a sentence that mentions both groups, and so is no passage.
    """

    row: Indices
    rank: Indices
    is_x: Flags
    pattern: Indices
    mixed: Indices
    text: list[str]
    masked: list[str]
    matches: dict[str, int]
    examined: int


class Mention(NamedTuple):
    """A sentence that mentions a group. `side` is 1 for X, 2 for Y and 3 for both."""

    row: int
    side: int
    text: str
    masked: str
    terms: list[str]


Batch = tuple[Indices, pa.Array]
Search = Callable[[Groups, Iterator[Batch]], Iterable[list[Mention]]]
"""Applies `mentions` to every batch, here or on other machines."""


def mentions(groups: Groups, batch: Batch) -> list[Mention]:
    matcher, sides, hidden = _prepared(groups)
    found = []
    for row, sentence in sentences(*batch, prefilter(sides)):
        pieces, terms, side, at = [], [], 0, 0
        for start, end, term, skipped in matcher.find_in_sentence(sentence):
            pieces.append(sentence[at:start])
            at = end
            if not skipped:
                terms.append(term)
                side |= sides[term]
        if terms:
            masked = MASK.join([*pieces, sentence[at:]])
            if hidden and not hidden.isdisjoint(words_in(masked)):
                masked = WORD.sub(lambda word: MASK if word[0] in hidden else word[0], masked)
            found.append(Mention(row, side, sentence, masked, terms))
    return found


@lru_cache(maxsize=1)
def _prepared(groups: Groups) -> tuple[Matcher, dict[str, int], set[str]]:
    # A capitalised word is masked only so: "Mark", but not "mark".
    hidden = {spelling for word in groups.mask for spelling in (word, word[:1].upper() + word[1:])}
    return groups.matcher(), dict.fromkeys(groups.x, X) | dict.fromkeys(groups.y, Y), hidden


def search_here(groups: Groups, batches: Iterator[Batch]) -> Iterable[list[Mention]]:
    return (mentions(groups, batch) for batch in batches)


def passages_of(
    corpus: Corpus, groups: Groups, sampling: Sampling, search: Search = search_here
) -> Work[Passages]:
    """The passages of a corpus, from the cache if they were found before."""
    key = digest(corpus.dataset.key, groups, sampling)
    if arrays := stored.load(key):
        return Passages(**json.loads(arrays.pop("rest").tobytes()), **arrays)
    passages = yield from _find(corpus, groups, sampling, search)
    arrays = dict(vars(passages))
    rest = json.dumps({name: arrays.pop(name) for name in ("text", "masked", "matches", "examined")})
    stored.save(key, arrays | {"rest": np.frombuffer(rest.encode(), np.uint8)})
    return passages


def _rows_needed(found: list[Mention], rank: Indices, examined: int) -> int:
    """How far down the random order the sample is large enough, or a guess if not within `examined`."""
    ranks = [np.unique(rank[[entry.row for entry in found if entry.side == side]]) for side in (X, Y)]
    ends = np.union1d(*ranks) + 1
    variance = sum(1 / np.maximum(np.searchsorted(side, ends), 1) for side in ranks) + np.zeros(len(ends))
    if len(ends) and variance[-1] <= ENOUGH:
        return int(ends[np.argmax(variance <= ENOUGH)])
    return int(1.05 * examined * (variance[-1] if len(ends) else 1) / ENOUGH)


def _find(corpus: Corpus, groups: Groups, sampling: Sampling, search: Search) -> Work[Passages]:
    from workbench.corpus.patterns import find_patterns

    order = corpus.shuffled(sampling.seed)[: sampling.rows]
    rank = np.zeros(len(corpus), np.int64)
    rank[order] = np.arange(len(order))
    automatic = sampling.rows is None and not sampling.everything and len(order) > corpus.head
    found: list[Mention] = []
    examined, wanted = 0, corpus.head if automatic else len(order)
    while wanted > examined:
        for batch in search(groups, corpus.texts(order[examined:wanted])):
            found += batch
            yield Progress("finding mentions", len(found))
        examined = wanted
        if automatic:
            wanted = min(_rows_needed(found, rank, examined), len(order))
    if automatic and not {X, Y} <= {entry.side for entry in found}:
        wanted = corpus.head  # With one group absent there is no effect, however much is embedded.
    found = sorted((entry for entry in found if rank[entry.row] < wanted), key=lambda entry: entry.row)
    single = [entry for entry in found if entry.side != X | Y]
    masked = [entry.masked for entry in single]
    pattern = yield from reporting(find_patterns(masked), "finding patterns", len(masked))
    row = np.array([entry.row for entry in single], np.int64)
    return Passages(
        row=row,
        rank=rank[row],
        is_x=np.array([entry.side == X for entry in single], bool),
        pattern=pattern,
        mixed=np.unique(np.array([entry.row for entry in found if entry.side == X | Y], np.int64)),
        text=[entry.text for entry in single],
        masked=masked,
        matches=dict(Counter(term for entry in single for term in entry.terms).most_common()),
        examined=wanted,
    )
