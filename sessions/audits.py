"""The tables of the dataset audit."""

import json
from collections.abc import Mapping
from typing import Any

from sessions.store import Store

HEAD = "audit.lexicon_version"


def datasets(store: Store) -> list[dict[str, Any]]:
    return [json.loads(row[0]) for row in store.read("SELECT description FROM datasets ORDER BY position")]


def put_dataset(store: Store, name: str, description: Mapping[str, Any]) -> None:
    with store.write() as db:
        db.execute(
            "INSERT INTO datasets (name, description) VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET description = excluded.description",
            [name, json.dumps(description)],
        )


def drop_dataset(store: Store, name: str) -> None:
    with store.write() as db:
        db.execute("DELETE FROM datasets WHERE name = ?", [name])


def head(store: Store) -> int | None:
    """The version of the lexicon that is in use."""
    number: int | None = store.get(HEAD)
    return number


def version(store: Store, number: int) -> str:
    return str(store.read("SELECT lexicon FROM lexicon_versions WHERE id = ?", [number])[0][0])


def versions(store: Store) -> list[dict[str, Any]]:
    return list(map(dict, store.read("SELECT id, parent, made_at, change FROM lexicon_versions ORDER BY id")))


def add_version(store: Store, change: str, lexicon: str) -> int | None:
    with store.write() as db:
        added = db.execute(
            "INSERT INTO lexicon_versions (parent, change, lexicon) VALUES (?, ?, ?)",
            [head(store), change, lexicon],
        )
        store.put(HEAD, added.lastrowid)
    return added.lastrowid


def _move(store: Store, query: str) -> str | None:
    with store.write():
        for target, change in store.read(query, [head(store)]):
            store.put(HEAD, target)
            return str(change)
    return None


def undo(store: Store) -> str | None:
    return _move(store, "SELECT parent, change FROM lexicon_versions WHERE id = ? AND parent IS NOT NULL")


def redo(store: Store) -> str | None:
    return _move(store, "SELECT id, change FROM lexicon_versions WHERE parent = ? ORDER BY id DESC LIMIT 1")


def put_vectors(store: Store, encoder: str, revision: str, vectors: Mapping[str, bytes]) -> None:
    with store.write() as db:
        rows = [(encoder, revision, word, vector) for word, vector in vectors.items()]
        db.executemany("INSERT OR IGNORE INTO word_vectors VALUES (?, ?, ?, ?)", rows)


def word_vectors(store: Store, encoder: str, revision: str) -> dict[str, bytes]:
    sql = "SELECT word, vector FROM word_vectors WHERE encoder = ? AND revision = ?"
    return {row[0]: row[1] for row in store.read(sql, [encoder, revision])}
