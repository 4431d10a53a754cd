"""The product's own folders, and writing a file whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import platformdirs

from workbench.errors import SHOWN, explained
from workbench.files import private

NAME = "bias-workbench"


def expanded(path: str | Path) -> Path:
    """A typed path with its `~` replaced. Unlike `Path.expanduser`, it lets `~nobody` stand as a name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_path(model: str) -> bool:
    """Whether a model's name can only be that of a folder, and not of a model on the Hub."""
    return model.startswith((".", "/", "~")) or model.count("/") > 1


def _made(base: str | Path, *parts: str) -> Path:
    """Each folder that is made here is private. One that exists keeps its mode."""
    folder = expanded(base)
    with explained(f"create {folder.joinpath(*parts)}"):
        folder.mkdir(private.FOLDER_MODE, parents=True, exist_ok=True)
        for part in parts:
            folder /= part
            folder.mkdir(private.FOLDER_MODE, exist_ok=True)
    return folder


@lru_cache
def _restrict_cache(base: Path) -> None:
    """Release 0.2.0 left its files readable by all."""
    for part, names in private.CACHE_NAMES.items():
        private.restrict_folder(base / part, names)


def cache_folder(*parts: str) -> Path:
    """A folder for what can be made again. Write into it with `replacing(path, secret=True)`."""
    base = expanded(os.environ.get("BIAS_WORKBENCH_CACHE") or platformdirs.user_cache_dir(NAME))
    _restrict_cache(base)
    return _made(base, *parts)


def data_folder(*parts: str) -> Path:
    """A folder for what must be kept, such as sessions that the user did not place."""
    return _made(os.environ.get("BIAS_WORKBENCH_HOME") or platformdirs.user_data_dir(NAME), *parts)


def config_folder() -> Path:
    """The folder of the user's keys and theme. It need not exist."""
    return expanded(os.environ.get("BIAS_WORKBENCH_HOME") or platformdirs.user_config_dir(NAME))


def digest(*values: object) -> str:
    """A short name for plain values and dataclasses of them, the same in every process."""
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


def sha256_of(path: Path) -> str:
    with explained(f"read {path}"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def log_file(name: str) -> Path:
    """Where a process logs: nowhere, if the file cannot be made. It is private, as errors may quote rows."""
    with suppress(*SHOWN):
        folder = data_folder("logs")
        private.restrict_folder(folder, private.LOG_NAMES)
        path = folder / f"{name}.log"
        if not path.exists():
            path.touch(private.FILE_MODE)
        return path
    return Path(os.devnull)


@contextmanager
def replacing(path: Path, secret: bool = False) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` once the block has succeeded.

    Only its owner can read the draft if it is `secret`, or if that was so of the file that it replaces.
    """
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with explained(f"write {path}"):
            if secret or (path.exists() and not path.stat().st_mode & private.FOR_OTHERS):
                draft.touch(private.FILE_MODE)
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
