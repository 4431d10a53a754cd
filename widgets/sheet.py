"""Sheets on pages: sentences, then lines with bars, then the chosen line in full."""

from collections.abc import Mapping

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from widgets.interval import axis, filled_bar
from widgets.rows import HeadedRows
from widgets.tabs import PageTabs
from widgets.text import cell, safe
from workbench.association.sheets import Line, Sheet
from workbench.display import one_line

COLOURS = ("#4fa3e0", "#e0913f", "#4fb38a", "#c77fd0", "#c9b93c", "#e0706a")
SCALES = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0)
NARROWEST_PLOT, WIDEST_PLOT = 13, 61
WIDEST_TEXT = 40


class Lines(HeadedRows[Line]):
    """The lines of a sheet, each with its figure and bar."""

    def set(self, sheet: Sheet, cursor: int) -> None:
        lines = [line for line in sheet.lines if isinstance(line, Line)]
        self._label = max((cell_len(one_line(line.label)) for line in lines), default=0)
        self._figure = max((len(line.figure) for line in lines), default=0)
        self._text = min(max((cell_len(line.text) for line in lines if line.bar), default=0), WIDEST_TEXT)
        reach = [abs(end) for line in lines for end in line.bar or () if end is not None]
        self._limit = next((s for s in SCALES if s >= max(reach)), SCALES[-1]) if reach else 0
        labels = list(dict.fromkeys(line.label for line in lines if line.bar))
        self._colours = dict(zip(labels, COLOURS * len(labels), strict=False)) if len(labels) <= 12 else {}
        self.show_entries(sheet.lines, self._axis if reach else None, cursor)

    def _widths(self, width: int) -> tuple[int, int]:
        """Of the label and the plot."""
        free = width - self._figure - self._text - 5
        label = min(self._label, max(free - NARROWEST_PLOT, 20) if self._limit else width // 3)
        return label, (max(min(free - label, WIDEST_PLOT), NARROWEST_PLOT) - 1) | 1

    def _axis(self, width: int) -> Text:
        label, plot = self._widths(width)
        return Text(" " * (label + self._figure + 4) + axis(self._limit, plot))

    def draw(self, entry: Line, width: int) -> Text:
        label, plot = self._widths(width)
        name = one_line(entry.label)
        if len(name) > label:  # The names of slices and exports differ at the end.
            name = "…" + name[1 - label :]
        text = Text.assemble(" ", cell(name, label), "  ", style="bold" if entry.found else "")
        if entry.figure:
            text.append(cell(entry.figure, self._figure + 1))
        if entry.bar:
            text.append(filled_bar(entry.bar, self._limit, plot) + " ", self._colours.get(entry.label, ""))
        return text.append(
            cell(entry.text, width - text.cell_len, "" if entry.figure or not self._limit else "dim")
        )


class Pages(Vertical):
    HELP = "The sentences sum the page up. Choose a line to read it in full below. Tab reaches both texts."
    BINDINGS = [
        Binding(
            "right", "turn(1)", "page", key_display="←→", tooltip="next page", priority=True, id="pages.next"
        ),
        Binding("left", "turn(-1)", "previous page", show=False, priority=True, id="pages.previous"),
    ]
    DEFAULT_CSS = """
    Pages > VerticalScroll { padding: 0 1; scrollbar-size-vertical: 1; }
    Pages > #summary { height: auto; max-height: 36%; }
    Pages > #summary:focus, Pages > #chosen:focus { background: $primary 15%; }
    Pages > Lines { height: 1fr; border-top: solid $foreground 30%; }
    Pages > #chosen { height: 22%; min-height: 4; max-height: 7; border-top: solid $foreground 30%; }
    """

    def __init__(self, *, classes: str | None = None) -> None:
        super().__init__(classes=classes)
        self.lines, self.page = Lines(), ""
        self._tabs, self._summary, self._detail = PageTabs(), Static(), Static()
        self._sheets: Mapping[str, Sheet] = {}

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield VerticalScroll(self._summary, id="summary")
        yield self.lines
        yield VerticalScroll(self._detail, id="chosen")

    @property
    def subject(self) -> object:
        return self.lines.line and self.lines.line.subject

    def show(self, sheets: Mapping[str, Sheet], page: str | None = None) -> None:
        """The page and the cursor stay where they are, unless another `page` is named."""
        wanted = page or self.page
        before, self.page = self.page, wanted if wanted in sheets else next(iter(sheets))
        self._sheets, sheet = sheets, sheets[self.page]
        self._tabs.display = len(sheets) > 1
        self._tabs.show([f" {name} " for name in sheets], list(sheets).index(self.page))
        self._summary.update(safe("\n".join(sheet.summary)))
        self.lines.set(sheet, self.lines.cursor if before == self.page else 0)
        self.on_rows_highlighted()

    def say(self, *sentences: str) -> None:
        """Show sentences in place of this page."""
        self.show({**self._sheets, self.page: Sheet(sentences)} if self.page else {"": Sheet(sentences)})

    def on_rows_highlighted(self) -> None:
        self._detail.update(safe(self.lines.line.detail if self.lines.line else ""))

    def on_page_tabs_turned(self, event: PageTabs.Turned) -> None:
        self.action_turn(event.step)

    def action_turn(self, step: int) -> None:
        if names := list(self._sheets):
            self.show(self._sheets, names[(names.index(self.page) + step) % len(names)])
