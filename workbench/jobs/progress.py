"""Long work is a generator that yields its progress and returns its result.

Whoever drives it can show the progress, do something more urgent between steps, or stop.
"""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

from workbench.text.display import duration

Step = TypeVar("Step")
Mapped = TypeVar("Mapped")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Progress:
    doing: str
    done: int | None = None
    total: int | None = None
    seconds_left: float | None = None

    def __str__(self) -> str:
        text = self.doing
        if self.done is not None:
            text += f" {self.done / self.total:.0%}" if self.total else f" {self.done:,}"
        return text if self.seconds_left is None else f"{text}, {duration(self.seconds_left)} left"


Work = Generator[Progress, None, Outcome]


def relayed(
    work: Generator[Step, None, Outcome], change: Callable[[Step], Mapped]
) -> Generator[Mapped, None, Outcome]:
    """The same work, with each step passed through `change`."""
    with closing(work):
        while True:
            try:
                step = next(work)
            except StopIteration as end:
                outcome: Outcome = end.value
                return outcome
            yield change(step)


def reporting(work: Generator[int, None, Outcome], doing: str, total: int) -> Work[Outcome]:
    return relayed(work, lambda done: Progress(doing, done, total))


def only_progress(work: Generator[Step, None, Outcome]) -> Work[Outcome]:
    """The same work, without the results that it shows on its way."""
    return relayed(work, lambda step: step if isinstance(step, Progress) else Progress("measuring"))


def finish(work: Generator[Step, None, Outcome], watch: Callable[[Step], Any] | None = None) -> Outcome:
    """Run the work to its end."""
    steps = relayed(work, watch) if watch else work
    while True:
        try:
            next(steps)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome


def throttled(
    work: Generator[Step, None, Outcome], seconds: float = 0.25
) -> Generator[Step | None, None, Outcome]:
    """The same work, with None in place of progress that comes too soon after the last of its kind."""
    shown: dict[str, float] = {}

    def sift(step: Step) -> Step | None:
        if isinstance(step, Progress):
            if step.doing in shown and time.monotonic() - shown[step.doing] < seconds:
                return None
            shown[step.doing] = time.monotonic()
        return step

    return relayed(work, sift)
