"""Sending requests through a Batch API, one batch at a time.

A batch is written to the session before it is created. If its creation is never confirmed, it is looked
for at the provider, and it is created a second time only when the user says so. Nothing else is sent while
a batch is open, so its greatest cost stays set aside until its results are stored.
"""

import asyncio
import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from workbench.annotation.providers import Failure
from workbench.annotation.providers.remote import BatchApi, Ended
from workbench.annotation.runs.rounds import Request, fitting
from workbench.annotation.sending.ledger import Job, Ledger
from workbench.annotation.sending.retries import backoff, patiently
from workbench.text.display import counted, one_line

SEARCHES = 3
FIRST_POLL_SECONDS, LONGEST_POLL_SECONDS = 0.25, 60
CANCEL_SECONDS = 10
LEAST_TO_JUDGE = 10
"""Near the budget batches are small, and a few refusals may fill one."""

Value = TypeVar("Value")


class Batches:
    def __init__(self, provider: BatchApi, ledger: Ledger) -> None:
        self._provider, self._ledger, self._tables = provider, ledger, ledger.tables
        self._halt, self._budget, self._commit = ledger.halt, ledger.budget, ledger.saver.commit
        self._model = self._tables.model_of(ledger.run)

    async def _call(self, method: Callable[..., Awaitable[Value]], *arguments: Any) -> Value:
        """A call that is safe to repeat."""

        async def once() -> Value:
            return await self._halt.unless_hurried(method(*arguments))

        return await patiently(once, self._halt)

    async def send(self, queue: deque[Job]) -> None:
        greatest = partial(self._budget.greatest, batch=True)
        while queue and not self._halt:
            requests = (Request(len(prompt), 0, greatest(prompt)) for prompt in (job.prompt for job in queue))
            if not (size := fitting(requests, self._budget.left, self._ledger.order.batch_size)):
                self._ledger.stop_at_budget(greatest(queue[0].prompt))
                return
            await self._submit([queue.popleft() for _ in range(size)])
            await self.collect()

    async def _submit(self, jobs: list[Job]) -> None:
        token, tables = secrets.token_hex(8), self._tables
        try:
            prompts = {f"{token}-{job.request}": job.prompt for job in jobs}
            prepared = await self._call(self._provider.prepare_batch, prompts)
        except Failure:
            if not self._halt:
                raise
        if self._halt:
            return
        batch = await self._commit(partial(tables.open_batch, self._model, token, [j.request for j in jobs]))
        try:
            remote = await self._halt.unless_hurried(self._provider.create_batch(token, prepared))
        except Failure as failure:
            # After a fault of the server or a lost reply, the batch may exist. Otherwise it was refused.
            if failure.fault != "passing" and failure.status < 500:
                await self._commit(partial(tables.close_batch, batch))
                raise
        else:
            await self._commit(partial(tables.confirm_batch, batch, remote))

    async def collect(self) -> None:
        """Wait for the open batches that hold requests of this run, and store their results."""
        for row in self._tables.open_batches(self._ledger.run):
            try:
                await self._collect(dict(row))
            except Failure:
                if self._halt.state != "paused":  # A call that a pause cut short is no fault.
                    raise

    async def _candidates(self, batch: Mapping[str, Any]) -> list[str]:
        taken = {row["remote"] for row in self._tables.batches(self._model)}
        for attempt in range(1, SEARCHES + 1):
            found = await self._call(
                self._provider.find_batches, batch["token"], batch["size"], batch["created"]
            )
            if free := [remote for remote in found if remote not in taken]:
                return free
            await self._halt.rest(backoff(attempt))
        return []

    async def _collect(self, batch: dict[str, Any]) -> None:
        ledger, halt = self._ledger, self._halt
        candidates = [batch["remote"]] if batch["remote"] else await self._candidates(batch)
        if candidates and self._provider.labels_batches:
            batch["remote"] = candidates[0]
            await self._commit(partial(self._tables.confirm_batch, batch["id"], batch["remote"]))
        waiting = f"Waiting for a batch of {counted(batch['size'], 'request')}, which can take 24 hours."
        await self._commit(partial(self._tables.update, ledger.run, reason=waiting))
        pause, cancelled = FIRST_POLL_SECONDS, False
        while candidates:
            if halt.state == "cancelled" and batch["remote"] and not cancelled:
                await self._cancel(batch["remote"])
                pause, cancelled = FIRST_POLL_SECONDS, True
            if await self._poll(batch, candidates):
                return
            if halt.state == "cancelled" and not cancelled:
                if candidates and not batch["remote"]:
                    raise Failure("fatal", "Not cancelled: it cannot be told from other batches yet.")
            elif halt.pressing:
                return
            if candidates:
                await halt.rest(pause)
                pause = min(pause * 1.5, LONGEST_POLL_SECONDS)
        await self._lost(batch)

    async def _poll(self, batch: Mapping[str, Any], candidates: list[str]) -> bool:
        """Store the batch if it has ended. Candidates that prove not to be it are dropped."""
        for remote in list(candidates):
            try:
                ended = await self._call(self._provider.batch_results, remote)
            except Failure as failure:
                if failure.status == 404:  # Providers keep results for about a month.
                    candidates.remove(remote)
                elif not self._halt.pressing:
                    raise
                continue
            if ended and (batch["remote"] or any(id_.startswith(batch["token"]) for id_, _ in ended.lines)):
                await self._store(batch, remote, ended)
                return True
            if ended:
                candidates.remove(remote)
        return False

    async def _lost(self, batch: Mapping[str, Any]) -> None:
        order = self._ledger.order
        if not (order.resubmit or order.cancel):
            lost = (
                f"The provider does not have a batch of {counted(batch['size'], 'request')}: it was never "
                "confirmed, or has been deleted. Resume to look again, or resubmit it (--resubmit)."
            )
            self._halt.stop("stopped", lost, "batch")
            return
        self._hold(Job(*row) for row in self._tables.batched(batch["id"]))

        def write() -> None:
            self._tables.close_batch(batch["id"])
            self._ledger.write()

        await self._commit(write)

    def _hold(self, jobs: Iterable[Job]) -> None:
        self._budget.held += sum(self._budget.greatest(job.prompt, batch=True) for job in jobs)

    async def _cancel(self, remote: str) -> None:
        self._halt.linger()
        try:
            async with asyncio.timeout(CANCEL_SECONDS):
                await self._call(self._provider.cancel_batch, remote)
        except TimeoutError:
            raise Failure(
                "fatal", "Not cancelled: the provider does not answer. Cancel again later."
            ) from None
        except Failure as failure:
            if failure.status not in (400, 404, 409):  # Those mean that it has ended, or is ending.
                raise

    async def _store(self, batch: Mapping[str, Any], remote: str, ended: Ended) -> None:
        ledger, tables, results = self._ledger, self._tables, []
        absent = {f"{batch['token']}-{row[0]}": Job(*row) for row in tables.batched(batch["id"])}
        for id_, reply in ended.lines:
            if job := absent.pop(id_, None):
                result = ledger.of_this_version(ledger.judge(reply, job.prompt, batch=True))
                results.append((job.request, result._replace(outcome=result.outcome or "error")))
        if ended.rest_maybe_billed:
            self._hold(absent.values())

        def write() -> None:
            tables.confirm_batch(batch["id"], remote)
            tables.close_batch(batch["id"], results)
            tables.update(ledger.run, reason="")
            ledger.tally = tables.recount(ledger.run)
            ledger.write()

        await self._commit(write)
        if absent:
            left = f"The batch left {counted(len(absent), 'request')} unanswered ({ended.why})."
            self._halt.stop("stopped", f"{left} Resume to submit them again.")
        elif len(results) >= LEAST_TO_JUDGE and not any(result.outcome == "rating" for _, result in results):
            last = one_line(results[-1][1].raw, 200)
            self._halt.stop("stopped", f"No answer in the batch was usable. The last was: {last}")
