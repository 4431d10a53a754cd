"""A run from its lease to its last answer. Nothing but the lease is stored until a trial request succeeds."""

import asyncio
import json
import signal
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from sessions import leases
from sessions.runs import Cell, Result
from sessions.store import SessionError
from workbench.annotation import lease
from workbench.annotation.api import Annotation
from workbench.annotation.ledger import Job, Ledger
from workbench.annotation.orders import OFFICIAL, Order
from workbench.annotation.plan import plan, unsent
from workbench.annotation.providers import Failure, connect
from workbench.annotation.records import RETRIED
from workbench.annotation.sender import Sender
from workbench.display import numbered
from workbench.errors import UserError, unknown

if TYPE_CHECKING:
    from workbench.annotation.providers.remote import Remote

WATCH_SECONDS = 0.2
HEARTBEAT_SECONDS = 10
WISHES = {"pause": "paused", "cancel": "cancelled"}


class Runner:
    """`started` is told the run's id as soon as the run is under way."""

    def __init__(self, annotation: Annotation, order: Order, started: Callable[[int], None]) -> None:
        self._annotation, self._tables, self._store = annotation, annotation.run_tables, annotation.store
        self._order, self._started = order, started
        self._me = lease.this_process()
        self._ledger: Ledger | None = None

    async def run(self) -> None:
        if (joined := await self._take_lease()) is not None:
            return self._started(joined)
        main = asyncio.current_task()
        assert main
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._halt, main, "paused")
        watching = asyncio.create_task(self._watch(main))
        try:
            await self._run()
        finally:
            watching.cancel()
            leases.release(self._store, self._me)

    async def _take_lease(self) -> int | None:
        """Take the lease. If a live runner has this very order, give its run's id instead."""
        while True:
            with self._store.write():
                if (other := lease.holder(self._store)) is None:
                    leases.take(self._store, self._order.json(), self._me)
                    return None
            if not other.wish:
                other.admit(self._order)
                if other.run:
                    return other.run
            await asyncio.sleep(WATCH_SECONDS)

    def _halt(self, main: "asyncio.Task[None]", state: str, reason: str = "") -> None:
        if self._ledger:
            self._ledger.stop(state, reason)
        else:
            main.cancel()

    async def _watch(self, main: "asyncio.Task[None]") -> None:
        """Keep the lease fresh, and heed what other processes wish."""
        beat, heeded = time.monotonic(), ""
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            with suppress(SessionError):  # A file that is locked now can be read later.
                row = leases.current(self._store)
                if row is None or (row["host"], row["pid"]) != (self._me["host"], self._me["pid"]):
                    return self._halt(main, "replaced")
                if row["wish"] != heeded:
                    self._halt(main, WISHES[heeded := row["wish"]])
                if time.monotonic() - beat > HEARTBEAT_SECONDS:
                    leases.renew(self._store, self._me)
                    beat = time.monotonic()

    async def _run(self) -> None:
        order, tables = self._order, self._tables
        self._task, self._earlier = self._annotation.ordered(order)
        cells = plan(self._annotation.tables, self._task, order)
        _, waiting = unsent(tables, order, cells)
        self._provider = await asyncio.to_thread(connect, order.model, self._task.scale, order.timeout)
        ledger = self._ledger = Ledger(tables, order, self._task, self._provider)
        ledger.tally.cost = self._earlier.cost_usd if self._earlier else None
        self._sender = Sender(self._provider, ledger)
        batched = self._earlier and (order.batch or tables.has_open_batch(self._earlier.id))
        trial = await self._trial(waiting) if waiting and not batched else None
        self._store_plan(cells, trial)
        self._started(ledger.run)
        if order.cancel:
            ledger.stop("cancelled")
        try:
            await self._send(tried=trial is not None)
        except Failure as failure:
            ledger.halt = ("stopped", str(failure))
        if not ledger.halt or ledger.halt[0] != "replaced":
            self._close(ledger)

    def _close(self, ledger: Ledger) -> None:
        with self._store.write():
            tally = self._tables.recount(ledger.run)
            state, reason = ledger.halt or ("stopped", "No answer was usable.")
            if sum(tally.outcomes.values()) == tally.planned and ledger.has_rating:
                state, reason = "finished", ""
            self._tables.update(ledger.run, state=state, reason=reason)
            leases.release(self._store, self._me)

    async def _trial(self, waiting: list[Cell]) -> tuple[Cell, Result] | None:
        """Send the first request. If just that one is turned down, its text may be why: try the last.

        A run that has worked before goes on past requests that fail, as these may be all that is left.
        """
        assert self._ledger
        texts, problem = self._annotation.tables.items(self._task.name), ""
        for cell in dict.fromkeys([waiting[0], waiting[-1]]):
            job = Job(0, cell.frame or ("", ""), texts[cell.item])
            if self._ledger.reserve(job) is None:
                problem = "The budget does not cover a single request."
                break
            self._ledger.reserved = 0
            try:
                result = await self._sender.trial(job)
                if result.outcome != "error":
                    return cell, result
                problem = result.raw[:300]
            except Failure as failure:
                problem = f"The trial request failed. {await self._explained(failure)}"
                if failure.fault not in ("error", "passing"):
                    raise UserError(problem) from None
            if self._earlier or self._ledger.halt:
                break
        if self._earlier:
            return None
        raise UserError(problem)

    async def _explained(self, failure: Failure) -> str:
        """Where the model's name may be at fault, say which names the provider has."""
        name = self._order.model.name
        if failure.status in (400, 404, 422, 500):
            with suppress(Failure):
                offered = [model for model, _ in await cast("Remote", self._provider).models()]
                if offered and name not in offered:
                    return f"{str(failure).rstrip('.')}. {unknown('listed model', name, offered)}"
        return str(failure)

    def _store_plan(self, cells: list[Cell], trial: tuple[Cell, Result] | None) -> None:
        order, tables, ledger = self._order, self._tables, self._ledger
        assert ledger
        with self._store.write():
            ledger.run = self._earlier.id if self._earlier else self._new_run()
            requests = tables.save_plan(ledger.run, cells)
            if order.retry_failed:
                tables.reopen(requests, RETRIED)
            if trial:
                request = requests[cells.index(trial[0])]
                tables.record([(request, trial[1])], [request])
            ledger.tally = tables.recount(ledger.run)
            applied = json.dumps(self._provider.applied())
            tables.update(
                ledger.run, ordered=order.standing().json(), applied=applied, state="running", reason=""
            )
            leases.renew(self._store, self._me, ledger.run)
        ledger.refresh_pricing()

    def _new_run(self) -> int:
        model, taken = self._order.model, {run.label for run in self._annotation.runs(self._task.name)}
        label = next(label for label in numbered(model.label, " #") if label not in taken)
        return self._tables.add_run(self._task.name, label, model.spec, json.dumps(self._task.definition()))

    async def _send(self, tried: bool) -> None:
        order, ledger = self._order, self._ledger
        assert ledger
        batches = None
        if order.model.provider in OFFICIAL:
            from workbench.annotation.batches import Batches

            batches = Batches(cast("Remote", self._provider), ledger)
            await batches.collect()
        pending = [Job(*row) for row in self._tables.pending(ledger.run)]
        queue = deque(pending[: order.pilot and order.pilot - tried])
        cut_short = len(queue) < len(pending)
        # One at a time until a rating shows that the key, the model and the prompt all work.
        if not ledger.has_rating:
            await self._sender.send(queue, 1, until_rating=True)
            ledger.refresh_pricing()
        if batches and order.batch and not order.pilot:
            await batches.send(queue)
        else:
            await self._sender.send(queue, 1 if order.model.provider == "local" else order.concurrency)
        if queue:
            ledger.stop_at_budget()
        elif cut_short:
            ledger.stop("paused", "The pilot is done. Look at its answers and cost, then resume.")
