"""The size of the cache, its cap, and clearing it. Removing a file is always safe: it is made again."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path

from workbench.errors import UserError
from workbench.files import cache_folder
from workbench.files.private import CACHE_NAMES, is_own

DEFAULT_GB = 20
IN_USE_SECONDS = 600


def cap_bytes() -> int:
    typed = os.environ.get("BIAS_WORKBENCH_CACHE_GB") or DEFAULT_GB
    try:
        return math.ceil(float(typed) * 1e9)
    except (ValueError, OverflowError):
        raise UserError(f"BIAS_WORKBENCH_CACHE_GB must be a number, not {typed!r}.") from None


def mark_used(path: Path) -> None:
    with suppress(OSError):
        os.utime(path)


def _files(part: str) -> list[tuple[float, int, Path]]:
    """When each file was last used, its size, and its path. Drafts that a kill left behind count too."""
    files = []
    for path in cache_folder(part).rglob("*"):
        with suppress(OSError):  # Another workbench may be trimming too.
            if is_own(path, CACHE_NAMES[part]) and path.is_file():
                found = path.stat()
                files.append((found.st_mtime, found.st_size, path))
    return files


def sizes() -> dict[str, int]:
    return {part: sum(size for _, size, _ in _files(part)) for part in CACHE_NAMES}


def trim(cap: int | None = None, spare_seconds: float = IN_USE_SECONDS) -> int:
    """Remove the files that were used longest ago, until the cache fits. Returns the bytes freed.

    Files in recent use are spared, so that an audit larger than the cap does not remove its own data.
    """
    files = sorted(file for part in CACHE_NAMES for file in _files(part))
    excess, freed = sum(size for _, size, _ in files) - (cap_bytes() if cap is None else cap), 0
    for used, size, path in files:
        if freed < excess and used <= time.time() - spare_seconds:
            with suppress(OSError):
                path.unlink()
                freed += size
    return freed


def clear() -> int:
    return trim(-1, -math.inf)
