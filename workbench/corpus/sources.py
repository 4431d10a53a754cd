"""From a source to its rows: local files and folders, saved datasets, and the Hub."""

import hashlib
import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.corpus.dataset import Dataset, Source
from workbench.errors import UserError, unknown
from workbench.files import sha256_of
from workbench.tables import READERS, Record, read_records
from workbench.tables.text import suffix_of

NOT_DATA = re.compile(r"(readme|licen[sc]e|notice|dataset_infos?|requirements|.*\.dropped)\.", re.IGNORECASE)
SAVED_MARKERS = ("state.json", "dataset_dict.json")


@dataclass(frozen=True)
class Opened:
    """A source with its revision resolved, its rows, and the hash of its files if they are local."""

    source: Source
    records: Iterator[Record]
    sha256: str | None = None


def open_source(source: Source) -> Opened:
    opened = _open(source)
    return replace(opened, records=itertools.islice(opened.records, source.first))


def _open(source: Source) -> Opened:
    path = source.path
    if not source.location:
        raise UserError("These rows were passed in from Python and have left the cache. Pass them in again.")
    if path is None or _is_repository(path, source):
        return _through_datasets(source)
    if source.config or source.split or source.revision:
        raise UserError(f"{path} is a single file: it has no config, split or revision.")
    files = _shards(path) if path.is_dir() else [path]
    return Opened(
        source,
        (record for file in files for record in read_records(file)),
        None if source.first else _sha256(files),
    )


def has_changed(dataset: Dataset) -> bool:
    """Whether local files are still there, but no longer those that were imported."""
    path = dataset.source.path
    return bool(
        dataset.sha256 and path and path.exists() and open_source(dataset.source).sha256 != dataset.sha256
    )


def object_records(rows: Any) -> Iterator[Record]:
    """The rows of a pandas frame, a `datasets` dataset, or any iterable of dicts or texts."""
    if isinstance(rows, dict):
        raise UserError(f"Pass one split or a list of rows, not a mapping of {', '.join(map(str, rows))}.")
    if hasattr(rows, "itertuples"):
        present = rows.astype(object).where(rows.notna(), None)
        rows = (dict(zip(present.columns, row, strict=True)) for row in present.itertuples(index=False))
    for row in rows:
        yield row if isinstance(row, dict) else {"text": row}


def _is_repository(path: Path, source: Source) -> bool:
    if not path.is_dir():
        return False
    card = path / "README.md"
    described = card.is_file() and re.search(rb"^configs:", card.read_bytes(), re.MULTILINE)
    return bool(described or source.config or source.split or _is_saved(path))


def _is_saved(path: Path) -> bool:
    return any((path / marker).exists() for marker in SAVED_MARKERS) and any(path.rglob("*.arrow"))


def _shards(folder: Path) -> list[Path]:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if suffix_of(file) in READERS
        and file.is_file()
        and not NOT_DATA.match(file.name)
        and not any(part.startswith((".", "_", "~$")) for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise UserError(f"{folder} holds no data files ({', '.join(READERS)}).")
    if len(kinds := sorted({suffix_of(file) for file in files})) > 1:
        raise UserError(
            f"{folder} mixes {' and '.join(kinds)} files. Open one file, or a folder of one kind."
        )
    return files


def _sha256(files: list[Path]) -> str:
    """A file's SHA-256 or, for several, that of their digests in order."""
    digests = list(map(sha256_of, files))
    return digests[0] if len(files) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()


@contextmanager
def _loading(source: Source) -> Iterator[None]:
    try:
        yield
    # `datasets` raises a dozen unrelated types, and hides the reason in the cause.
    except Exception as error:
        reason = " ".join(str(error.__cause__ or error).strip().splitlines()[:2]) or type(error).__name__
        place = "" if source.path else " It is no local path, so it was looked up on the Hugging Face Hub."
        raise UserError(f"Cannot load {source.location}: {reason.rstrip('.')}.{place}") from error


def _through_datasets(source: Source) -> Opened:
    import datasets

    from workbench import hub

    with hub.fetching(source.location), _loading(source):
        if source.path and _is_saved(source.path):
            loaded = datasets.load_from_disk(source.location)
        else:
            where = {"path": source.location, "name": source.config, "revision": source.revision}
            builder = datasets.load_dataset_builder(**where)
            if commit := re.search(r"@([0-9a-f]{40})", builder.base_path or ""):
                source = replace(source, revision=commit[1])
            # By default its CSV reader turns the texts "NA" and "None" into nulls.
            options = {"keep_default_na": False} if builder.name == "csv" else {}
            loaded = datasets.load_dataset(**where, **options, streaming=source.stream or bool(source.first))
    if isinstance(loaded, dict):
        split = source.split or ("train" if "train" in loaded else ", ".join(loaded))
        if split not in loaded:
            raise unknown("split", source.split or "train", loaded)
        loaded = loaded[split]

    def records() -> Iterator[Record]:
        with _loading(source):
            for batch in loaded.with_format("arrow").iter(batch_size=1024):
                yield from batch.to_pylist()

    return Opened(source, records())
