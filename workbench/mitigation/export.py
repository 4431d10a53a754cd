"""Writing the kept rows, from the source's own records, with the drop list beside them."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from workbench.association.drop_list import drop_list_of
from workbench.corpus.corpus import Corpus
from workbench.corpus.dataset import Dataset
from workbench.corpus.importing import restore
from workbench.corpus.sources import Opened, misread, open_object, open_source
from workbench.errors import UserError, explained
from workbench.files import consent, expanded, replacing, sha256_of
from workbench.files.tables import Record
from workbench.files.tables.columnar import table_of
from workbench.files.tables.text import opener_for, suffix_of
from workbench.jobs.progress import finish
from workbench.mitigation.results import Preview

LONGEST_EXCERPT = 200


def _as_list(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise UserError(
            f"JSON cannot hold the {type(value).__name__} values of these rows. Export to .parquet."
        )
    return value.tolist()


_as_json = json.JSONEncoder(ensure_ascii=False, default=_as_list).encode


def _json_lines(file: TextIO, records: Iterable[Record]) -> None:
    file.writelines(_as_json(record) + "\n" for record in records)


def _json_list(file: TextIO, records: Iterable[Record]) -> None:
    file.write("[")
    file.writelines(("," if place else "") + "\n" + _as_json(record) for place, record in enumerate(records))
    file.write("\n]\n")


def _delimited(separator: str) -> Callable[[TextIO, Iterable[Record]], None]:
    def write(file: TextIO, records: Iterable[Record]) -> None:
        rows = list(records)
        if not all(isinstance(value, str | int | float | None) for row in rows for value in row.values()):
            raise UserError(
                "A table of text cannot hold the lists or objects of these rows. Export to .jsonl."
            )
        writer = csv.DictWriter(
            file, dict.fromkeys(name for row in rows for name in row), delimiter=separator
        )
        writer.writeheader()
        writer.writerows(rows)

    return write


def _lines(file: TextIO, records: Iterable[Record]) -> None:
    for record in records:
        if (
            list(record) != ["text"]
            or not isinstance(record["text"], str)
            or {"\n", "\r"} & set(record["text"])
        ):
            raise UserError(
                "A .txt file holds one line of text for each row, and these have more. Export to .jsonl."
            )
        file.write(record["text"] + "\n")


WRITERS = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json_list,
    ".csv": _delimited(","),
    ".tsv": _delimited("\t"),
    ".txt": _lines,
}


def _parquet(path: Path, records: Iterable[Record], schema: pa.Schema | None) -> None:
    import pyarrow.parquet as pq

    try:
        rows = list(records)
        # Shards may differ in their columns, and the schema is that of the first.
        if schema and {name for row in rows for name in row} == set(schema.names):
            table = table_of(rows, schema)
        else:
            table = pa.Table.from_struct_array(pa.array(rows))
        pq.write_table(table, path)
    except (pa.ArrowException, UnicodeError, OverflowError) as error:
        raise UserError(f"Parquet cannot hold these rows as they are ({error}). Export to .jsonl.") from error


def _is_untouched_export(path: Path) -> bool:
    with suppress(UserError, OSError, ValueError, KeyError, TypeError):
        return bool(json.loads(drop_list_of(path).read_bytes())["sha256"] == sha256_of(path))
    return False


def destination(output: str | Path, datasets: Iterable[Dataset], overwrite: bool = False) -> Path:
    """The path to write, if it is safe to. It is never a source, whatever `overwrite` says."""
    path = expanded(output).absolute()
    with explained(f"write {path}"):
        for dataset in datasets:
            if (source := dataset.source.path) and source.exists():
                for own in (path, drop_list_of(path)):
                    if own.resolve().is_relative_to(source) or (own.exists() and own.samefile(source)):
                        raise UserError(
                            f"Writing {own} would change the source of {dataset.name}. Choose another path."
                        )
        if suffix_of(path) not in WRITERS and path.suffix.lower() != ".parquet":
            raise UserError(
                f"Cannot write {path.name}. Its name should end in {', '.join(WRITERS)} or .parquet."
            )
        if not path.parent.is_dir():
            raise UserError(f"There is no folder {path.parent}.")
        if path.is_dir() or (path.exists() and not overwrite and not _is_untouched_export(path)):
            raise UserError(f"{path} exists already, and is no earlier export. Choose another name.")
    return path


def _kept(dataset: Dataset, dropped: set[int], opened: Opened) -> Iterator[Record]:
    if opened.source.location and opened.sha256 != dataset.sha256:
        raise misread(dataset, opened.sha256)
    row = 0
    for row, record in enumerate(opened.records, 1):
        if row not in dropped:
            yield record
    if row != dataset.rows:
        raise misread(dataset, opened.sha256)


def export(dataset: Dataset, preview: Preview, path: Path, data: Any = None) -> Path:
    """Write both files whole, or neither. `data` is the rows, if they were passed in from Python."""
    if dataset.content != preview.content:
        raise UserError(f"The rows of {dataset.name} have changed since this preview. Preview again.")
    if data is None and not dataset.source.location:
        raise UserError(f"The rows of {dataset.name} came from Python. To export, pass them again as `data`.")
    if data is None:
        consent.require(dataset.source.needs())
    reasons = {row: reason for reason, rows in preview.dropped.items() for row in rows}
    if len(reasons) == dataset.rows:
        raise UserError("These steps drop every row, so there is nothing to export.")
    finish(restore(dataset))
    opened = open_source(dataset.source) if data is None else open_object(data)
    corpus, records = Corpus(dataset), _kept(dataset, set(reasons), opened)
    with replacing(path) as draft, replacing(drop_list_of(path)) as listing:
        if path.suffix.lower() == ".parquet":
            _parquet(draft, records, opened.schema)
        else:
            opener = opener_for(path)
            # Half an emoji comes out as the JSON escape that it came in as.
            with opener(draft, "wt", encoding="utf-8", errors="backslashreplace", newline="") as file:
                WRITERS[suffix_of(path)](file, records)
        drop_list = {
            "source": asdict(dataset.source) | {"sha256": dataset.sha256, "rows": dataset.rows},
            "sha256": sha256_of(draft),
            "steps": asdict(preview.steps),
            "fitted": list(map(asdict, preview.fitted)),
            "dropped": [
                {"row": row, "reason": reasons[row], "text": corpus.text(row - 1)[:LONGEST_EXCERPT]}
                for row in sorted(reasons)
            ],
        }
        listing.write_text(json.dumps(drop_list, indent=1, ensure_ascii=False), "utf-8", "backslashreplace")
    return path
