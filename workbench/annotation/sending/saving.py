"""A runner's writes. Replies are paid for, so they outwait a locked file and follow one that is moved."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import psutil
import tenacity

from sessions import leases
from sessions.runs import RunTables
from sessions.store import SessionError, Store
from workbench.annotation.sending.halt import Halt
from workbench.files import data_folder

PATIENCE_SECONDS = 600

Value = TypeVar("Value")


class Saver:
    """`tables` are those of the session wherever it is now. `moved` says where, if it has left its place."""

    def __init__(self, store: Store, halt: Halt) -> None:
        self.tables, self._halt = RunTables(store), halt
        self.moved = ""
        self._file = store.path.stat()
        self._deleted: Store | None = None

    async def commit(self, write: Callable[[], Value]) -> Value:
        """Call `write` in a transaction, and again if that fails."""

        async def once() -> Value:
            self.follow()
            # Not in a thread: starved of the GIL it commits late, and the connections fall into lockstep.
            with self.tables.store.write():
                return write()

        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(SessionError),
            stop=tenacity.stop_after_delay(PATIENCE_SECONDS),
            wait=tenacity.wait_fixed(1),
            reraise=True,
        )
        return await retrying(once)

    def follow(self) -> None:
        """If the session has left its place, go on in the same file, or else in a copy, and stop the run."""
        old = self.tables.store
        if self._is_at(old.path):
            return
        opened = (Path(file.path) for file in psutil.Process().open_files())
        # NFS keeps a deleted file under such a name for as long as it is open.
        place = next(
            (path for path in opened if self._is_at(path) and not path.name.startswith(".nfs")), None
        )
        if place:
            self.tables.store = Store(place)
            self.moved = (
                f"The session was moved to {place} during the run. Every reply is in it; resume there."
            )
        else:
            place = data_folder("sessions") / f"{old.path.stem}-rescued-{time.time_ns()}{old.path.suffix}"
            old.copy_to(place)
            self.tables.store, self._file, self._deleted = Store(place), place.stat(), old
            leases.carry(old, self.tables.store)
            self.moved = (
                "The session was deleted or moved to another disk during the run. "
                f"A copy with every reply is at {place}; resume there."
            )
        self._halt.stop("stopped")

    def _is_at(self, path: Path) -> bool:
        try:
            return os.path.samestat(path.stat(), self._file)
        except OSError:
            return False

    def tell_watchers(self, run: int) -> None:
        """Those who watch a deleted session still have it open, and learn there how its run ended."""
        if self._deleted:
            with suppress(SessionError):
                self.tables.copy_ending(run, self._deleted)
