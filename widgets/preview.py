"""A section of a report, as a terminal can show it."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text as Styled

from widgets.interval import interval_bar
from widgets.text import cell, safe
from workbench.display import ABSENT
from workbench.report.document import Block, Figure, Table, Text

STYLES = {"heading": "bold underline", "subheading": "bold", "note": "dim", "quote": "italic"}
PLOT, LABEL = 25, 24


def previewed(blocks: Sequence[Block], width: int) -> Iterator[RenderableType]:
    for place, block in enumerate(blocks):
        follows = place and blocks[place - 1].kind
        if (
            follows
            and follows != "subheading"
            and block.kind != "note"
            and (follows, block.kind) != ("item",) * 2
        ):
            yield ""
        if isinstance(block, Text):
            text = safe(("• " if block.kind == "item" else "") + block.text, STYLES.get(block.kind, ""))
            yield Padding(text, (0, 2 * (block.kind == "quote")))
            continue
        yield safe(block.title, "bold")
        if block.caption:
            yield safe(block.caption, "dim")
        yield from _figure(block, width) if isinstance(block, Figure) else _table(block, width)


def _figure(figure: Figure, width: int) -> Iterator[Styled]:
    limit = max(abs(end or 0) for mark in figure.marks for end in (mark.value, mark.low, mark.high)) or 1
    for place, mark in enumerate(figure.marks):
        if not place or mark.group != figure.marks[place - 1].group:
            yield cell(mark.group, width, "italic dim")
        bar = interval_bar(mark.value, mark.low, mark.high, limit, PLOT)
        yield Styled.assemble(
            " ", cell(mark.label, LABEL), f" {bar} {mark.figure}", style="bold" if mark.found else ""
        )


def _table(table: Table, width: int) -> Iterator[RenderableType]:
    """Figures stand in columns. Where those do not fit, each row is written out as a paragraph."""
    lines = [table.columns, *(row.cells for row in table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    fits = table.header and sum(widths) + len(widths) <= width

    def aligned(cells: Sequence[str], style: str) -> Styled:
        sized = enumerate(zip(cells, widths, strict=True))
        return Styled(" ").join(cell(text, size, style, at not in table.words) for at, (text, size) in sized)

    if fits:
        yield aligned(table.columns, "underline")
    for group, rows in table.groups():
        if group:
            yield safe(group, "italic dim")
        for row in rows:
            if fits:
                yield aligned(row.cells, "bold" if row.found else "")
                continue
            text = safe(f"{row.cells[0]}:", "bold" if row.found else "")
            for name, value in zip(table.columns[1:], row.cells[1:], strict=True):
                if value not in ("", ABSENT):
                    text.append(safe(f" {name}" if len(table.columns) > 2 else "", "dim")).append(
                        safe(f" {value}")
                    )
            yield Padding(text, (0, 0, 0, 1))
