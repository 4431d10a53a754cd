"""A list of any length that draws only the lines in view."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from widgets.text import safe

Draw = Callable[[int, int], Text]
"""Draws one row, given its index and the width."""


@dataclass
class RowMessage(Message):
    rows: "Rows"
    index: int

    @property
    def control(self) -> "Rows":
        return self.rows


class Rows(ScrollView, can_focus=True):
    """Rows with a cursor, under an optional fixed header."""

    BINDINGS = [
        Binding("down,j", "move(1)", "next row", show=False, id="rows.next"),
        Binding("up,k", "move(-1)", "previous row", show=False, id="rows.previous"),
        Binding("pagedown", "page(1)", "a screenful down", show=False, id="rows.next_page"),
        Binding("pageup", "page(-1)", "a screenful up", show=False, id="rows.previous_page"),
        Binding("home", "edge(0)", "first row", show=False, id="rows.first"),
        Binding("end", "edge(1)", "last row", show=False, id="rows.last"),
        Binding("enter", "select", "open the row", show=False, id="rows.select"),
    ]
    COMPONENT_CLASSES = {"rows--cursor"}
    DEFAULT_CSS = """
    Rows { overflow-x: hidden; scrollbar-size-vertical: 1; background: transparent; }
    Rows > .rows--cursor { background: $primary 15%; }
    Rows:focus > .rows--cursor { background: $primary 40%; text-style: bold; }
    Rows:ansi > .rows--cursor, Rows:ansi:focus > .rows--cursor { background: transparent; }
    Rows:ansi:focus > .rows--cursor { text-style: reverse; }
    """

    class Highlighted(RowMessage):
        """The user moved the cursor."""

    class Selected(RowMessage):
        """The user pressed Enter on a row, or clicked it twice."""

    def __init__(self, empty: str = "", *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.empty = empty
        self.count = 0
        self.cursor = 0
        self._line: Draw = lambda _index, _width: Text()
        self._header: Callable[[int], Text] | None = None

    def show(
        self, count: int, line: Draw, header: Callable[[int], Text] | None = None, cursor: int | None = None
    ) -> None:
        """Replace the rows. The cursor keeps its index unless `cursor` is given."""
        self.count, self._line, self._header = count, line, header
        self.virtual_size = Size(0, count + self._top)
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, count - 1))
        self.call_after_refresh(self._reveal)
        self.refresh()

    @property
    def _top(self) -> int:
        return int(self._header is not None and self.count > 0)

    @property
    def _page(self) -> int:
        return max(self.scrollable_content_region.height - self._top, 1)

    def _reveal(self) -> None:
        top = min(max(self.scroll_offset.y, self.cursor - self._page + 1), self.cursor)
        self.scroll_to(y=top, animate=False, immediate=True)

    def go_to(self, index: int) -> None:
        index = max(0, min(index, self.count - 1))
        if index != self.cursor:
            self.cursor = index
            self._reveal()
            self.refresh()
            self.post_message(self.Highlighted(self, index))

    def action_move(self, step: int) -> None:
        self.go_to(self.cursor + step)

    def action_page(self, step: int) -> None:
        self.go_to(self.cursor + step * self._page)

    def action_edge(self, end: int) -> None:
        self.go_to(end * self.count)

    def action_select(self) -> None:
        if self.count:
            self.post_message(self.Selected(self, self.cursor))

    def on_resize(self) -> None:
        self._reveal()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and self._top <= offset.y < self.count + self._top - self.scroll_offset.y:
            self.go_to(offset.y + self.scroll_offset.y - self._top)
            if event.chain == 2:
                self.action_select()

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        index = y + self.scroll_offset.y - self._top
        style, text = self.rich_style, Text()
        if not self.count:
            lines = safe(self.empty).wrap(self.app.console, max(width - 1, 1))
            text = Text(" ") + lines[y] if y < len(lines) else text
        elif self._header and y == 0:
            style, text = style + Style(dim=True), Text(" ") + self._header(width - 1)
        elif index < self.count:
            # The marker shows the cursor where there is no colour.
            text = Text("▸" if index == self.cursor else " ") + self._line(index, width - 1)
            if index == self.cursor:
                style = self.get_component_rich_style("rows--cursor")
        return Strip(text.render(self.app.console)).apply_style(style).adjust_cell_length(width, style)
