"""Sending requests one by one, over a fixed pool of connections."""

import asyncio
import time
from collections import deque

from sessions.runs import Result
from workbench.annotation.ledger import Job, Ledger
from workbench.annotation.providers import Failure, Provider
from workbench.annotation.retries import ATTEMPTS, backoff, patiently, waited_too_long
from workbench.display import one_line

TRIAL_ATTEMPTS = 3


class Sender:
    def __init__(self, provider: Provider, ledger: Ledger) -> None:
        self._provider, self._ledger = provider, ledger
        self._quiet_until = 0.0
        self._answered = 0

    async def _attempt(self, jobs: list[Job]) -> tuple[list[Result], Failure | None]:
        prompts = [job.prompt for job in jobs]
        try:
            replies = await self._provider.ask(prompts)
        except Failure as failure:
            return [self._ledger.judge(failure)] * len(jobs), waited_too_long(failure)
        results = [
            self._ledger.judge(reply, len(prompt)) for reply, prompt in zip(replies, prompts, strict=True)
        ]
        if results[0].outcome is None:
            return results, Failure(
                "passing", f"The reply is not in the API's format: {one_line(replies[0], 200)}"
            )
        self._answered += 1
        return results, None

    async def trial(self, job: Job) -> Result:
        """One request, of which nothing is stored here. Raises the failure if no answer comes."""

        async def once() -> Result:
            if self._ledger.halt:
                raise Failure("error", "It was stopped before an answer came.")
            (result,), failure = await self._attempt([job])
            if failure and failure.fault != "refusal":
                raise failure
            return result

        return await patiently(once, self._ledger, TRIAL_ATTEMPTS)

    async def send(self, queue: deque[Job], connections: int, until_rating: bool = False) -> None:
        """Work through the queue. Each connection's last reply is on disk before it sends again."""
        async with asyncio.TaskGroup() as pool:
            for _ in range(connections):
                pool.create_task(self._work(queue, until_rating))

    async def _work(self, queue: deque[Job], until_rating: bool) -> None:
        ledger = self._ledger
        while queue and not ledger.halt:
            if (reserved := ledger.reserve(queue[0])) is None:
                break
            width = 1 if until_rating else min(self._provider.width, len(queue))
            await self._settle([queue.popleft() for _ in range(width)])
            ledger.reserved -= reserved
            if until_rating and ledger.has_rating:
                break
        await ledger.save()

    async def _settle(self, jobs: list[Job]) -> None:
        """Attempt until there is an outcome, or the run halts and leaves the request open."""
        ledger, failures, strikes = self._ledger, 0, 0
        answered = self._answered
        while not ledger.halt:
            if (wait := self._quiet_until - time.monotonic()) > 0:
                await ledger.save()
                await ledger.rest(wait)
                continue
            await ledger.save(sending=jobs)
            results, failure = await self._attempt(jobs)
            if failure and results[0].outcome is None:
                failures += 1
                # Being throttled while others get through is waiting one's turn, not failing.
                strikes += failure.fault != "throttled" or answered == self._answered
                answered = self._answered
                if failure.fault == "fatal" or (strikes == ATTEMPTS and failure.fault != "passing"):
                    ledger.stop("stopped", str(failure))
                elif strikes == ATTEMPTS:
                    results = [result._replace(outcome="error") for result in results]
            for job, result in zip(jobs, results, strict=True):
                ledger.enter(job.request, result)
            if failure is None or results[0].outcome:
                return
            self._quiet_until = max(self._quiet_until, time.monotonic() + failure.wait)
            await ledger.save()
            await ledger.rest(backoff(failures))
