"""Rows that `datasets` loads: from the Hub, a local repository, or a saved dataset."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from workbench.corpus.dataset import Source
from workbench.errors import UserError, unknown
from workbench.files.tables import Record
from workbench.files.tables.columnar import records_of

SAVED_MARKERS = ("state.json", "dataset_dict.json")
COMMIT = "[0-9a-f]{40}"
SHORTEST_COMMIT = 7


def is_saved(path: Path) -> bool:
    return any((path / marker).exists() for marker in SAVED_MARKERS) and any(path.rglob("*.arrow"))


def load(source: Source) -> tuple[Source, Iterator[Record], pa.Schema | None]:
    """The source with the revision that is really read, its rows, and their schema if it is known."""
    import datasets

    from workbench.files import hub

    with _loading(source), hub.fetching(source.location):
        if source.path and is_saved(source.path):
            loaded = datasets.load_from_disk(source.location)
            if isinstance(loaded, dict):
                loaded = loaded[_split(source, loaded)]
        else:
            source, builder = _builder(source)
            split = _split(source, builder.config.data_files or builder.info.splits)
            # A stream leaves no copy of private rows in the cache of `datasets`, which others can read.
            if source.stream or source.first or source.path:
                loaded = builder.as_streaming_dataset(split)
            else:
                builder.download_and_prepare()
                loaded = builder.as_dataset(split)

    def records() -> Iterator[Record]:
        # Where the columns are not known in advance, files may differ in them, and cannot share a batch.
        with _loading(source):
            for batch in loaded.with_format("arrow").iter(batch_size=1024 if loaded.features else 1):
                yield from records_of(batch)

    return source, records(), loaded.features and loaded.features.arrow_schema


@contextmanager
def _loading(source: Source) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    # `datasets` raises a dozen unrelated types, and hides the reason in the cause.
    except Exception as error:
        reason = " ".join(str(error.__cause__ or error).strip().splitlines()[:2]) or type(error).__name__
        place = "" if source.path else " It is no local path, so it was looked up on the Hugging Face Hub."
        raise UserError(f"Cannot load {source.location}: {reason.rstrip('.')}.{place}") from error


def _split(source: Source, splits: Collection[str]) -> str:
    """The split that was asked for, or else `train`, or else the only one."""
    names = list(map(str, splits))
    if not source.split and len(names) == 1:
        return names[0]
    if (split := source.split or "train") not in names:
        advice = "Choose one with --split, or split=NAME in the app."
        raise UserError(f"{unknown('split', split, names)} {advice}")
    return split


def _builder(source: Source) -> tuple[Source, Any]:
    """What would download and read the rows, and the source with that very commit. No rows are fetched."""
    import datasets
    from datasets.packaged_modules.cache.cache import Cache

    builder = datasets.load_dataset_builder(source.location, source.config, revision=source.revision)
    if isinstance(builder, Cache):
        # Without the Hub, `datasets` takes its latest copy, whatever revision was asked for.
        commit = _copy_of_revision(source, Path(builder.cache_dir))
        names = {"repo_id": builder.repo_id, "dataset_name": builder.dataset_name}
        builder = Cache(**names, config_name=builder.config.name, version=builder.config.version, hash=commit)
        return replace(source, revision=commit if re.fullmatch(COMMIT, commit) else None), builder
    if found := re.search(f"@({COMMIT})", builder.base_path or ""):
        source = replace(source, revision=found[1])
    if builder.name == "csv":  # By default its reader turns the texts "NA" and "None" into nulls.
        builder = datasets.load_dataset_builder(
            source.location, source.config, revision=source.revision, keep_default_na=False
        )
    return source, builder


def _copy_of_revision(source: Source, latest: Path) -> str:
    """The commit of the downloaded copy to read. Each copy is a folder with its commit as its name."""
    revision = source.revision or "main"
    if revision == "main":
        return latest.name
    copies = sorted(info.parent.name for info in latest.parent.glob("*/dataset_info.json"))
    fitting = [commit for commit in copies if commit.startswith(revision)]
    if len(fitting) != 1 or len(revision) < SHORTEST_COMMIT:
        raise UserError(
            f"The Hub cannot be asked for revision {revision} of {source.location}, and this machine has "
            f"only {', '.join(copies)}. Name one of these, or try again with a network."
        )
    return fitting[0]
