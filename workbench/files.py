"""The product's own folders, and writing a file whole or not at all."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from workbench.errors import UserError, explained

NAME = "bias-workbench"


def expanded(path: str | Path) -> Path:
    """A typed path with its `~` replaced. Unlike `Path.expanduser`, it lets `~nobody` stand as a name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _made(base: str | Path, *parts: str) -> Path:
    folder = expanded(base).joinpath(*parts)
    with explained(f"create {folder}"):
        expanded(base).mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_folder(*parts: str) -> Path:
    """A folder for what can be made again."""
    return _made(os.environ.get("BIAS_WORKBENCH_CACHE") or platformdirs.user_cache_dir(NAME), *parts)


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
    """Where a process logs: nowhere, if the folder cannot be made."""
    with suppress(UserError):
        return data_folder("logs") / f"{name}.log"
    return Path(os.devnull)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path that takes the place of `path` once the block has succeeded."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with explained(f"write {path}"):
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
