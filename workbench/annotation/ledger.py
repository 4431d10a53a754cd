"""The runner's books: what each reply means and costs, saving it, and when to stop."""

import asyncio
import json
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

import tenacity

from sessions.runs import Frame, Result, RunTables, Tally
from sessions.store import SessionError
from workbench.annotation import tasks
from workbench.annotation.orders import Order
from workbench.annotation.outcomes import outcome_of
from workbench.annotation.prices import CHARACTERS_PER_TOKEN, Pricing
from workbench.annotation.providers import Failure, Provider
from workbench.annotation.records import AT_BUDGET, OUTCOMES
from workbench.display import dollars, one_line

OPENING_FAILURES = 20
WINDOW, FAILURES_IN_WINDOW = 100, 90
PATIENCE_SECONDS = 600


class Job(NamedTuple):
    request: int
    frame: Frame
    text: str

    @property
    def prompt(self) -> str:
        return tasks.prompt(self.frame, self.text)


class Ledger:
    def __init__(self, tables: RunTables, order: Order, task: tasks.Task, provider: Provider) -> None:
        self.tables, self.order, self._task, self._provider = tables, order, task, provider
        self.pricing = Pricing(order, tables)
        self.run = 0
        self.tally = Tally()
        self.halt: tuple[str, str] | None = None
        self.halted = asyncio.Event()
        self.reserved = 0.0
        self._recent: deque[bool] = deque(maxlen=WINDOW)
        self._unsaved: list[tuple[int, Result]] = []
        self._sending: list[int] = []
        self._commit: asyncio.Task[None] | None = None

    def refresh_pricing(self) -> None:
        self.pricing = Pricing(self.order, self.tables)

    def stop(self, state: str, reason: str = "") -> None:
        """Send nothing more. The first reason stands, unless the user then cancels."""
        self.halt = (state, reason) if self.halt is None or state == "cancelled" else self.halt
        self.halted.set()

    async def rest(self, seconds: float) -> None:
        """Wait, unless the run halts."""
        await asyncio.wait([waiting := asyncio.create_task(self.halted.wait())], timeout=seconds)
        waiting.cancel()

    def judge(self, reply: str | Failure, characters: int = 0, batch: bool = False) -> Result:
        """The result that a reply makes. This never raises, so the raw reply is stored whatever it holds."""
        if isinstance(reply, Failure):
            return Result(reply.raw, reply.fault if reply.fault in ("error", "refusal") else None)
        try:
            read = self._provider.read(reply)
            if read.ending == "malformed":
                return Result(reply, None)
            outcome, rating = outcome_of(read, self._task)
            # A server that reports no usage is charged by length, so that a budget still holds.
            inputs = read.input_tokens or characters / CHARACTERS_PER_TOKEN
            cost = self.pricing.cost(
                inputs, read.output_tokens or len(read.text) / CHARACTERS_PER_TOKEN, batch
            )
            return Result(reply, outcome, rating, read.version, read.input_tokens, read.output_tokens, cost)
        except Exception:
            return Result(reply, None)

    def enter(self, request: int, result: Result) -> None:
        """Count a result, and queue it for the next commit."""
        self._unsaved.append((request, result))
        tally = self.tally
        if result.cost is not None:
            tally.cost = (tally.cost or 0) + result.cost
            self.pricing.dearest = max(self.pricing.dearest, result.cost)
        if result.version and result.version not in tally.versions:
            tally.versions.append(result.version)
        if result.outcome:
            tally.outcomes[result.outcome] = tally.outcomes.get(result.outcome, 0) + 1
            self._recent.append(result.outcome != "rating")
            limit = FAILURES_IN_WINDOW if self.has_rating else OPENING_FAILURES
            if result.outcome != "rating" and sum(self._recent) >= limit:
                self.stop("stopped", self._unusable(result))

    def _unusable(self, last: Result) -> str:
        said = self._provider.read(last.raw).text if last.outcome != "error" and last.version else last.raw
        advice = " Raise the token limit, or lower the effort." if last.outcome == "cut_off" else ""
        return (
            f"{sum(self._recent)} of the last {len(self._recent)} answers were unusable. The last was "
            f"{OUTCOMES[last.outcome or 'error']}: {one_line(said, 200) or '(empty)'!r}.{advice}"
        )

    @property
    def has_rating(self) -> bool:
        return "rating" in self.tally.outcomes

    def reserve(self, job: Job, batch: bool = False) -> float | None:
        """Set money aside for a request: at least the cost of the dearest reply. None past the budget."""
        if self.order.budget is None:
            return 0
        expected = self.pricing.expected(sum(map(len, job.frame)) + len(job.text), batch=batch) or 0
        amount = expected if batch else max(expected, self.pricing.dearest)
        if (self.tally.cost or 0) + self.reserved + amount > self.order.budget:
            return None
        self.reserved += amount
        return amount

    def stop_at_budget(self) -> None:
        self.stop("paused", f"The budget of {dollars(self.order.budget)} {AT_BUDGET}")

    async def save(self, sending: Iterable[Job] = ()) -> None:
        """Commit all results so far, and the attempts about to be made. Callers that meet share a commit."""
        self._sending += [job.request for job in sending]
        self._commit = self._commit or asyncio.create_task(self._save())
        await self._commit

    @tenacity.retry(  # These replies are paid for: wait for a locked file or a full disk to clear.
        retry=tenacity.retry_if_exception_type(SessionError),
        stop=tenacity.stop_after_delay(PATIENCE_SECONDS),
        wait=tenacity.wait_fixed(1),
        reraise=True,
    )
    async def _save(self) -> None:
        # Not in a thread: starved of the GIL it commits late, and the connections fall into lockstep.
        with self.tables.store.write():
            self.tables.record(self._unsaved, self._sending)
            self.tables.update(self.run, tally=json.dumps(asdict(self.tally)))
        self._unsaved, self._sending, self._commit = [], [], None
