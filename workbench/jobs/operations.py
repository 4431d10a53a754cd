"""An operation is a slow method of a session's part. The app, a command and Python all use this one handle.

Python calls it. A command drives its `steps` to show progress. The app hands either to a `Child`.
"""

from collections.abc import Callable, Generator
from functools import cached_property, update_wrapper, wraps
from types import MethodType
from typing import Concatenate, Generic, ParamSpec, TypeVar

from workbench.jobs.progress import Outcome, Step, finish

Part = TypeVar("Part")
Arguments = ParamSpec("Arguments")


class SessionPart:
    """Sent to a child process, it becomes the same part of the session that is open there."""

    find_again: Callable[[], object]

    def __reduce__(self) -> tuple[object, ...]:
        return self.find_again, ()


class Operation(Generic[Arguments, Step, Outcome]):
    def __init__(self, steps: Callable[Arguments, Generator[Step, None, Outcome]]) -> None:
        self.steps = steps
        update_wrapper(self, steps)

    def __call__(self, *arguments: Arguments.args, **options: Arguments.kwargs) -> Outcome:
        return finish(self.steps(*arguments, **options))

    def __reduce__(self) -> str | tuple[object, ...]:
        """As a bound method is pickled: by its part and its name."""
        return self.steps.__reduce__()


def operation(
    method: Callable[Concatenate[Part, Arguments], Generator[Step, None, Outcome]],
) -> "cached_property[Operation[Arguments, Step, Outcome]]":
    """Make an `Operation` of a method that yields its progress and returns its result."""

    @wraps(method)
    def bound(part: Part) -> Operation[Arguments, Step, Outcome]:
        return Operation(MethodType(method, part))

    return cached_property(bound)
