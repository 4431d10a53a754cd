"""The device that was chosen for a session. It belongs to this machine, so a copy of the file has none."""

import socket
from pathlib import Path
from weakref import WeakKeyDictionary

from sessions.store import IN_MEMORY, Store
from workbench.errors import explained
from workbench.files import config_folder, digest

_in_memory: WeakKeyDictionary[Store, str | None] = WeakKeyDictionary()


def _file(store: Store) -> Path:
    return config_folder() / "devices" / digest(socket.gethostname(), str(store.path.resolve()))


def chosen_device(store: Store) -> str | None:
    if store.path == IN_MEMORY:
        return _in_memory.get(store)
    file = _file(store)
    return file.read_text(encoding="utf-8") if file.is_file() else None


def choose_device(store: Store, device: str | None) -> None:
    if store.path == IN_MEMORY:
        _in_memory[store] = device or None
    if (device or None) == chosen_device(store):
        return
    file = _file(store)
    with explained(f"write {file}"):
        if device:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.write_text(device, encoding="utf-8")
        else:
            file.unlink()
