"""Where a report may be written, and how to fetch it from there."""

import getpass
import os
import shlex
import socket
from pathlib import Path

from workbench.errors import UserError, explained
from workbench.files import expanded
from workbench.report.document import MARK

SUFFIXES = (".html", ".md", ".json", ".csv", ".tex", ".svg", ".png", ".zip")


def is_foreign(path: Path) -> bool:
    """Whether a file is there that is no earlier report."""
    with explained(f"write {path}"):
        if not path.is_file() or not path.stat().st_size:
            return False
        with path.open("rb") as file:
            return MARK.encode() not in file.read(1024)


def destination(typed: str | Path, overwrite: bool, session: Path) -> Path:
    path = expanded(typed).resolve()
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"Cannot tell a format from the name {path.name!r}. End it in {', '.join(SUFFIXES)}.")
    if path == session.resolve():
        raise UserError(f"{path} is the session itself. Choose another name.")
    if not overwrite and is_foreign(path):
        raise UserError(f"{path} exists, and is no earlier report. Choose another name, or overwrite it.")
    return path


def scp_line(path: Path) -> str:
    """It names the address and port that the user's SSH client reached, where there is one."""
    host, port = socket.gethostname(), "22"
    if len(connection := os.environ.get("SSH_CONNECTION", "").split()) == 4:
        host, port = connection[2:]
    remote = f"{getpass.getuser()}@{f'[{host}]' if ':' in host else host}:{path}"
    return shlex.join(["scp", *(["-P", port] if port != "22" else []), remote, "."])
