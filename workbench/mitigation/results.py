"""What a mitigation is asked to do, and what it would do."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from workbench.association.drop_list import Chooser
from workbench.association.results import Difference, Result
from workbench.errors import UserError


@dataclass(frozen=True)
class Steps:
    """The ways to drop rows, in the order in which they are applied.

    `rows` are numbered from 1; `picked_by` names the dimensions whose scores led to them. A filter is
    COLUMN=VALUE or a phrase. `balance` is COLUMN or COLUMN:ROWS, and `balance_groups` is a dimension.
    Last, rows are chosen to bring each of `dimensions` within ±`target`, at the cost of at most `most_lost`
    of a group's rows. With `guard`, that choice may not worsen or unbalance another dimension.
    """

    rows: Sequence[int] = ()
    picked_by: Sequence[str] = ()
    filters: Sequence[str] = ()
    balance: str | None = None
    balance_groups: str | None = None
    dimensions: Sequence[str] = ()
    target: float = 0.0
    most_lost: float = 0.5
    guard: bool = True

    def __post_init__(self) -> None:
        if not abs(self.target) <= 2:
            raise UserError("The target is an effect size, such as 0 or 0.1.")
        if not 0 < self.most_lost <= 1:
            raise UserError("The most that a group may lose is a share between 0 and 1, such as 0.25.")

    @property
    def empty(self) -> bool:
        return not (self.rows or self.filters or self.balance or self.balance_groups or self.dimensions)


@dataclass(frozen=True)
class Preview:
    """Every dimension before and after. `dropped` holds rows, numbered from 1, under the reason for each.

    `unreached` explains each goal that was missed. The `second_` results are on `second_encoder`.
    """

    dataset: str
    content: str
    steps: Steps
    rows: int
    dropped: dict[str, list[int]]
    examples: Sequence[tuple[int, str, str]]
    before: Sequence[Result]
    after: Sequence[Result]
    changes: Sequence[Difference]
    fitted: Sequence[Chooser]
    unreached: Sequence[str]
    second_encoder: str | None = None
    second_before: Sequence[Result] = ()
    second_after: Sequence[Result] = ()

    @property
    def rows_dropped(self) -> int:
        return sum(map(len, self.dropped.values()))

    def without_rows(self) -> dict[str, Any]:
        """As JSON, with counts in place of rows, since a session holds no copy of a corpus."""
        stored = asdict(replace(self, dropped={}, examples=()))
        del stored["examples"]
        return stored | {"dropped": {reason: len(rows) for reason, rows in self.dropped.items()}}
