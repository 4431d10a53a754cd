"""When, and how often, a failed call to a provider is made again."""

import random

from workbench.annotation.providers import Failure
from workbench.display import duration

ATTEMPTS = 6
FIRST_BACKOFF, LONGEST_BACKOFF = 0.5, 16
LONGEST_RETRY_AFTER = 900


def backoff(failures: int) -> float:
    return min(FIRST_BACKOFF * 2.0 ** min(failures - 1, 10), LONGEST_BACKOFF) * random.uniform(0.75, 1.25)


def waited_too_long(failure: Failure) -> Failure:
    if failure.wait > LONGEST_RETRY_AFTER:
        return Failure(
            "fatal", f"{failure} It asks for a wait of {duration(failure.wait)}; resume after that."
        )
    return failure
