"""The app's side of a child process: starting it, sending requests, and noticing its death."""

import asyncio
import itertools
import os
import pickle
import signal
import sys
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from workbench.children import HEADER_BYTES, framed
from workbench.errors import UserError, explained
from workbench.files import log_file

LONGEST_LOG = 2**20


class ChildDied(UserError):
    """The process ended with requests open. The next request starts a new one."""


def _opened_log(name: str) -> BinaryIO:
    """A full or read-only home folder costs the log, and nothing else."""
    log = log_file(name)
    try:
        return log.open("wb") if log.exists() and log.stat().st_size > LONGEST_LOG else log.open("ab")
    except OSError:
        return Path(os.devnull).open("wb")


class Child:
    """A process that is started by the first request, and ends with its parent.

    If it dies, open requests raise `ChildDied`. With none open, `on_idle_death` gets the message.
    """

    def __init__(self, name: str, on_idle_death: Callable[[str], object] | None = None) -> None:
        self.name = name
        self._on_idle_death = on_idle_death
        self._process: asyncio.subprocess.Process | None = None
        self._listener: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        self._numbers = itertools.count()
        self._inboxes: dict[int, asyncio.Queue[tuple[str, Any]]] = {}

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    async def call(self, target: str, *arguments: Any) -> Any:
        """What the function returns, or the last thing that it yields."""
        values = [value async for value in self.stream(target, *arguments)]
        return values[-1] if values else None

    async def stream(self, target: str, *arguments: Any) -> AsyncGenerator[Any, None]:
        """What the function yields and then returns, but for None. Leaving early cancels it."""
        async with self._starting:
            process = self._process = self._process or await self._start()
        assert process.stdin
        number = next(self._numbers)
        inbox = self._inboxes[number] = asyncio.Queue()
        process.stdin.write(framed((number, target, arguments)))
        try:
            while True:
                kind, value = await inbox.get()
                if kind == "error":
                    raise value
                if kind == "end":
                    return
                yield value
        finally:
            del self._inboxes[number]
            if not process.stdin.is_closing():
                process.stdin.write(framed((number, None, ())))

    async def _start(self) -> asyncio.subprocess.Process:
        with explained(f"start the {self.name} process"), _opened_log(self.name) as errors:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "workbench.children.child", self.name),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                limit=2**24,
                start_new_session=True,
                # Idle maths threads otherwise spin, on the cores that the interface needs to draw.
                env={"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_THREAD_TIMEOUT": "4"} | os.environ,
            )
        self._listener = asyncio.create_task(self._listen(process))
        return process

    async def _listen(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdout
        with suppress(asyncio.IncompleteReadError):
            while True:
                size = int.from_bytes(await process.stdout.readexactly(HEADER_BYTES))
                number, kind, value = pickle.loads(await process.stdout.readexactly(size))
                if inbox := self._inboxes.get(number):
                    inbox.put_nowait((kind, value))
        code = await process.wait()
        self._process = None
        cause = f"exit code {code}; see {log_file(self.name)}"
        if code < 0:
            cause = signal.Signals(-code).name + (
                ", often for lack of memory" if -code == signal.SIGKILL else ""
            )
        message = f"The {self.name} process died ({cause})."
        for inbox in self._inboxes.values():
            inbox.put_nowait(("error", ChildDied(message)))
        if self._on_idle_death and not self._inboxes:
            self._on_idle_death(f"{message} It starts again when needed, and nothing is lost.")

    async def close(self) -> None:
        """End the process now, whatever it is doing."""
        self._on_idle_death = None
        if self._process and self._listener:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._listener
