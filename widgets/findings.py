"""A table of findings with a forest plot, which sheds its detail columns as it narrows."""

from rich.cells import cell_len
from rich.text import Text

from widgets.interval import interval_bar
from widgets.rows import Rows
from widgets.text import cell
from workbench.analysis.tables.layout import Line, Table
from workbench.display import signed

LABEL = 20
PLOT, WIDEST_PLOT = 13, 41


def _gap(width: int) -> int:
    return 2 if width >= 140 else 1


class FindingsTable(Rows):
    """The cursor steps over the headings of sections."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._entries: list[Line | str] = []
        self._widths: dict[str, int] = {}
        self._label = LABEL
        self._limit = 0.0

    @property
    def line(self) -> Line | None:
        entry = self._entries[self.cursor] if self._entries else None
        return entry if isinstance(entry, Line) else None

    def set(self, table: Table, keep_cursor: bool) -> None:
        before = self.line.label if self.line and keep_cursor else None
        self._entries, self._widths, section = [], {}, None
        for line in table.lines:
            self._entries += [line] if line.section == section else [line.section, line]
            section = line.section
            for name, text in line.cells.items():
                self._widths[name] = max(self._widths.get(name, len(name.rstrip("+"))), cell_len(text))
        self._label = max((cell_len(line.label) + 1 for line in table.lines), default=LABEL)
        # The intervals set the axis, so that the wild estimate of a tiny group does not.
        bars = [line.bar for line in table.lines if line.bar]
        ends = [abs(end) for bar in bars for end in bar[1:] if end] or [abs(bar[0]) or 1 for bar in bars]
        self._limit = max(ends, default=0)
        self.empty = " ".join([table.empty, *table.notes]).strip()
        same = [
            at for at, entry in enumerate(self._entries) if isinstance(entry, Line) and entry.label == before
        ]
        cursor = min(same, key=lambda at: abs(at - self.cursor), default=1)
        self.show(len(self._entries), self._draw, self._heading, cursor)

    def go_to(self, index: int) -> None:
        if 0 < index < self.count and isinstance(self._entries[index], str):
            index += 1 if index > self.cursor else -1
        super().go_to(max(index, 1))

    def _reveal(self) -> None:
        super()._reveal()
        if self.cursor == self.scroll_offset.y > 0 and isinstance(self._entries[self.cursor - 1], str):
            self.scroll_to(y=self.cursor - 1, animate=False, immediate=True)

    def _row(self, width: int, label: str, cells: dict[str, str], plot: str, style: str = "") -> Text:
        columns, label_width, plot_width = self._layout(width)
        text = Text(" ") + cell(label, label_width - 1, style)
        if plot_width:
            text.append(" ").append(plot, style)
        for name in columns:
            figure = cell(cells.get(name, ""), self._widths[name], style, right=name != "verdict")
            text.append(" " * _gap(width)).append(figure)
        return text

    def _layout(self, width: int) -> tuple[list[str], int, int]:
        """The columns that fit, and the widths of the label and the plot."""
        plot = PLOT + 1 if self._limit else 0
        columns = list(self._widths)
        if (
            sum(self._widths.values()) + len(columns) * _gap(width) + plot + min(self._label, LABEL + 8)
            > width
        ):
            columns = [name for name in columns if not name.endswith("+")]
        free = width - sum(self._widths[name] + _gap(width) for name in columns)
        label = max(min(self._label + 1, free - plot), 8)
        return columns, label, plot and (min(free - label - 1, WIDEST_PLOT) - 1) | 1

    def _heading(self, width: int) -> Text:
        plot = self._layout(width)[2]
        left, right = signed(-self._limit), signed(self._limit)
        axis = f"{left:<{plot // 2}}0{right:>{plot // 2}}" if plot > 0 else ""
        return self._row(width, "", {name: name.rstrip("+") for name in self._widths}, axis)

    def _draw(self, index: int, width: int) -> Text:
        entry = self._entries[index]
        if isinstance(entry, str):
            return cell(entry, width, "italic dim")
        size = self._layout(width)[2]
        plot = interval_bar(*entry.bar, self._limit, size) if entry.bar and size > 0 else " " * size
        colour = self.app.current_theme.warning if not self.app.current_theme.ansi else ""
        return self._row(width, entry.label, entry.cells, plot, f"bold {colour}" if entry.found else "")
