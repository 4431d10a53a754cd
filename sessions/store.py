"""Opening a session file, and transactions on it.

The file uses SQLite's rollback journal, not WAL: home folders on shared servers are often network
filesystems, where WAL fails, and a plain copy of the one file must be a whole session.
"""

import importlib
import json
import os
import re
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

APPLICATION_ID = int.from_bytes(b"BIAS")
FORMAT_VERSION = 2
BUSY_SECONDS = 30
IN_MEMORY = Path(":memory:")
SCHEMA = Path(__file__).parent / "schema"
MIGRATIONS = Path(__file__).parent / "migrations"
CHECKED_ON_OPENING = 16 * 2**20
"""The check for damage reads every page, so a file of more bytes is checked before its first change."""


class SessionError(Exception):
    """The session file cannot be opened, read or written. The message is for the user."""


class Store:
    """A session file, created on first use, or for None a session in memory. Threads may share a store."""

    def __init__(self, path: str | Path | None) -> None:
        # Not `Path.expanduser`, which raises for `~nobody`.
        self.path = IN_MEMORY if path is None else Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
        self._lock = threading.RLock()
        self._checked = False
        with self._explained("open"):
            if path is not None and not self.path.exists():
                self.path.touch(mode=0o600)  # It holds raters' attributes, often on a shared server.
            self._db = sqlite3.connect(self.path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
            self._db.row_factory = sqlite3.Row
        try:
            _create(self._db) if path is None else self._prepare()
        except SessionError:
            self.close()
            raise

    def _prepare(self) -> None:
        self.read("PRAGMA foreign_keys = ON")
        if self._is_blank():
            with self.write() as db:
                if self._is_blank():  # Another process may have got there first.
                    _create(db)
        if self.read("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise SessionError(f"{self.path} is not a bias-workbench session.")
        version = self.read("PRAGMA user_version")[0][0]
        if version > FORMAT_VERSION:
            raise SessionError(
                f"{self.path} was saved by a newer bias-workbench (format {version}). Upgrade to open it."
            )
        if self.path.stat().st_size <= CHECKED_ON_OPENING:
            self._check()
        if version < FORMAT_VERSION:
            self._migrate()
        schema = "".join(file.read_text(encoding="utf-8") for file in SCHEMA.glob("*.sql"))
        present = {row[0] for row in self.read("SELECT name FROM sqlite_master")}
        if absent := set(re.findall(r"CREATE TABLE (\w+)", schema)) - present:
            raise self._damaged(f"it lacks the table {min(absent)}")

    def _is_blank(self) -> bool:
        return not self.read("SELECT 1 FROM sqlite_master LIMIT 1") and not self.path.stat().st_size

    def _damaged(self, fault: object) -> SessionError:
        return SessionError(f"The session {self.path} is damaged ({fault}). It was left as it is.")

    def _check(self) -> None:
        if not self._checked and (fault := self.read("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise self._damaged(fault.splitlines()[-1])
        self._checked = True

    def faults(self) -> list[str]:
        """What a full check of pages, indexes and references finds."""
        pages = [row[0] for row in self.read("PRAGMA integrity_check(5)") if row[0] != "ok"]
        return pages + [f"a row of {r[0]} has lost its {r[2]}" for r in self.read("PRAGMA foreign_key_check")]

    def _migrate(self) -> None:
        """All steps or none, after a copy in the old format has been put beside the file."""
        with self.write() as db:
            version = self.read("PRAGMA user_version")[0][0]  # Another process may have got there first.
            if version < 1:
                raise self._damaged(f"there is no format {version}")
            backup = self.path.with_name(f"{self.path.name}.format-{version}")
            if version < FORMAT_VERSION and not backup.exists():
                # SQLite makes no copy through the connection that holds the lock for writing.
                with closing(sqlite3.connect(self.path, BUSY_SECONDS)) as reader:
                    self._copy(reader, backup)
            for step in range(version + 1, FORMAT_VERSION + 1):
                if (script := MIGRATIONS / f"{step}.sql").exists():
                    _run(db, script)
                if (MIGRATIONS / f"format_{step}.py").exists():
                    try:
                        importlib.import_module(f"sessions.migrations.format_{step}").migrate(self)
                    except (ValueError, LookupError, TypeError) as error:
                        raise self._damaged(f"a stored value cannot be read: {error!r:.80}") from error
                db.execute(f"PRAGMA user_version = {step}")

    def copy_to(self, target: Path) -> None:
        """Write the session to a new file, as it is at one moment, even during a run."""
        with self._lock:
            self._check()
            self._copy(self._db, target)

    def _copy(self, source: sqlite3.Connection, target: Path) -> None:
        """The copy is named once it is whole, so a kill leaves only a draft. The next try removes it."""
        draft = target.with_name(f".{target.name}.part")
        with self._explained(f"make {target}, a copy of"):
            if target.exists():
                raise FileExistsError("that file exists already")
            draft.unlink(missing_ok=True)
            draft.touch(mode=0o600, exist_ok=False)
            try:
                with closing(sqlite3.connect(draft, isolation_level=None)) as copy:
                    copy.execute("PRAGMA journal_mode = OFF")
                    source.backup(copy)
                    copy.execute("DELETE FROM lease")  # The runner writes to the original alone.
                draft.rename(target)
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_CORRUPT"):
                raise self._damaged(error) from error
            reason = getattr(error, "strerror", None) or error
            raise SessionError(f"Cannot {action} the session {self.path}: {reason}.") from error

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction that commits on leaving. Nested ones join the outermost."""
        with self._lock, self._explained("save to"):
            if self._db.in_transaction:
                yield self._db
                return
            self._check()
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield self._db

    def read(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[sqlite3.Row]:
        """Fetch a whole result at once, since an open read would block other processes' writes."""
        with self._lock, self._explained("read"):
            return self._db.execute(sql, parameters).fetchall()

    def get(self, key: str, default: Any = None) -> Any:
        rows = self.read("SELECT value FROM state WHERE key = ?", [key])
        return json.loads(rows[0][0]) if rows else default

    def put(self, key: str, value: Any) -> None:
        with self.write() as db:
            db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, json.dumps(value)])

    def close(self) -> None:
        with self._lock:
            self._db.close()


def _run(db: sqlite3.Connection, script: Path) -> None:
    # Statement by statement, because executescript would commit the open transaction.
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""


def _create(db: sqlite3.Connection) -> None:
    for file in sorted(SCHEMA.glob("*.sql")):
        _run(db, file)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
