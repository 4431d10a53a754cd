"""Results and rows of the audit that are pinned to the report."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from sessions import results
from workbench.association import stored
from workbench.association.api import Audit
from workbench.association.plan import Pair
from workbench.association.results import Findings, Result
from workbench.errors import UserError
from workbench.text.display import shortened, well_formed
from workbench.text.records import from_json

KIND = "pin"
LONGEST_ROW = 2_000
ROUNDING = 0.01
"""How far an effect may move when the same encoder makes its vectors again, in 16 bits."""


@dataclass(frozen=True)
class Pin:
    """A result as it was pinned, with its dimension's `lists`. With a `row`, from 1, that row's `text`."""

    result: Result
    lists: dict[str, Any]
    row: int
    text: str
    note: str

    @property
    def name(self) -> str:
        return f"{self.result.dataset}, {self.result.dimension}" + (f", row {self.row:,}" if self.row else "")

    def now(self, findings: Findings) -> Result | None:
        """The result as the audit judges it now, unless its data, lists or settings have changed."""
        result = findings.result(*self.result.pair)
        if result is None or result.key != self.result.key:
            return None
        return result if abs((result.effect_size or 0) - (self.result.effect_size or 0)) < ROUNDING else None


class Pins:
    def __init__(self, audit: Audit) -> None:
        self._audit, self._store = audit, audit.store

    def all(self) -> list[Pin]:
        return [from_json(Pin, pin.payload) for pin in results.every(self._store, KIND)]

    def find(self, pair: Pair, row: int = 0) -> Pin | None:
        key = self._audit.plan.keys.get(pair)
        return next((pin for pin in self.all() if (pin.result.key, pin.row) == (key, row)), None)

    def add(self, dataset: str, dimension: str, note: str = "", row: int = 0) -> Pin:
        """Pin a finished result or, given its number from 1, a row. Pinning it again replaces the note."""
        plan = self._audit.plan
        data, lists = plan.dataset(dataset), plan.lexicon[dimension]
        result = self._audit.findings().result(data.name, lists.name)
        if result is None:
            raise UserError(f"{data.name} has no finished result on {lists.name} to pin yet.")
        if not 0 <= row <= data.rows:
            raise UserError(f"{data.name} has no row {row:,}: it has {data.rows:,}.")
        pin = Pin(result, asdict(lists), row, "", well_formed(note))
        if row:
            from workbench.corpus.corpus import Corpus

            text = Corpus(data).text(row - 1)
            pin = replace(pin, lists={}, text=shortened(text, LONGEST_ROW))
        scores = None if row else results.arrays(self._store, stored.SCORES, result.key)
        results.put(self._store, KIND, result.key, pin.name, asdict(pin), scores)
        return pin

    def remove(self, pin: Pin) -> None:
        on_result = results.find(self._store, KIND, pin.result.key)
        results.drop(self._store, [own for own in on_result if own.name == pin.name])
