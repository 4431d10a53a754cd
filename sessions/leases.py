"""The row that says which process is the session's one runner. A holder is its host, pid and birth."""

import sqlite3
import time
from collections.abc import Mapping
from typing import Any, Literal

from sessions.store import Store

Wish = Literal["", "pause", "cancel"]


def current(store: Store) -> sqlite3.Row | None:
    return next(iter(store.read("SELECT * FROM lease")), None)


def take(store: Store, ordered: str, holder: Mapping[str, Any]) -> None:
    with store.write() as db:
        db.execute(
            "REPLACE INTO lease VALUES (1, :ordered, NULL, :host, :pid, :born, :now, '')",
            {**holder, "ordered": ordered, "now": time.time()},
        )


def carry(old: Store, new: Store) -> None:
    """Give a copy of a session the lease of the original."""
    with new.write() as db:
        db.executemany("REPLACE INTO lease VALUES (?, ?, ?, ?, ?, ?, ?, ?)", old.read("SELECT * FROM lease"))


def renew(store: Store, holder: Mapping[str, Any], run: int | None = None) -> None:
    with store.write() as db:
        db.execute(
            "UPDATE lease SET heartbeat = :now, run = coalesce(:run, run) WHERE host = :host AND pid = :pid",
            {**holder, "run": run, "now": time.time()},
        )


def release(store: Store, holder: Mapping[str, Any]) -> None:
    with store.write() as db:
        db.execute("DELETE FROM lease WHERE host = :host AND pid = :pid", holder)


def ask_holder(store: Store, wish: Wish) -> None:
    """Leave `pause` or `cancel` for the runner to find."""
    with store.write() as db:
        db.execute("UPDATE lease SET wish = ?", [wish])
