"""Why a run sends no more, and the waits that this cuts short."""

import asyncio
from collections.abc import Awaitable
from typing import Literal, TypeVar, get_args

from sessions.runs import Need
from workbench.annotation.providers import Failure

GRACE_SECONDS = 2
HaltState = Literal["", "paused", "stopped", "cancelled", "replaced"]
"""A later one overrules an earlier one. A `replaced` runner has lost its lease."""

Value = TypeVar("Value")


class Halt:
    """It is true once the run should send nothing more."""

    def __init__(self) -> None:
        self.state: HaltState = ""
        self.reason = ""
        self.needs: Need = ""
        self._woken = asyncio.Event()
        self._hurried = False
        self._deadlines: set[asyncio.Timeout] = set()

    def __bool__(self) -> bool:
        return bool(self.state)

    def stop(self, state: HaltState, reason: str = "", needs: Need = "") -> None:
        rank = get_args(HaltState).index
        if rank(state) > rank(self.state):
            self.overrule(state, reason, needs)
        self._woken.set()

    def overrule(self, state: HaltState, reason: str, needs: Need = "") -> None:
        self.state, self.reason, self.needs = state, reason, needs

    @property
    def pressing(self) -> bool:
        """Whether the run has been told to stop since it last chose to `linger`."""
        return self._woken.is_set()

    def hurry(self) -> None:
        """Give the calls in flight a moment to end, and then abandon them."""
        self._hurried = True
        for deadline in self._deadlines:
            if deadline.when() is None:
                deadline.reschedule(asyncio.get_running_loop().time() + GRACE_SECONDS)

    def linger(self) -> None:
        """Allow the calls and waits that wind a halted run up."""
        self._hurried = False
        self._woken.clear()

    async def rest(self, seconds: float) -> None:
        """Wait, unless the run halts."""
        await asyncio.wait([waiting := asyncio.create_task(self._woken.wait())], timeout=seconds)
        waiting.cancel()

    async def unless_hurried(self, call: Awaitable[Value]) -> Value:
        try:
            async with asyncio.timeout(GRACE_SECONDS if self._hurried else None) as deadline:
                self._deadlines.add(deadline)
                return await call
        except TimeoutError:
            raise Failure("passing", "It was stopped before an answer came.", maybe_billed=True) from None
        finally:
            self._deadlines.discard(deadline)
