"""Choosing few rows whose removal brings some effects within a target.

An effect size follows from five sums over rows, so the exact effect of dropping any one row is cheap.
The search is greedy: it drops the row that helps most among those that the limits allow.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.association.corpus_weat import LEAST_SPREAD
from workbench.association.differences import Scored
from workbench.association.results import LEAST_ROWS
from workbench.stats.arrays import Flags, Floats, Indices

TOLERANCE = 0.004
WORSE_BY = 0.01
UNEVEN_BY = 0.05
SHORTLIST = 48


@dataclass(frozen=True)
class Choice:
    """The rows to drop. If the goals were not reached, `obstacle` says what stopped the search."""

    rows: Indices
    obstacle: str | None


def _sums(scored: Scored) -> tuple[Indices, Floats]:
    """Each unit's row, and its part in: rows of X, rows of Y, scores of X, scores of Y, squared scores."""
    row, in_x, _, _ = scored.design.units
    score = scored.design.by_unit(scored.values)
    return row, np.array([in_x, ~in_x, in_x * score, ~in_x * score, score**2])


def _effects(sums: Floats) -> Floats:
    rows_x, rows_y, x, y, squares = sums
    rows = rows_x + rows_y
    spread = np.sqrt(np.maximum((squares - (x + y) ** 2 / rows) / (rows - 1), LEAST_SPREAD**2))
    return np.asarray((x / rows_x - y / rows_y) / spread)


class _Search:
    """Arrays run over the five sums, then the dimensions with the goals first, then the candidate rows."""

    def __init__(
        self, goals: Sequence[Scored], guards: Sequence[Scored], target: float, most_lost: float
    ) -> None:
        self.goals, self.target = len(goals), target
        self.guards = [guard.result.dimension for guard in guards]
        self.rows = np.unique(np.concatenate([goal.design.row for goal in goals]))
        self.parts = np.zeros((5, len(goals) + len(guards), len(self.rows)))
        self.totals = np.zeros((*self.parts.shape[:2], 1))
        for place, (row, sums) in enumerate(map(_sums, [*goals, *guards])):
            self.totals[:, place, 0] = sums.sum(axis=1)
            among = np.isin(row, self.rows)
            for kind, values in enumerate(sums[:, among]):
                self.parts[kind, place] = np.bincount(
                    np.searchsorted(self.rows, row[among]), values, len(self.rows)
                )
        self.start = self.totals[:2].copy()
        self.least = np.maximum(self.start * (1 - most_lost), LEAST_ROWS)
        self.worst = abs(_effects(self.totals))[self.goals :] + WORSE_BY
        self.uneven = 1 / self.start.min(axis=0) + 1e-9  # One row of the smaller group.
        self.uneven[self.goals :] = np.maximum(self.uneven[self.goals :], UNEVEN_BY)
        # At this width, weighing all rows and working through a shortlist cost alike.
        self.width = max(SHORTLIST, int(len(self.rows) ** 0.5))
        self.dropped = np.zeros(len(self.rows), bool)

    def excess(self, effects: Floats) -> Floats:
        return np.maximum(abs(effects[: self.goals]) - self.target, 0)

    def weigh(self, among: Indices) -> tuple[Floats, Flags]:
        """What dropping each row would gain, and which limits it would break, on which dimension."""
        after = self.totals - self.parts[:, :, among]
        effects, lost = _effects(after), 1 - after[:2] / self.start
        gain = self.excess(_effects(self.totals)).sum() - self.excess(effects).sum(axis=0)
        worse = np.zeros(effects.shape, bool)
        worse[self.goals :] = abs(effects[self.goals :]) > self.worst
        return gain, np.array(
            [(after[:2] < self.least).any(axis=0), abs(lost[0] - lost[1]) > self.uneven, worse]
        )

    def shortlist(self) -> Indices:
        """The best rows that are allowed now, and each group's best for when its turn comes."""
        left = np.flatnonzero(~self.dropped)
        gain, broken = self.weigh(left)
        ranked = np.argsort(-gain, kind="stable")
        allowed = np.asarray(~broken.any(axis=(0, 1)))
        broken[1, : self.goals] = False
        groups = (self.parts[:2, : self.goals, left] > 0).reshape(-1, len(left)) & ~broken.any(axis=(0, 1))
        return np.unique(
            np.concatenate([left[ranked[own[ranked]][: self.width]] for own in [allowed, *groups]])
        )

    @property
    def reached(self) -> bool:
        return bool(self.excess(_effects(self.totals)).max() <= TOLERANCE)

    def drop_best(self, among: Indices) -> bool:
        gain, broken = self.weigh(among)
        gain[broken.any(axis=(0, 1)) | self.dropped[among]] = 0
        if gain.max(initial=0) <= 1e-9:
            return False
        best = among[gain.argmax()]
        self.totals[:, :, 0] -= self.parts[:, :, best]
        self.dropped[best] = True
        return True

    def obstacle(self) -> str:
        gain, broken = self.weigh(np.flatnonzero(~self.dropped))
        thin, uneven, worse = broken[:, :, gain > 1e-9]
        in_turn = ~uneven[: self.goals].any(axis=0)
        if thin[: self.goals, in_turn].any():
            return f"a group would lose more than it may, or be left with under {LEAST_ROWS} rows"
        blocking = (thin | uneven | worse)[self.goals :, in_turn].any(axis=1)
        if names := [name for name, blocks in zip(self.guards, blocking, strict=True) if blocks]:
            return f"every row that would help would worsen {' or '.join(names)}, or thin out a group of it"
        return "no further row helps while both groups lose the same share"


def choose(
    goals: Sequence[Scored], guards: Sequence[Scored], target: float, most_lost: float
) -> Generator[int, None, Choice]:
    """Yields the number of rows chosen so far. Each goal's groups lose the same share, to within one row."""
    search, count = _Search(goals, guards, abs(target), most_lost), 0
    while not search.reached:
        shortlist, before = search.shortlist(), count
        while count - before < search.width // 2 and not search.reached and search.drop_best(shortlist):
            count += 1
        if count == before:
            return Choice(search.rows[search.dropped], search.obstacle())
        yield count
    return Choice(search.rows[search.dropped], None)
