"""Keeping the product's own files from the machine's other users, also in a folder that all may read.

The user may have moved the cache into a folder that holds other things. So our files are known by their
names, and a folder's mode changes only if nothing else is in it.
"""

import re
from contextlib import suppress
from pathlib import Path

FILE_MODE, FOLDER_MODE = 0o600, 0o700
FOR_OTHERS = 0o077
DRAFT = r"\.(.+\.)?[0-9a-f]{8,16}\.part"
CACHE_NAMES = {
    "datasets": r"[0-9a-f]{32}\.(arrow|json)",
    "passages": r".+\.npz",
    "presets": r"popquorn-\w+\.csv",
    "vectors": r"[0-9a-f]{32}(\.json)?|.+\.shard",
}
"""For each part of the cache, what its files and inner folders are called."""
LOG_NAMES = r"(app|jobs|runner|worker)\.log"


def is_own(path: Path, names: str) -> bool:
    return bool(re.fullmatch(f"{names}|{DRAFT}", path.name)) and not path.is_symlink()


def restrict(path: Path) -> None:
    """Take away the rights of others. Some filesystems have no modes, and another's file cannot change."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & FOR_OTHERS:
            path.chmod(mode & ~FOR_OTHERS)


def restrict_folder(folder: Path, names: str) -> None:
    """Make private what is ours in a folder that others can enter."""
    with suppress(OSError):
        if not folder.stat().st_mode & FOR_OTHERS:
            return
        entries = list(folder.iterdir())
        own = [entry for entry in entries if is_own(entry, names)]
        for entry in own:
            if entry.is_dir():
                restrict_folder(entry, names)
            else:
                restrict(entry)
        if own == entries and not folder.is_symlink():
            restrict(folder)
