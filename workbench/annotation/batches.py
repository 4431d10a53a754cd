"""Sending requests through a Batch API, one batch at a time.

A batch is written to the session before it is created. If its creation is never confirmed, it is looked
for at the provider, and it is created a second time only when the user says so.
"""

import secrets
from collections import deque
from collections.abc import Mapping
from functools import partial
from typing import Any

from workbench.annotation.ledger import Job, Ledger
from workbench.annotation.providers import Failure
from workbench.annotation.providers.remote import Line, Remote
from workbench.annotation.records import BATCH_LOST
from workbench.annotation.retries import backoff, patiently
from workbench.display import counted

MOST_CHARACTERS = 15_000_000
"""Keeps a batch under 200 MB even where JSON writes each character as twelve."""
SEARCHES = 3
LONGEST_POLL_SECONDS = 60


class Batches:
    def __init__(self, provider: Remote, ledger: Ledger) -> None:
        self._provider, self._ledger, self._tables = provider, ledger, ledger.tables
        self._model = self._tables.model_of(ledger.run)

    async def send(self, queue: deque[Job]) -> None:
        ledger = self._ledger
        while queue and not ledger.halt:
            prompts: dict[int, str] = {}
            characters = 0
            while queue and len(prompts) < ledger.order.batch_size and characters < MOST_CHARACTERS:
                if ledger.reserve(queue[0], batch=True) is None:
                    break
                job = queue.popleft()
                prompts[job.request] = job.prompt
                characters += len(prompts[job.request])
            ledger.reserved = 0
            if not prompts:
                return
            await self._submit(prompts)
            await self.collect()

    async def _submit(self, prompts: Mapping[int, str]) -> None:
        token = secrets.token_hex(8)
        named = {f"{token}-{request}": prompt for request, prompt in prompts.items()}
        prepared = await patiently(partial(self._provider.prepare_batch, named), self._ledger)
        if self._ledger.halt:
            return
        batch = self._tables.open_batch(self._model, token, list(prompts))
        try:
            self._tables.confirm_batch(batch, await self._provider.create_batch(token, prepared))
        except Failure as failure:
            if failure.fault != "passing":  # It was refused, or never arrived: there is no batch.
                self._tables.close_batch(batch)
                raise

    async def collect(self) -> None:
        """Wait for this model's open batches, and store their results."""
        for row in self._tables.batches(self._model):
            if row["open"]:
                await self._collect(dict(row))

    async def _candidates(self, batch: Mapping[str, Any]) -> list[str]:
        taken = {row["remote"] for row in self._tables.batches(self._model)}
        search = partial(self._provider.find_batches, batch["token"], batch["size"], batch["created"])
        for attempt in range(1, SEARCHES + 1):
            if found := [remote for remote in await patiently(search, self._ledger) if remote not in taken]:
                return found
            await self._ledger.rest(backoff(attempt))
        return []

    async def _collect(self, batch: dict[str, Any]) -> None:
        ledger = self._ledger
        candidates = [batch["remote"]] if batch["remote"] else await self._candidates(batch)
        if candidates and ledger.order.model.provider == "openai":  # Found by its token, so surely ours.
            batch["remote"] = candidates[0]
            self._tables.confirm_batch(batch["id"], batch["remote"])
        waiting = f"Waiting for a batch of {counted(batch['size'], 'request')}, which can take 24 hours."
        self._tables.update(ledger.run, reason=waiting)
        pause, cancelled = 0.25, False
        while candidates:
            for remote in list(candidates):
                try:
                    ended = await patiently(partial(self._provider.batch_results, remote), self._ledger)
                except Failure as failure:
                    if failure.status != 404:  # Providers keep results for about a month.
                        raise
                    candidates.remove(remote)
                    continue
                if ended and (batch["remote"] or any(id_.startswith(batch["token"]) for id_, _ in ended[0])):
                    return self._store(batch, remote, *ended)
                if ended:
                    candidates.remove(remote)
            if ledger.halt and not cancelled:
                if ledger.halt[0] != "cancelled":
                    return None
                if not batch["remote"]:
                    raise Failure("fatal", "Not cancelled: it cannot be told from other batches yet.")
                await self._cancel(batch["remote"])
                pause, cancelled = 0.25, True
                ledger.halted.clear()
            if candidates:
                await ledger.rest(pause)
                pause = min(pause * 1.5, LONGEST_POLL_SECONDS)
        if ledger.order.resubmit or ledger.order.cancel:
            return self._tables.close_batch(batch["id"])
        return ledger.stop(
            "stopped",
            f"The provider does not have a batch of {counted(batch['size'], 'request')}: it was never "
            f"confirmed, or has been deleted. {BATCH_LOST}",
        )

    async def _cancel(self, remote: str) -> None:
        try:
            await patiently(partial(self._provider.cancel_batch, remote), self._ledger)
        except Failure as failure:
            if failure.status not in (400, 409):  # Those mean that it has ended, or is ending.
                raise

    def _store(self, batch: Mapping[str, Any], remote: str, lines: list[Line], ending: str) -> None:
        ledger, results = self._ledger, {}
        requests = {f"{batch['token']}-{request}": request for request in self._tables.batched(batch["id"])}
        for id_, reply in lines:
            if id_ in requests:
                result = ledger.judge(reply, batch=True)
                results[requests[id_]] = result._replace(outcome=result.outcome or "error")
        with self._tables.store.write():
            self._tables.confirm_batch(batch["id"], remote)
            self._tables.close_batch(batch["id"], results.items())
            self._tables.update(ledger.run, reason="")
            ledger.tally = self._tables.recount(ledger.run)
        ledger.refresh_pricing()
        if absent := len(requests) - len(results):
            left = f"The batch left {counted(absent, 'request')} unanswered ({ending}). "
            left += "Resume to submit them again."
            ledger.stop("stopped", left)
        elif not any(result.outcome == "rating" for result in results.values()):
            ledger.stop("stopped", f"No answer in the batch was usable. The last was: {result.raw[:200]}")
