"""Results laid out for reading. The app draws a sheet, and the command line prints the same one."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.display import Bar


@dataclass(frozen=True)
class Line:
    """`detail` explains the line in sentences, and `subject` is what a key pressed on it acts on."""

    label: str
    text: str = ""
    figure: str = ""
    bar: Bar | None = None
    detail: str = ""
    found: bool = False
    subject: object = None


@dataclass(frozen=True)
class Sheet:
    """Sentences above lines. A line that is only a string heads a group."""

    summary: Sequence[str] = ()
    lines: Sequence[Line | str] = ()
