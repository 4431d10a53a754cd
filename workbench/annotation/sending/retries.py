"""When, and how often, a failed call to a provider is made again."""

import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

import tenacity

from workbench.annotation.providers import Failure
from workbench.annotation.sending.halt import Halt
from workbench.text.display import duration

ATTEMPTS = 6
FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 16
LONGEST_RETRY_AFTER = 900
PASSING = ("passing", "throttled", "unreachable")

Value = TypeVar("Value")


def backoff(failures: int) -> float:
    return min(FIRST_BACKOFF * 2.0 ** min(failures - 1, 10), LONGEST_BACKOFF) * random.uniform(0.75, 1.25)


def waited_too_long(failure: Failure) -> Failure:
    if failure.wait > LONGEST_RETRY_AFTER:
        return Failure(
            "fatal", f"{failure} It asks for a wait of {duration(failure.wait)}; resume after that."
        )
    return failure


async def patiently(call: Callable[[], Awaitable[Value]], halt: Halt, attempts: int = ATTEMPTS) -> Value:
    """Make a call that is safe to repeat until it succeeds or the run halts. Raises the last failure."""

    def may_pass(error: BaseException) -> bool:
        return not halt.pressing and isinstance(error, Failure) and waited_too_long(error).fault in PASSING

    def pause(state: tenacity.RetryCallState) -> float:
        failure = state.outcome and state.outcome.exception()
        assert isinstance(failure, Failure)
        return max(failure.wait, backoff(state.attempt_number))

    retrying = tenacity.AsyncRetrying(
        halt.rest,
        tenacity.stop_after_attempt(attempts),
        pause,
        tenacity.retry_if_exception(may_pass),
        reraise=True,
    )
    return await retrying(call)
