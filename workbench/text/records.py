"""Records as JSON's own types, and back."""

import dataclasses
import math
from typing import Any, TypeVar

from workbench.errors import UserError

Record = TypeVar("Record")

UNPUBLISHED = {"unpublished": True}
"""The metadata of a field that serves the product alone, and is no part of any JSON or frame for users."""


def published(record: Any) -> dict[str, Any]:
    """As `dataclasses.asdict`, without the record's unpublished fields."""
    hidden = [field.name for field in dataclasses.fields(record) if field.metadata == UNPUBLISHED]
    return {name: value for name, value in dataclasses.asdict(record).items() if name not in hidden}


def to_json(value: Any) -> Any:
    """Dataclasses and NumPy values as JSON's own types. NaN and infinity become null."""
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value) if field.metadata != UNPUBLISHED)
        value = {name: getattr(value, name) for name in names}
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def stored_form(record: object) -> dict[str, Any]:
    """A dataclass of plain values as nested dicts. Much quicker than `to_json`."""
    import msgspec

    form: dict[str, Any] = msgspec.to_builtins(record)
    return form


def from_json(kind: type[Record], data: Any) -> Record:
    """A dataclass, with those nested in it, from what `json.loads` gives. Raises ValueError on a misfit."""
    import msgspec

    return msgspec.convert(data, kind, strict=False)


def conformed(record: Record) -> Record:
    """A caller's dataclass as it will read back from JSON, or a refusal before anything stores it."""
    try:
        return from_json(type(record), to_json(record))
    except ValueError as error:
        raise UserError(f"This {type(record).__name__} cannot be used: {error}.") from error
