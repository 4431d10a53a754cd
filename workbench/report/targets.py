"""Where a report may be written, and how to fetch it from there."""

import getpass
import hashlib
import os
import shlex
import socket
from contextlib import suppress
from pathlib import Path

from workbench.errors import SHOWN, UserError, explained
from workbench.files import data_folder, digest, expanded, replacing, sha256_of

SUFFIXES = (".html", ".md", ".json", ".csv", ".tex", ".svg", ".png", ".zip")


def _receipt(path: Path) -> Path:
    """Holds the checksum of the report that was last written to `path`. Not every format could carry one."""
    return data_folder("reports") / digest(str(path))


def write(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)
    with suppress(*SHOWN), replacing(_receipt(path), secret=True) as draft:
        draft.write_text(hashlib.sha256(content).hexdigest())


def is_precious(path: Path) -> bool:
    """Whether something is there to lose: any file but an empty one, or a report just as we wrote it."""
    with explained(f"write {path}"):
        if not path.is_file():
            return path.exists() and not path.is_dir()
        if not path.stat().st_size:
            return False
    try:
        return _receipt(path).read_bytes() != sha256_of(path).encode()
    except SHOWN:
        return True


def destination(typed: str | Path, overwrite: bool, session: Path) -> Path:
    path = expanded(typed).resolve()
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"Cannot tell a format from the name {path.name!r}. End it in {', '.join(SUFFIXES)}.")
    if path == session.resolve():
        raise UserError(f"{path} is the session itself. Choose another name.")
    if not overwrite and is_precious(path):
        raise UserError(
            f"{path} exists, and is no earlier report as it was written here: it may hold edits. "
            "Choose another name, or give --overwrite (overwrite=True in Python)."
        )
    return path


def scp_line(path: Path) -> str:
    """It names the address and port that the user's SSH client reached, where there is one."""
    host, port = socket.gethostname(), "22"
    if len(connection := os.environ.get("SSH_CONNECTION", "").split()) == 4:
        host, port = connection[2:]
    remote = f"{getpass.getuser()}@{f'[{host}]' if ':' in host else host}:{path}"
    return shlex.join(["scp", *(["-P", port] if port != "22" else []), remote, "."])
