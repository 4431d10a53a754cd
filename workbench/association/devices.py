"""The device that was chosen for a session. It belongs to this machine, so a copy of the file has none."""

import socket
from pathlib import Path

from workbench.errors import explained
from workbench.files import config_folder, digest


def _file(session: Path) -> Path:
    return config_folder() / "devices" / digest(socket.gethostname(), str(session.resolve()))


def chosen_device(session: Path) -> str | None:
    file = _file(session)
    return file.read_text(encoding="utf-8") if file.is_file() else None


def choose_device(session: Path, device: str | None) -> None:
    if (device or None) == chosen_device(session):
        return
    file = _file(session)
    with explained(f"write {file}"):
        if device:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.write_text(device, encoding="utf-8")
        else:
            file.unlink()
