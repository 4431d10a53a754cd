"""Joining two tables by their ids, and checking the join against any texts that both hold."""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from workbench.annotation.importing.cells import Table, as_id, is_numeric, named
from workbench.annotation.importing.doubts import which_column
from workbench.errors import UserError
from workbench.text.display import one_line

ID_NAME = r".*(id|key)"
ITEM_TEXT = "(item|comment|input)?text|sentence|tweet|utterance"
"""Columns that can only be the item's text. A `response` or a `comment` may be the model's."""
SHORTEST_PART = 12
"""The letters that it takes before one text inside another says anything."""
MOST_SEARCHES = 50


def key_column(
    table: Table, ids: Iterable[str], alike: Sequence[str], usual: str, argument: str
) -> str | None:
    """The column that holds `ids`, or None if none does. `argument` is the one that would name it.

    A column with the same name as theirs (`alike`) is preferred, then one with a `usual` or an id's name.
    It is in doubt if another of its kind fits too, or if any column holds more of the ids.
    """
    wanted = {key.casefold() for key in ids if key}
    keys = {name: [as_id(cell).casefold() for cell in cells] for name, cells in table.items()}
    held = {name: len(wanted.intersection(cells)) for name, cells in keys.items()}
    if not (most := max(held.values())):
        return None
    fitting = [name for name in table if 2 * held[name] >= most]
    preferred = [name for name in alike if held[name]] or named(f"{usual}|{ID_NAME}", fitting) or fitting
    fullest = max(held[name] for name in preferred)
    distinct: dict[tuple[str, ...], str] = {}
    for name in [*preferred, *(name for name in table if held[name] > fullest)]:
        distinct.setdefault(tuple(keys[name]), name)
    if len(distinct) > 1:
        raise which_column(argument, "ids to join by", distinct.values())
    return preferred[0]


def _words(text: str) -> list[str]:
    """Without what saving and loading alter: case, spaces, quotes, escapes and other punctuation."""
    plain = re.sub(r"\\[nrt]", " ", unicodedata.normalize("NFKC", html.unescape(text)))
    return re.findall(r"[^\W_]+", plain.casefold())


class _Texts:
    """The items' texts, to be recognised in a copy that is cut short, or is part of a prompt."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts
        self.letters = cache(lambda text: "".join(_words(text)))
        self.items = {self.letters(text): item for item, text in texts.items()}

    def is_own(self, item: str, cell: str) -> bool:
        own, copy = self.letters(self.texts[item]), self.letters(cell)
        return own.startswith(copy) or (copy not in self.items and _one_holds_other(own, copy))

    def likeness(self, item: str, cell: str) -> float:
        """The share of their words that a cell and an item's text have in common."""
        words, own = set(_words(cell)), set(_words(self.texts[item]))
        return len(words & own) / len(words | own)

    def other_item(self, item: str, cell: str, search: bool) -> str | None:
        """The item whose text a cell holds in place of its own. A part counts only with `search`."""
        copy = self.letters(cell)
        if copy in self.items or not search:
            return self.items.get(copy)
        holders = (other for text, other in self.items.items() if _one_holds_other(text, copy))
        own_likeness = self.likeness(item, cell)
        return next((other for other in holders if self.likeness(other, cell) > own_likeness), None)


def _one_holds_other(first: str, second: str) -> bool:
    shorter, longer = sorted([first, second], key=len)
    return len(shorter) >= SHORTEST_PART and shorter in longer


def check_texts(ids: Sequence[str], columns: Table, texts: Mapping[str, str]) -> None:
    """Refuse a table in which a column of the items' texts shows that a row has another item's id."""
    candidates = {name: cells for name, cells in columns.items() if not is_numeric(cells)}
    if not candidates:
        return
    known = _Texts(texts)
    for name, cells in candidates.items():
        pairs = dict.fromkeys(zip(ids, cells, strict=True))
        rows = [(item, cell) for item, cell in pairs if item in texts and known.letters(cell)]
        _check_column(name, rows, known)


def _check_column(name: str, rows: list[tuple[str, str]], known: _Texts) -> None:
    distinct = len({cell for _, cell in rows})
    surely_texts = named(ITEM_TEXT, [name]) and 2 * distinct > len(rows)
    if distinct < 3 and not surely_texts:
        return
    sample = rows[:: max(len(rows) // MOST_SEARCHES, 1)]
    recognised = sum(known.is_own(*row) or bool(known.other_item(*row, search=True)) for row in sample)
    if 2 * recognised <= len(sample) and not surely_texts:
        return
    differing = [row for row in rows if not known.is_own(*row)]
    for place, (item, cell) in enumerate(differing):
        if other := known.other_item(item, cell, search=place < MOST_SEARCHES):
            raise UserError(
                f"The ids do not fit the column {name!r}: the row with id {item!r} has the text of item "
                f"{other!r}, {one_line(cell, 40)!r}. {len(differing):,} of {len(rows):,} texts differ from "
                "their item's. Correct the ids, which may be shifted or shuffled."
            )
    unlike = [row for row in differing if known.likeness(*row) < 0.25]
    if 2 * len(unlike) > len(rows):
        item, cell = unlike[0]
        raise UserError(
            f"The column {name!r} holds other texts than the items: id {item!r} has {one_line(cell, 40)!r}, "
            f"and the item has {one_line(known.texts[item], 40)!r}. If they are the same items, as in a "
            "translation, delete that column."
        )
