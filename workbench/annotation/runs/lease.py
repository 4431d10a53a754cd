"""One runner per session: who holds the lease, and starting a runner apart from the terminal."""

import json
import os
import select
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from sessions import leases
from sessions.store import Store
from workbench.annotation.orders import Order
from workbench.errors import UserError, explained
from workbench.files import log_file
from workbench.text.records import from_json

STALE_SECONDS = 90
"""How long a runner on another host may be silent. On this host its process is looked at instead."""


@dataclass(frozen=True)
class Holder:
    """A live runner. It has no `run` until its trial request is answered."""

    order: Order
    run: int | None
    host: str
    pid: int
    wish: leases.Wish

    def admit(self, order: Order) -> None:
        """Check that this runner does what `order` asks, so that its starter can simply watch."""
        if not self.order.same_work(order) or order.retry_failed > self.order.retry_failed:
            raise UserError(
                f"{self.order.model.label} is running on {self.order.task} (process {self.pid} on "
                f"{self.host}), and a session has one runner. Pause it first."
            )
        if order.budget is not None and (self.order.budget is None or order.budget < self.order.budget):
            raise UserError("This run is under way with a higher budget. Pause it first.")


def this_process() -> dict[str, Any]:
    return {"host": socket.gethostname(), "pid": os.getpid(), "born": _born(os.getpid())}


def _born(pid: int) -> float | None:
    """Seconds from boot to the start of a living process, which no change of the clock alters."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return process.create_time() - psutil.boot_time()
    return None


def holder(store: Store) -> Holder | None:
    if (lease := leases.current(store)) is None:
        return None
    if lease["host"] == socket.gethostname():
        born = _born(lease["pid"])
        alive = born is not None and abs(born - lease["born"]) < 2
    else:
        alive = time.time() - lease["heartbeat"] < STALE_SECONDS
    order = from_json(Order, json.loads(lease["ordered"]))
    return Holder(order, lease["run"], lease["host"], lease["pid"], lease["wish"]) if alive else None


class Launch:
    """A runner that is starting. It has a process session of its own, so no hang-up reaches it."""

    def __init__(self, session: Path, order: Order) -> None:
        with explained("start the runner"), log_file("runner").open("ab") as log:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "workbench.annotation.sending.daemon",
                    str(session),
                    order.json(),
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        threading.Thread(target=self._process.wait, daemon=True).start()

    def poll(self, seconds: float | None = 0) -> int | None:
        """The run's id once it is under way. Raises why it could not start."""
        pipe = self._process.stdout
        assert pipe
        if not select.select([pipe], [], [], seconds)[0]:
            return None
        with pipe:
            message = json.loads(pipe.readline() or "{}")
        if "run" not in message:
            raise UserError(
                message.get("error") or f"The runner died as it started. See {log_file('runner')}."
            )
        return int(message["run"])

    def abandon(self) -> None:
        self._process.terminate()
