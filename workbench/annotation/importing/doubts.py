"""What an import asks where the data fit more than one reading."""

import shlex
from collections.abc import Callable, Iterable
from typing import NamedTuple

from workbench.errors import UserError
from workbench.text.display import shortened

MOST_NAMED = 8


class Choice(NamedTuple):
    """One answer: an argument of the import, its value, and when it is the right one."""

    argument: str
    value: str
    condition: str = ""


def as_keyword(choice: Choice) -> str:
    return f"{choice.argument}={choice.value!r}"


def as_option(choice: Choice) -> str:
    return f"--{choice.argument.replace('_', '-')} {shlex.quote(choice.value)}"


def as_field(choice: Choice) -> str:
    return f"“{choice.value}” as {choice.argument.replace('_', ' ').capitalize()}"


class Doubt(UserError):
    """A guess that the data do not settle. Each of `choices` would."""

    def __init__(self, finding: str, *choices: Choice) -> None:
        super().__init__(finding, *choices)
        self.finding, self.choices = finding, choices

    def worded(self, spelled: Callable[[Choice], str]) -> str:
        """The question, with its answers spelled for Python, the command line or a form."""
        answers = [f"{spelled(choice)} {choice.condition}".strip() for choice in self.choices[:MOST_NAMED]]
        if len(self.choices) > MOST_NAMED:
            answers.append(f"one of {len(self.choices) - MOST_NAMED:,} more")
        return f"{self.finding} Give {', or '.join(answers)}."

    def __str__(self) -> str:
        return self.worded(as_keyword)


def quoted(names: Iterable[str]) -> str:
    return ", ".join(repr(shortened(name, 40)) for name in list(names)[:MOST_NAMED])


def which_column(argument: str, role: str, names: Iterable[str]) -> Doubt:
    return Doubt(f"More than one column could hold the {role}.", *(Choice(argument, name) for name in names))
