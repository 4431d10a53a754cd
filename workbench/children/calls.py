"""Calling the session's own methods in a child process, which keeps the session open and its tables read."""

from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from workbench.session import Session

opened = lru_cache(maxsize=1)(Session)


def call(path: Path, method: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """`method` is a part of `Session` and one of its methods, such as "review.rank"."""
    return attrgetter(method)(opened(path))(*arguments, **options)
