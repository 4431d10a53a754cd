"""The results and rows that are pinned to the report."""

import json
from typing import Any

from sessions import seals
from sessions.store import Store


def saved(store: Store) -> list[dict[str, Any]]:
    return [json.loads(row[0]) for row in store.read("SELECT pin FROM pins ORDER BY rowid")]


def put(store: Store, key: str, row: int, pin: object, scores: bytes | None) -> None:
    with store.write() as db:
        db.execute(
            "INSERT INTO pins VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET pin = ?3, scores = ?4",
            [key, row, json.dumps(pin), scores],
        )
        seals.renew(store, f"the pin {key} {row}")


def drop(store: Store, key: str, row: int) -> None:
    with store.write() as db:
        db.execute("DELETE FROM pins WHERE key = ? AND row = ?", [key, row])
        seals.renew(store, f"the pin {key} {row}")


def scores(store: Store, key: str) -> bytes | None:
    return next(
        (row[0] for row in store.read("SELECT scores FROM pins WHERE key = ? AND row = 0", [key])), None
    )
