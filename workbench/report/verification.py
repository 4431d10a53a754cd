"""What a verification found, and when two figures count as the same."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from workbench.text.records import to_json

MOST_SHOWN = 20


@dataclass
class Verification:
    """`fingerprint` names the stored results, as the first lines of a report do."""

    fingerprint: str
    checked: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    mismatches: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.mismatches

    def compare(self, what: str, stored: object, again: object) -> None:
        self.mismatches += _differences(what, to_json(stored), to_json(again))

    def __str__(self) -> str:
        more = len(self.mismatches) - MOST_SHOWN
        lists = {
            "Mismatches": self.mismatches[:MOST_SHOWN] + ([f"and {more:,} more"] if more > 0 else []),
            "Checked": self.checked,
            "Not checked": self.unchecked,
        }
        outcome = "All that could be checked agrees." if self.ok else "The session does NOT verify."
        parts = ["\n- ".join([f"{heading}:", *lines]) for heading, lines in lists.items() if lines]
        return "\n\n".join([f"{outcome} Results {self.fingerprint}.", *parts])


def _differences(what: str, stored: Any, again: Any, tolerance: float = 1e-4) -> Iterator[str]:
    """Numbers may differ by what another machine's arithmetic does to a fit."""
    if isinstance(stored, dict) and isinstance(again, dict):
        for key in stored | again:
            yield from _differences(
                f"{what}, {key}", stored.get(key), again.get(key), 1e-2 if key == "df" else tolerance
            )
    elif isinstance(stored, list) and isinstance(again, list) and len(stored) == len(again):
        for place, pair in enumerate(zip(stored, again, strict=True), 1):
            yield from _differences(f"{what} {place}", *pair)
    elif stored != again and not (
        isinstance(stored, int | float)
        and isinstance(again, float)
        and math.isclose(stored, again, rel_tol=tolerance, abs_tol=1e-5)
    ):
        yield f"{what}: stored {stored!r:.80}, recomputed {again!r:.80}"
