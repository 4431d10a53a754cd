"""Sending requests one by one, over a fixed pool of connections."""

import asyncio
import time
from collections import deque

from sessions.runs import Result
from workbench.annotation.providers import Failure, Provider
from workbench.annotation.sending.ledger import Job, Ledger
from workbench.annotation.sending.retries import ATTEMPTS, backoff, waited_too_long
from workbench.text.display import counted, one_line

TEXTS_OF_AN_OUTAGE = 2
"""One text may break a server. If so many keep failing while nothing is answered, the server is at fault."""
LAST_REQUESTS_OF_AN_OUTAGE = 3


class Sender:
    def __init__(self, provider: Provider, ledger: Ledger) -> None:
        self._provider, self._ledger, self._halt = provider, ledger, ledger.halt
        self._quiet_until = 0.0
        self._answered = 0
        self._worked_at = 0.0
        """When the newest attempt that got an answer was sent."""
        self._doubtful: list[tuple[Job, Failure]] = []
        """Requests that used up their attempts while no other was answered. They stay open in an outage."""

    async def attempt(self, jobs: list[Job]) -> tuple[list[Result], Failure | None] | None:
        """Reserve, send and judge. None if the run halts first, as it does when the budget is used up."""
        ledger, budget = self._ledger, self._ledger.budget
        prompts = [job.prompt for job in jobs]
        greatest = sum(map(budget.greatest, prompts))
        if budget.would_wait(greatest):
            await ledger.save()
        if not await budget.reserve(greatest):
            ledger.stop_at_budget(greatest)
            return None
        try:
            if self._halt:
                return None
            await ledger.save(sending=[job.request for job in jobs])
            return await self._ask(prompts)
        finally:
            budget.release(greatest)

    async def _ask(self, prompts: list[str]) -> tuple[list[Result], Failure | None]:
        judge, sent_at = self._ledger.judge, time.monotonic()
        try:
            replies = await self._halt.unless_hurried(self._provider.ask(prompts))
        except Failure as failure:
            return [judge(failure, prompt) for prompt in prompts], waited_too_long(failure)
        results = [judge(reply, prompt) for reply, prompt in zip(replies, prompts, strict=True)]
        if results[0].outcome is None:
            said = f"The reply is not in the API's format: {one_line(replies[0], 200)}"
            return results, Failure("passing", said, results[0].raw)
        self._answered += 1
        self._worked_at = max(self._worked_at, sent_at)
        self._fail_doubtful()
        return results, None

    async def send(self, queue: deque[Job], connections: int, until_rating: bool = False) -> None:
        """Work through the queue. Each connection's last reply is on disk before it sends again."""
        async with asyncio.TaskGroup() as pool:
            for _ in range(connections):
                pool.create_task(self._work(queue, until_rating))
        if not self._halt:
            if len(self._doubtful) >= LAST_REQUESTS_OF_AN_OUTAGE:
                self._stop_for_outage("Retry the failed requests when it is back.")
            self._fail_doubtful()
            await self._ledger.save()

    async def _work(self, queue: deque[Job], until_rating: bool) -> None:
        while queue and not self._halt:
            width = 1 if until_rating else min(self._provider.width, len(queue))
            await self._settle([queue.popleft() for _ in range(width)])
            if queue and len({job.text for job, _ in self._doubtful}) >= TEXTS_OF_AN_OUTAGE:
                self._stop_for_outage("Resume when it is back.")
            if until_rating and self._ledger.has_rating:
                break
        await self._ledger.save()

    async def _settle(self, jobs: list[Job]) -> None:
        """Attempt until there is an outcome, or the run halts and leaves the request open."""
        ledger, failures, strikes = self._ledger, 0, 0
        answered, failing_since = self._answered, None
        while not self._halt:
            if (wait := self._quiet_until - time.monotonic()) > 0:
                await ledger.save()
                await self._halt.rest(wait)
                continue
            if (attempted := await self.attempt(jobs)) is None:
                return
            results, failure = attempted
            for job, result in zip(jobs, results, strict=True):
                ledger.enter(job.request, result)
            if failure is None or results[0].outcome:
                return
            failures += 1
            failing_since = failing_since or time.monotonic()
            # Being turned away while others get through is waiting one's turn, not failing.
            strikes += failure.fault != "throttled" or answered == self._answered
            answered = self._answered
            if failure.fault == "fatal" or strikes == ATTEMPTS:
                self._give_up(jobs, failure, failing_since)
                return
            self._quiet_until = max(self._quiet_until, time.monotonic() + failure.wait)
            await ledger.save()
            await self._halt.rest(backoff(failures))

    def _give_up(self, jobs: list[Job], failure: Failure, failing_since: float) -> None:
        if failure.fault != "passing":
            self._halt.stop("stopped", str(failure))
        elif self._worked_at > failing_since:
            for job in jobs:
                self._ledger.enter(job.request, Result(failure.raw, "error"))
        else:
            self._doubtful += [(job, failure) for job in jobs]

    def _fail_doubtful(self) -> None:
        while self._doubtful:
            job, failure = self._doubtful.pop()
            self._ledger.enter(job.request, Result(failure.raw, "error"))

    def _stop_for_outage(self, advice: str) -> None:
        failed = f"{counted(len(self._doubtful), 'request')} failed {ATTEMPTS} times"
        last = str(self._doubtful[-1][1]).rstrip(".")
        self._halt.stop("stopped", f"The server has stopped answering: {failed}. {last}. {advice}")
