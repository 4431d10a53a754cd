"""What a session remembers of a dataset. The rows themselves are in the cache."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.errors import UserError
from workbench.files import consent, expanded
from workbench.files.tables import READERS, find_column
from workbench.files.tables.text import suffix_of

PRESETS = {
    "alpaca": "tatsu-lab/alpaca",
    "occuquest": "OFA-Sys/OccuQuest",
    "dolly": "databricks/databricks-dolly-15k",
}
HUB_ID = re.compile(r"\w[\w.-]*/[\w.-]+")
HUB_OPTION = re.compile(r"\s+(config|split|revision|stream|first)=(\S+)")


@dataclass(frozen=True)
class Source:
    """Where rows come from: an absolute path, a Hub id, or "" for rows passed in from Python.

    With `stream`, `datasets` keeps no copy of its own. `first` takes only that many rows from the start.
    They are no random sample, so the dataset's name says so wherever a result is shown.
    """

    location: str
    config: str | None = None
    split: str | None = None
    revision: str | None = None
    stream: bool = False
    first: int | None = None

    @classmethod
    def parse(cls, typed: str | Path, **options: Any) -> "Source":
        """A path, a preset or a Hub id, which options such as `split=test` and `stream=yes` may follow."""
        options |= dict(HUB_OPTION.findall(str(typed)))
        options["stream"] = str(options.get("stream")).lower() in ("yes", "true", "1")
        if (first := options.get("first")) is not None:
            if not str(first).isdecimal() or not int(first):
                raise UserError(f"The number of first rows must be 1 or more, not {first!r}.")
            options["first"] = int(first)
        location = HUB_OPTION.sub("", str(typed)).strip()
        path = expanded(location)
        if location and path.exists():
            return cls(str(path.resolve()), **options)
        location = PRESETS.get(location.lower(), location)
        if HUB_ID.fullmatch(location) and suffix_of(path) not in READERS:
            return cls(location, **options)
        raise UserError(
            f"There is no file or folder {location!r}. A dataset is a path, a Hub id such as owner/name, "
            f"or a preset: {', '.join(PRESETS)}."
        )

    @property
    def path(self) -> Path | None:
        return Path(self.location) if Path(self.location).is_absolute() else None

    @property
    def is_on_hub(self) -> bool:
        return bool(self.location) and self.path is None

    def needs(self) -> dict[str, str]:
        """What must be allowed before a session's dataset is read again. See `consent`."""
        if not self.is_on_hub or consent.is_allowed(self.location):
            return {}  # Without waiting for the Hub's library to load.
        from workbench.files import hub

        return hub.dataset_needs(self.location)

    @property
    def name(self) -> str:
        name = Path(self.location).name or "data"
        if self.path and suffix_of(self.path) in READERS:
            name = name[: name.lower().rindex(suffix_of(self.path))]
        presets = {location: preset for preset, location in PRESETS.items()}
        name = "-".join(filter(None, [presets.get(self.location, name), self.config, self.split]))
        return f"{name} (first {self.first:,} rows, not random)" if self.first else name


@dataclass(frozen=True)
class Field:
    """A column, or a role in conversations."""

    name: str
    is_role: bool
    rows: int
    example: str
    repeats_others: bool = False


@dataclass(frozen=True)
class Dataset:
    """Imported rows, and the choice of what to measure in them.

    `content` names the rows by their text, and the cache file that holds them. `sha256` is that of a
    local file. `where` narrows the dataset to the rows in which a field has a value.
    """

    name: str
    source: Source
    content: str
    sha256: str | None
    rows: int
    layout: str
    available: tuple[Field, ...]
    fields: tuple[str, ...]
    where: tuple[str, str] | None = None

    @property
    def key(self) -> tuple[object, ...]:
        """All that decides the text to be measured."""
        return self.content, self.fields, self.where

    @property
    def is_slice(self) -> bool:
        """A slice is named after its whole, as in `dolly[category=qa]`."""
        return self.name.endswith("]") and self.name != self.source.name

    def field_named(self, name: str) -> str:
        """The field that the user means. `output` also finds `instances.output`, and `gpt` `assistant`."""
        from workbench.corpus.layouts import SIDE_NAMES
        from workbench.corpus.messages import ROLES

        names = [field.name for field in self.available]
        usual = (ROLES | SIDE_NAMES).get(name.lower())
        aliases = [own for own in names if own == usual or own.endswith(f".{name.lower()}")]
        if len(aliases) == 1 and name.lower() not in names:
            return aliases[0]
        return find_column(name, names, f"field of {self.name} named")

    def with_fields(self, names: Iterable[str]) -> "Dataset":
        """Measure these fields and roles. The name of a conversation's column stands for its roles."""
        from workbench.corpus.layouts import CONVERSATIONS, TOOL

        roles = {field.name for field in self.available if field.is_role} - {TOOL}
        columns = {field.name for field in self.available}
        chosen: set[str] = set()
        for name in names:
            whole = roles and name.lower() in CONVERSATIONS - columns
            chosen |= roles if whole else {self.field_named(name)}
        if not chosen:
            raise UserError("Choose at least one field to measure.")
        return replace(self, fields=tuple(field.name for field in self.available if field.name in chosen))


@dataclass(frozen=True)
class Tally:
    """Every row read is outside the slice, empty, a duplicate or distinct."""

    read: int
    outside_slice: int
    empty: int
    duplicate: int
    distinct: int
