"""Records as JSON's own types, and back."""

import dataclasses
import math
from typing import Any, TypeVar

Record = TypeVar("Record")


def to_json(value: Any) -> Any:
    """Dataclasses and NumPy values as JSON's own types. NaN and infinity become null."""
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def from_json(kind: type[Record], data: Any) -> Record:
    """A dataclass, with those nested in it, from what `json.loads` gives. Raises ValueError on a misfit."""
    import msgspec

    return msgspec.convert(data, kind)
