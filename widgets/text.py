"""The one way from users' text to the screen. Markup is never built from it."""

from collections.abc import Iterable

from rich.text import Text
from textual.content import Content

from workbench.text.display import one_line, visible

MARKS = {
    "x": "bold #000000 on #4fa3e0",
    "y": "bold #000000 on #e0913f",
    "a": "underline",
    "b": "underline",
    "skipped": "italic strike",
    "search": "bold underline",
}
"""The style of each kind of word in a row. They also differ from plain text without colour."""


def safe(text: str, style: str = "") -> Text:
    """Text shown as typed: `[/bold]` stays, and control characters become symbols."""
    return Text(visible(text), style)


def title(text: str) -> Content:
    """The same, for border titles and option prompts."""
    return Content(one_line(text))


def ticked(label: str, chosen: bool) -> str:
    return f"[{'x' if chosen else ' '}] {label}"


def cell(text: str, width: int, style: str = "", right: bool = False) -> Text:
    """Text on one line of exactly `width` cells."""
    line = Text(one_line(text), style)
    line.truncate(max(width, 0), overflow="ellipsis")
    line.align("right" if right else "left", width)
    return line


def highlighted(text: str, spans: Iterable[tuple[int, int, str]]) -> Text:
    """Text with (start, end, kind) spans in the styles of `MARKS`. Of two that overlap, the first wins."""
    shown, at = Text(), 0
    for start, end, kind in sorted(spans, key=lambda span: span[0]):
        if start >= at:
            shown.append(visible(text[at:start])).append(visible(text[start:end]), MARKS[kind])
            at = end
    return shown.append(visible(text[at:]))


def excerpt(text: str, spans: list[tuple[int, int, str]], at: int, before: int, length: int) -> Text:
    """Up to `length` characters of highlighted text, from at most `before` characters ahead of `at`."""
    start = max(at - before, 0)
    if start:
        start = text.find(" ", start, at) + 1 or start
    inside = [(a - start, b - start, kind) for a, b, kind in spans if start <= a and b <= start + length]
    return Text("…" if start else "") + highlighted(text[start : start + length], inside)
