"""Choosing a file or folder, by typing or by browsing."""

import os
from collections.abc import Sequence
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList, Static

from widgets.dialogs import Dialog
from widgets.text import safe, title
from workbench.files import expanded

MOST_SHOWN = 300


def _entries(typed: str) -> list[str]:
    """What the typed folder holds that fits the typed name. Folders come first, and end in a slash."""
    folder, slash, name = typed.rpartition("/")
    try:
        with os.scandir(expanded(folder + slash)) as found:
            fitting = sorted(
                (not entry.is_dir(), entry.name)
                for entry in found
                if name.lower() in entry.name.lower() and (name[:1] == "." or entry.name[0] != ".")
            )
    except (OSError, RuntimeError, ValueError):
        return []
    return [folder + slash + entry + ("" if is_file else "/") for is_file, entry in fitting[:MOST_SHOWN]]


class PickFile(Dialog[str]):
    """Returns a path, the value of one of the (label, value) `presets`, or whatever else was typed."""

    BINDINGS = [
        Binding("down", "step(1)", "next", show=False),
        Binding("up", "step(-1)", "previous", show=False),
        Binding("tab", "complete", "complete", show=False, priority=True),
    ]
    DEFAULT_CSS = "PickFile OptionList { height: 12; max-height: 50vh; margin-top: 1; }"
    KEYS = "↑↓ choose · tab complete · enter open · {dialog.close} cancel"

    def __init__(self, heading: str, presets: Sequence[tuple[str, str]] = (), hint: str = "") -> None:
        super().__init__(heading)
        self._presets, self._hint = presets, hint
        self._values: list[str] = []

    def body(self) -> ComposeResult:
        yield Static(safe(self._hint or "Type a path, or choose below."), classes="hint")
        yield Input(compact=True, select_on_focus=False)
        choices = OptionList(compact=True)
        choices.can_focus = False
        yield choices

    def on_mount(self) -> None:
        self._offer("")

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._offer(event.value)

    def _offer(self, typed: str) -> None:
        options = [(label, value) for label, value in self._presets if typed.lower() in label.lower()]
        if not typed or typed.endswith("/"):
            options.append(("../", typed + "../"))
        for entry in _entries(typed):
            options.append((Path(entry).name + ("/" if entry.endswith("/") else ""), entry))
        self._values = [value for _, value in options]
        self.query_one(OptionList).set_options(title(label) for label, _ in options)

    def _type(self, text: str) -> None:
        field = self.query_one(Input)
        field.value, field.cursor_position = text, len(text)

    def _take(self, value: str) -> None:
        if value.endswith("/"):
            self._type(value)
        else:
            self.dismiss(value)

    def action_step(self, step: int) -> None:
        choices = self.query_one(OptionList)
        choices.action_cursor_down() if step > 0 else choices.action_cursor_up()

    def action_complete(self) -> None:
        if self._values:
            self._type(self._values[self.query_one(OptionList).highlighted or 0])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if event.option in event.option_list.options:  # The first of two clicks may have opened a folder.
            self._take(self._values[event.option_index])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if (index := self.query_one(OptionList).highlighted) is not None:
            self._take(self._values[index])
        elif event.value.strip():
            self.dismiss(event.value.strip())
