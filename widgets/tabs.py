"""A line of page names, one of which is current."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.events import Click
from textual.message import Message
from textual.widgets import Static

from widgets.text import safe


class PageTabs(Static):
    DEFAULT_CSS = "PageTabs { height: auto; padding: 0 1; }"

    @dataclass
    class Turned(Message):
        """The user clicked a name that is `step` places after the current one."""

        step: int

    def show(self, names: Sequence[str], current: int) -> None:
        tabs = [safe(name, "bold reverse" if at == current else "") for at, name in enumerate(names)]
        for at, tab in enumerate(tabs):
            tab.stylize(Style(meta={"step": at - current}))
        self.update(Text(" ").join(tabs))

    def on_click(self, event: Click) -> None:
        if step := event.style.meta.get("step"):
            self.post_message(self.Turned(step))
