"""A table of findings with a forest plot, which sheds its detail columns as it narrows."""

from rich.cells import cell_len
from rich.text import Text

from widgets.interval import axis, interval_bar
from widgets.rows import HeadedRows
from widgets.text import cell
from workbench.analysis.tables.layout import Line, Table

LABEL = 20
PLOT, WIDEST_PLOT = 13, 41


def _gap(width: int) -> int:
    return 2 if width >= 140 else 1


class FindingsTable(HeadedRows[Line]):
    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._widths: dict[str, int] = {}
        self._label = LABEL
        self._limit = 0.0

    def set(self, table: Table, keep_cursor: bool) -> None:
        before = self.line.label if self.line and keep_cursor else None
        entries: list[Line | str] = []
        self._widths, section = {}, None
        for line in table.lines:
            entries += [line] if line.section == section else [line.section, line]
            section = line.section
            for name, text in line.cells.items():
                self._widths[name] = max(self._widths.get(name, len(name.rstrip("+"))), cell_len(text))
        self._label = max((cell_len(line.label) + 1 for line in table.lines), default=LABEL)
        # The intervals set the axis, so that the wild estimate of a tiny group does not.
        bars = [line.bar for line in table.lines if line.bar]
        ends = [abs(end) for bar in bars for end in bar[1:] if end] or [abs(bar[0]) or 1 for bar in bars]
        self._limit = max(ends, default=0)
        self.empty = " ".join([table.empty, *table.notes]).strip()
        same = [at for at, entry in enumerate(entries) if isinstance(entry, Line) and entry.label == before]
        cursor = min(same, key=lambda at: abs(at - self.cursor), default=1)
        self.show_entries(entries, self._heading, cursor)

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
        names = {name: name.rstrip("+") for name in self._widths}
        return self._row(width, "", names, axis(self._limit, plot) if plot > 0 else "")

    def draw(self, entry: Line, width: int) -> Text:
        size = self._layout(width)[2]
        plot = interval_bar(*entry.bar, self._limit, size) if entry.bar and size > 0 else " " * size
        colour = self.app.current_theme.warning if not self.app.current_theme.ansi else ""
        return self._row(width, entry.label, entry.cells, plot, f"bold {colour}" if entry.found else "")
