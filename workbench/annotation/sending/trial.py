"""The first request of a run, which shows that the key, the model and the form of the answer all work."""

import re
from contextlib import suppress
from functools import partial

from sessions.runs import Cell, Result
from workbench.annotation.providers import Failure, Provider
from workbench.annotation.providers.remote import Remote
from workbench.annotation.runs.work import Work
from workbench.annotation.sending.ledger import Job, Ledger
from workbench.annotation.sending.retries import patiently
from workbench.annotation.sending.sender import Sender
from workbench.errors import UserError, unknown

TRIAL_ATTEMPTS = 3
ABOUT_THE_SCHEMA = re.compile(r"format|schema|output_config|structured|grammar|requested parameters", re.I)


class Trial:
    """`attempts` are all that were made, to be stored with the plan."""

    def __init__(self, provider: Provider, sender: Sender, ledger: Ledger, work: Work) -> None:
        self._provider, self._sender, self._ledger, self._work = provider, sender, ledger, work
        self.attempts: list[tuple[Cell, Result]] = []

    async def run(self) -> None:
        """Send the first request. If just that one is turned down, its text may be why: try the last.

        A run that has worked before goes on past requests that fail, as these may be all that is left.
        """
        work, halt, problem = self._work, self._ledger.halt, ""
        for cell in dict.fromkeys([work.waiting[0], work.waiting[-1]]):
            try:
                result = await self._in_either_form(cell)
                if result.outcome != "error":
                    return
                problem = self._said(result)
            except Failure as failure:
                problem = f"The trial request failed. {await self._explained(failure)}"
                if failure.fault not in ("error", "passing"):
                    raise UserError(problem) from None
            if work.earlier or halt:
                break
        if not work.earlier:
            raise UserError(f"{problem} {halt.reason}".strip())

    async def _in_either_form(self, cell: Cell) -> Result:
        """A run that is free to choose goes on without the schema, if that makes the request work."""
        ask = partial(patiently, partial(self._once, cell), self._ledger.halt, TRIAL_ATTEMPTS)
        remote = self._provider
        if not (isinstance(remote, Remote) and self._work.structured and self._work.may_fall_back):
            return await ask()
        try:
            return await ask()
        except Failure as failure:
            if not _may_reject_schema(failure):
                raise
        remote.hold_to(None)
        try:
            return await ask()
        except Failure:
            remote.hold_to(self._ledger.task.scale)
            raise

    async def _once(self, cell: Cell) -> Result:
        job = Job(0, cell.frame or ("", ""), self._work.texts[cell.text])
        if (attempted := await self._sender.attempt([job])) is None:
            raise Failure("error", "It was stopped before an answer came.")
        (result,), failure = attempted
        turned_down = failure is not None and failure.fault != "refusal"
        self.attempts.append((cell, result._replace(outcome=None) if turned_down else result))
        await self._ledger.save()
        if failure and turned_down:
            raise failure
        return result

    def _said(self, result: Result) -> str:
        if self._ledger.order.model.kind.is_local:
            return self._provider.read(result.raw).text or result.raw[:300]
        return f"The reply to the trial request cannot be used: {result.raw[:300]}"

    async def _explained(self, failure: Failure) -> str:
        """Where the model's name may be at fault, say which names the provider has."""
        name, halt = self._ledger.order.model.name, self._ledger.halt
        if failure.status in (400, 404, 422, 500) and isinstance(self._provider, Remote):
            with suppress(Failure):
                listed = await halt.unless_hurried(self._provider.models())
                offered = [model for model, _ in listed]
                if offered and name not in offered:
                    return f"{str(failure).rstrip('.')}. {unknown('listed model', name, offered)}"
        return str(failure)


def _may_reject_schema(failure: Failure) -> bool:
    """Servers word it in many ways, and some simply break, so any fault without another cause may be this."""
    unexplained = failure.fault == "error" or failure.status in (500, 501)
    return unexplained or (400 <= failure.status < 429 and bool(ABOUT_THE_SCHEMA.search(failure.body)))
