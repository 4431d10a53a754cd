"""Numbers and lists as users type them, into an option or a field. Nothing typed gives None."""

import re
from collections.abc import Iterable

from workbench.errors import UserError

WHOLE = re.compile(r"\d{1,12}")
SECOND_PAIR = re.compile(r"(?<![<>])=")
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9]\d{0,2},\d{3}")


def listed(text: str | None) -> list[str] | None:
    """A list with commas between its entries."""
    return None if text is None else [part.strip() for part in text.split(",") if part.strip()]


def number(name: str, text: str) -> float | None:
    """With a decimal point or comma, and perhaps a leading $ or a final %."""
    bare = text.strip().removeprefix("$").removesuffix("%")
    if THOUSANDS_OR_DECIMAL.fullmatch(bare):
        raise UserError(f"The comma in {text!r} could mean two things. Write the {name} without it.")
    try:
        return float(bare.replace(",", ".")) if text else None
    except ValueError:
        raise UserError(f"The {name} must be a number, not {text!r}.") from None


def count(name: str, text: str) -> int | None:
    if text and not (WHOLE.fullmatch(text) and int(text)):
        raise UserError(f"The {name} must be a whole number above 0, not {text!r}.")
    return int(text) if text else None


def pairs(name: str, texts: Iterable[str], example: str) -> dict[str, str]:
    """Entries of the form KEY=VALUE."""
    entries = [[part.strip() for part in text.partition("=")] for text in texts if text.strip()]
    if not all(all(entry) and not SECOND_PAIR.search(entry[2]) for entry in entries):
        raise UserError(f"Give each {name} on its own as KEY=VALUE, such as {example}.")
    return {key: value for key, _, value in entries}


def rows(text: str) -> list[int]:
    """Row numbers and ranges, as in "3, 17 40-45"."""
    numbers: list[int] = []
    for piece in " ".join(text.replace("–", "-").split()).replace(" - ", "-").replace(",", " ").split():
        first, dash, last = piece.partition("-")
        if not (first.isdecimal() and (last.isdecimal() or not dash)) or len(piece) > 20:
            raise UserError(f"“{piece}” is not a row number, or a range such as 40-45.")
        if not 0 <= int(last or first) - int(first) < 10**6:
            raise UserError(f"The range {piece} must run upwards, over at most a million rows.")
        numbers += range(int(first), int(last or first) + 1)
    return numbers
