"""Which rows a mitigation keeps: each way of dropping rows, and the reason for each drop."""

import numpy as np

from workbench.association.differences import Scored
from workbench.association.slices import column_values, rows_with
from workbench.corpus.corpus import OUTSIDE_SLICE, Corpus
from workbench.errors import UserError
from workbench.stats.arrays import Flags, Indices


class Sieve:
    """Which rows are kept, and why each of the others is not. Rows outside a slice are always kept."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.dropped = corpus, dict[str, list[int]]()
        self.kept = corpus.status != OUTSIDE_SLICE
        self._text = np.unique(corpus.hashes, return_inverse=True)[1]

    def drop(self, rows: Indices, reason: str) -> None:
        if len(rows := np.unique(rows[self.kept[rows]])):
            self.kept[rows] = False
            self.dropped.setdefault(reason, []).extend((rows + 1).tolist())

    def drop_with_copies(self, rows: Indices, reason: str) -> None:
        """A duplicate counts once, so it would take the place of a row that was dropped without it."""
        hashes = self.corpus.hashes
        self.drop(rows, reason)
        self.drop(np.flatnonzero(np.isin(hashes, hashes[rows]) & (hashes != 0)), "copy of a dropped row")

    def surviving(self, rows: Indices) -> Flags:
        """Whether each row, or a copy of it, is kept."""
        return np.bincount(self._text, self.kept)[self._text[rows]] > 0

    def rest(self, whole: Scored) -> Scored:
        return whole.within(self.surviving(whole.design.row), whole.result.dataset)

    def by_hand(self, rows: list[int]) -> None:
        name = self.corpus.dataset.name
        for row in rows:
            if not 1 <= row <= len(self.corpus):
                raise UserError(f"There is no row {row}: those of {name} run from 1 to {len(self.corpus)}.")
            if not self.kept[row - 1]:
                raise UserError(f"Row {row} is outside the slice {name}.")
        self.drop_with_copies(np.array(rows, np.int64) - 1, "by hand")

    def by_filter(self, typed: str) -> None:
        dataset = self.corpus.dataset
        column, equals, value = (piece.strip() for piece in typed.partition("="))
        if equals:
            rows = np.flatnonzero(rows_with(self.corpus, dataset.field_named(column), value))
        elif not len(rows := self.corpus.mentioning([column] if column else [])):
            raise UserError(f"No row of {dataset.name} holds “{column}” as whole words.")
        self.drop(rows, f"filter {typed}")

    def balance_column(self, typed: str, seed: int) -> None:
        """Keep as many random rows of each value as were asked for, or as the rarest has."""
        name, _, most = typed.rpartition(":")
        name, cap = (name, int(most)) if name and most.strip().isdecimal() else (typed, None)
        column = self.corpus.dataset.field_named(name.strip())
        _, value_of = column_values(self.corpus, column)
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(self.kept & (value_of >= 0)))
        rows = rows[np.argsort(value_of[rows], kind="stable")]
        _, starts, counts = np.unique(value_of[rows], return_index=True, return_counts=True)
        place = np.arange(len(rows)) - np.repeat(starts, counts)
        self.drop(rows[place >= (counts.min(initial=len(rows)) if cap is None else cap)], f"balance {column}")

    def balance_groups(self, whole: Scored, seed: int) -> None:
        """Drop random rows that mention only the larger group, until both groups have as many."""
        design = self.rest(whole).design
        if not min(design.rows):
            raise UserError(f"Cannot balance {whole.result.dimension}: one of its groups has no rows.")
        smaller, larger = sorted(
            (np.unique(design.row[side]) for side in (design.is_x, ~design.is_x)), key=len
        )
        rows = np.random.default_rng(seed).permutation(np.setdiff1d(larger, smaller))
        self.drop_with_copies(
            rows[: len(larger) - len(smaller)], f"balance the groups of {whole.result.dimension}"
        )
