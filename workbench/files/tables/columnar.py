"""Rows of Arrow and Parquet data, with the features `Json` and `ClassLabel` of `datasets`."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from workbench.errors import UserError, explained
from workbench.files.tables.text import check_expansion

Record = dict[str, Any]
Change = Callable[[Any], Any]
"""Applied to a value, and gives another."""


def _in_list(change: Change | None) -> Change | None:
    if change is None:
        return None
    return lambda values: [change(value) for value in values] if isinstance(values, list) else change(values)


def _in_object(changes: dict[str, Change | None]) -> Change | None:
    needed = {name: change for name, change in changes.items() if change}

    def changed(entry: Any) -> Any:
        if not isinstance(entry, dict):
            return entry
        return {name: needed[name](value) if name in needed else value for name, value in entry.items()}

    return changed if needed else None


def _at_json(kind: pa.DataType, change: Change) -> Change | None:
    """A function that applies `change` wherever a value of this type holds JSON, if it holds any."""
    if isinstance(kind, pa.JsonType):
        return lambda value: None if value is None else change(value)
    if pa.types.is_struct(kind):
        return _in_object({field.name: _at_json(field.type, change) for field in kind})
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return _in_list(_at_json(kind.value_type, change))
    return None


def _decoded(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text


def records_of(rows: pa.Table | pa.RecordBatch) -> Iterable[Record]:
    decode = _at_json(pa.struct(rows.schema), _decoded)
    records: list[Record] = rows.to_pylist()
    return map(decode, records) if decode else records


def table_of(records: Iterable[Record], schema: pa.Schema) -> pa.Table:
    """The reverse of `records_of`."""
    encode = _at_json(pa.struct(schema), partial(json.dumps, ensure_ascii=False))
    stored = pa.schema(field.with_type(_storage(field.type)) for field in schema)
    return pa.Table.from_pylist(list(map(encode, records) if encode else records), stored).cast(schema)


def _storage(kind: pa.DataType) -> pa.DataType:
    """The type with text in place of JSON. Arrow cannot build nested JSON straight from Python's values."""
    if isinstance(kind, pa.JsonType):
        return kind.storage_type
    if not _at_json(kind, str):
        return kind
    if pa.types.is_struct(kind):
        return pa.struct(field.with_type(_storage(field.type)) for field in kind)
    return pa.list_(_storage(kind.value_type))


def _naming(feature: Any) -> Change | None:
    """A function that gives a value its labels' names. `feature` is as `datasets` describes it in JSON."""
    if isinstance(feature, list) and feature:
        return _in_list(_naming(feature[0]))
    if not isinstance(feature, dict):
        return None
    if feature.get("_type") == "ClassLabel":
        names = dict(enumerate(feature.get("names") or ()))
        return lambda label: names.get(label, label) if isinstance(label, int) else label
    if isinstance(feature.get("_type"), str):
        return _in_list(_naming(feature.get("feature")))
    return _in_object({name: _naming(inner) for name, inner in feature.items()})


def with_label_names(records: Iterator[Record], schema: pa.Schema | None) -> Iterator[Record]:
    """The records with names for the numbers of class labels, where the schema has them."""
    name = None
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        name = _naming(json.loads(schema.metadata[b"huggingface"])["info"]["features"]) if schema else None
    return map(name, records) if name else records


def parquet_schema(path: Path) -> pa.Schema | None:
    """None if it is no Parquet file, which reading its rows explains."""
    import pyarrow.parquet as pq

    with suppress(OSError, pa.ArrowException):
        return pq.read_schema(path)
    return None


def parquet_records(path: Path) -> Iterator[Record]:
    import pyarrow.parquet as pq

    try:
        with explained(f"read {path}"), pq.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_expansion(path, path.stat().st_size, sum(group.total_byte_size for group in groups))
            for batch in file.iter_batches(batch_size=1024):
                yield from records_of(batch)
    except pa.ArrowException as error:
        raise UserError(f"{path} is not a readable Parquet file: {error}") from error
