"""The rows behind a result: searched, filtered and sorted for the browser."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.association.query import Query
from workbench.association.scores import RowScores
from workbench.corpus.corpus import DISTINCT, DUPLICATE, EMPTY, OUTSIDE_SLICE, Corpus
from workbench.corpus.matching import literal
from workbench.stats.arrays import Flags, Indices

GROUPS = ("x", "y", "")
STATUS_WORDS = {DISTINCT: "", EMPTY: "empty", DUPLICATE: "duplicate", OUTSIDE_SLICE: "outside"}


@dataclass(frozen=True, eq=False)
class Listing:
    """A row is listed once for each group that it has passages on. `group` indexes `GROUPS`."""

    corpus: Corpus
    row: Indices
    group: NDArray[np.int8]
    score: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.row)

    def entry(self, index: int) -> tuple[int, str, float, str]:
        """The row, its group's role or "", its score or NaN, and why it is not measured, if so."""
        row = int(self.row[index])
        return row, GROUPS[self.group[index]], float(self.score[index]), STATUS_WORDS[self.corpus.status[row]]

    def place_of(self, row: int, role: str) -> int | None:
        places = np.flatnonzero(self.row == row)
        own = places[self.group[places] == GROUPS.index(role)]
        return next((int(place) for place in (*own, *places)), None)


@lru_cache(maxsize=2)
def _searched(corpus: Corpus, search: str) -> Flags:
    """Rows whose measured text holds `search` or, for `field=value`, whose field holds the value."""
    found = np.zeros(len(corpus), bool)
    field, equals, value = (piece.strip() for piece in search.partition("="))
    if equals and field.lower() in {known.name for known in corpus.dataset.available}:
        for rows, texts in corpus.column(field.lower()):
            found[rows[np.asarray(pc.match_substring(texts, value, ignore_case=True))]] = True
    else:
        for rows, _ in corpus.scan("(?i)" + literal(search)):
            found[rows] = True
    return found


def _sorted(scores: RowScores, sort: str) -> Indices:
    if sort == "evidence":
        return scores.evidence_order
    if sort == "file":
        return np.argsort(scores.row)
    return np.argsort(-scores.score if sort == "highest" else scores.score)


def listing(corpus: Corpus, scores: RowScores | None, query: Query) -> Listing:
    """Scores are shown in SDs from the mean of all scored rows. Without any, every row is listed."""
    row, group, score = np.zeros(0, np.int64), np.zeros(0, np.int8), np.zeros(0, np.float32)
    order = np.zeros(0, np.int64)
    if scores is not None:
        row, group, score = scores.row, (~scores.is_x).astype(np.int8), scores.in_sds.astype(np.float32)
        order = _sorted(scores, query.sort)
    show = query.show if scores is not None or query.show in ("empty", "duplicate") else "all"
    kept = {"x": group == 0, "y": group == 1}.get(show, np.full(len(row), show in ("mentions", "all")))
    others = corpus.status == {"empty": EMPTY, "duplicate": DUPLICATE}.get(show, -1)
    if show == "all":
        others = corpus.status != OUTSIDE_SLICE
        others[row] = False
    if query.search:
        found = _searched(corpus, query.search)
        kept, others = kept & found[row], others & found
    order = order[kept[order]]
    rest = np.flatnonzero(others)
    row = np.concatenate([row[order], rest])
    group = np.concatenate([group[order], np.full(len(rest), 2, np.int8)])
    score = np.concatenate([score[order], np.full(len(rest), np.nan, np.float32)])
    if query.sort == "file" and len(order) and len(rest):
        order = np.argsort(row, kind="stable")
        row, group, score = row[order], group[order], score[order]
    return Listing(corpus, row, group, score)
