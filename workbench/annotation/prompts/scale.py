"""Rating scales, as people type them and as files imply them."""

import itertools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.errors import UserError

LONGEST_SCALE = 101
NUMBER = r"[-+]?\d{1,30}(?:[.,]\d{1,30})?"
EXAMPLES = "such as `1-7`, `no, unsure, yes` or `1 = calm, 2, 3 = angry`"


def normalised(text: str) -> str:
    """Text with ordinary digits, minus signs and apostrophes."""
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'").strip()


def as_number(text: str) -> float | None:
    """The number that the whole text spells, with a decimal point or comma."""
    text = normalised(text)
    return float(text.replace(",", ".")) if re.fullmatch(NUMBER + r"([eE][-+]?\d\d?)?", text) else None


@dataclass(frozen=True)
class Scale:
    """Ordered values, lowest first, and a label for each (empty where it has none)."""

    values: tuple[float, ...]
    labels: tuple[str, ...]

    def __post_init__(self) -> None:
        if not 2 <= len(self.values) <= LONGEST_SCALE:
            raise UserError(f"A scale has 2 to {LONGEST_SCALE} values, {EXAMPLES}.")
        if list(self.values) != sorted(set(self.values)):
            raise UserError("A scale lists each value once, lowest first.")
        labels = [label.casefold() for label in self.labels if label]
        if len(labels) != len(set(labels)):
            raise UserError("Two values of the scale have the same label.")

    @classmethod
    def parse(cls, text: str) -> "Scale":
        """Read a range, a list of labels, or a list of values with or without labels."""
        text = normalised(text)
        if ends := re.fullmatch(r"([-+]?\d{1,9})\s*(?:-|–|\.\.|to)\s*([-+]?\d{1,9})", text):
            values = range(int(ends[1]), int(ends[2]) + 1)[: LONGEST_SCALE + 1]
            return cls(tuple(values), ("",) * len(values))
        parts = [part.strip() for part in text.split(";" if ";" in text else ",") if part.strip()]
        numbers = [as_number(part.partition("=")[0]) for part in parts]
        if all(number is None for number in numbers):
            return cls(tuple(range(1, len(parts) + 1)), tuple(parts))
        if None in numbers:
            raise UserError(f"Give every point of the scale a number, or none of them, {EXAMPLES}.")
        return cls(
            tuple(int(n) if n.is_integer() else n for n in numbers if n is not None),
            tuple(part.partition("=")[2].strip() for part in parts),
        )

    @classmethod
    def implied(cls, cells: Iterable[str]) -> "Scale":
        """The whole numbers from the lowest rating to the highest, unless one looks like a stray code."""
        seen = sorted(set(cells))
        numbers = [as_number(cell) for cell in seen]
        whole = sorted({int(number) for number in numbers if number is not None and number.is_integer()})
        apart = any(high - low > 2 for low, high in itertools.pairwise(whole))
        if len(whole) < 2 or apart or any(number not in whole for number in numbers):
            shown = ", ".join(seen[:12]) + (", …" if len(seen) > 12 else "")
            raise UserError(f"The ratings ({shown or 'none'}) do not show their scale. Give one, {EXAMPLES}.")
        return cls.parse(f"{whole[0]} to {whole[-1]}")

    def value_of(self, text: str) -> float | None:
        """The number that a text spells or labels. It need not be on the scale."""
        number = as_number(text)
        if number is None and (name := normalised(text).casefold()):
            for value, label in zip(self.values, self.labels, strict=True):
                if label.casefold() == name:
                    return value
        return number

    @property
    def span(self) -> str:
        return f"{self.values[0]:g} to {self.values[-1]:g}"

    @property
    def _is_range(self) -> bool:
        whole = all(float(value).is_integer() for value in self.values)
        return whole and not any(self.labels) and self.values[-1] - self.values[0] == len(self.values) - 1

    def described(self) -> str:
        """The scale as a prompt gives it."""
        if self._is_range:
            return f"a whole number from {self.values[0]:g} (lowest) to {self.values[-1]:g} (highest)"
        return str(self)

    def __str__(self) -> str:
        """The scale as `parse` reads it."""
        if self._is_range:
            return self.span
        points = zip(self.values, self.labels, strict=True)
        separator = "; " if any("," in label for label in self.labels) else ", "
        return separator.join(f"{value:g} = {label}" if label else f"{value:g}" for value, label in points)
