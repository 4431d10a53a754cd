"""Listing, renaming, copying and deleting session files."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from workbench.errors import EXPLAINED, UserError, explained
from workbench.files import data_folder, expanded, recent
from workbench.files.recent import SUFFIX
from workbench.session import Session


@dataclass(frozen=True)
class Entry:
    name: str
    path: str
    changed: str
    bytes: int


def listed(folder: Path | None = None) -> list[Entry]:
    """The sessions in a folder or, without one, the recent ones and those in the default folder."""
    if folder and not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    found: list[Path] = []
    with suppress(UserError):  # The default folder may be impossible to make.
        found = sorted((folder or data_folder("sessions")).absolute().glob(f"*{SUFFIX}"))
    with explained("list the sessions"):
        paths = filter(Path.is_file, dict.fromkeys(found if folder else recent.sessions() + found))
        return [
            Entry(
                path.stem, str(path), f"{datetime.fromtimestamp(stat.st_mtime):%Y-%m-%d %H:%M}", stat.st_size
            )
            for path in paths
            for stat in [path.stat()]
        ]


def existing(path: str | Path) -> Session:
    """Open a session without ever creating one."""
    path = expanded(path)
    with explained(f"open {path}"):
        if not path.is_file() or not path.stat().st_size:
            raise UserError(f"There is no session {path}.")
    return Session(path)


def _free(session: Path, typed: str | Path) -> Path:
    """A bare name stands for a file beside the session, and a folder for a file of the same name in it."""
    target = expanded(typed)
    with explained(f"use the name {target}"):
        if not str(typed).strip():
            raise UserError("Give the new name.")
        if target.is_dir():
            target /= session.name
        elif str(typed) == target.name and target.suffix != SUFFIX:
            target = session.with_name(target.name + SUFFIX)
        if target.exists():
            raise UserError(f"{target} exists already. Choose another name.")
    return target.absolute()


def _idle(path: str | Path) -> Path:
    with existing(path) as session:
        if session.annotation.runner():
            raise UserError(f"A run is writing to {session.name}. Pause it first.")
    return session.path


def _remembered(path: Path) -> Path:
    with suppress(*EXPLAINED):
        recent.remember(path)
    return path


def copy(path: str | Path, name: str | Path) -> Path:
    """Safe during a run, unlike a plain copy of the file."""
    with existing(path) as session:
        target = _free(session.path, name)
        session.store.copy_to(target)
    return _remembered(target)


def rename(path: str | Path, name: str | Path) -> Path:
    source = _idle(path)
    target = _free(source, name)
    with explained(f"move {source} to {target}"):
        shutil.move(source, target)
    return _remembered(target)


def delete(path: str | Path) -> None:
    """Only a file that opens as a session is ever deleted."""
    source = _idle(path)
    with explained(f"delete {source}"):
        source.unlink()
