"""A dialog of labelled one-line fields."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label, Static

from widgets.dialogs import Dialog
from widgets.text import safe
from workbench.errors import EXPLAINED
from workbench.text.display import one_line


class Field(NamedTuple):
    name: str
    value: str = ""
    placeholder: str = ""
    help: str = ""


class Form(Dialog[bool]):
    """Enter hands the values to `submit`. The form stays open if that raises an error or gives False."""

    BINDINGS = [
        Binding("down", "app.focus_next", "next field", show=False, priority=True),
        Binding("up", "app.focus_previous", "previous field", show=False, priority=True),
    ]
    DEFAULT_CSS = """
    Form Horizontal { height: 1; }
    Form Label { width: 14; }
    Form Horizontal:focus-within Label { text-style: bold reverse; }
    Form Input { width: 1fr; }
    Form #message { min-height: 2; margin-top: 1; }
    Form > #box > VerticalScroll { text-wrap: nowrap; }
    Form #aside { text-wrap: nowrap; text-overflow: ellipsis; }
    """
    KEYS = "↑↓ move · enter accept · {dialog.close} cancel"

    def __init__(
        self,
        heading: str,
        fields: Sequence[Field],
        submit: Callable[[dict[str, str]], Awaitable[bool]],
        aside: Text | None = None,
    ) -> None:
        super().__init__(heading)
        self._fields, self._submit, self._aside = {field.name: field for field in fields}, submit, aside
        self._busy = False

    def body(self) -> ComposeResult:
        for field in self._fields.values():
            with Horizontal():
                yield Label(field.name.capitalize())
                value = one_line(field.value, 10_000)
                yield Input(value, placeholder=field.placeholder, name=field.name, compact=True)
        yield Static(id="message", classes="hint")
        if self._aside:
            yield VerticalScroll(Static(self._aside, id="aside"))

    def on_resize(self) -> None:
        """The aside gets the lines that the box's border, the fields and the message leave."""
        for aside in self.query(VerticalScroll):
            aside.styles.max_height = max(int(0.92 * self.size.height) - len(self._fields) - 5, 2)

    def _say(self, text: str, style: str = "") -> None:
        self.query_one("#message", Static).update(safe(text, style))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if field := self._fields.get(event.widget.name or ""):
            self._say(field.help)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if not self._busy:
            self._busy = True
            self._accept({field.name or "": field.value.strip() for field in self.query(Input)})

    @work
    async def _accept(self, values: dict[str, str]) -> None:
        self._say("Working…")
        try:
            if await self._submit(values):
                self.dismiss(True)
            else:
                self._say("")
        except EXPLAINED as error:
            self._say(f"Error: {error}", "bold")
        finally:
            self._busy = False
