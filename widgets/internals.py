"""All that relies on private parts of Textual. tests/test_private_calls.py fails if one changes."""

import codecs
import traceback
from contextlib import suppress
from typing import TypeVar

from rich.console import RenderableType
from textual.app import App
from textual.drivers import linux_driver
from textual.events import Click
from textual.keys import _character_to_key
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input, OptionList
from textual.worker import WorkerFailed

from widgets.text import safe
from workbench.errors import SHOWN
from workbench.files import log_file

Answer = TypeVar("Answer")

ANSWERS = (OptionList.OptionSelected, Input.Submitted, Click)
CRASHED = 1
TIMERS = ("_tick", "_flush_next_callbacks")
"""Where Textual catches a timer's error. Unlike a handler's, it leaves the widget working."""
LEGACY_MOUSE = b"\x1b[M"
LEGACY_MOUSE_BYTES = 3

key_name = _character_to_key
"""Textual's name for the key that types a character, such as `comma`."""


class TerminalDecoder(codecs.IncrementalDecoder):
    """UTF-8 from a terminal, which may also send bytes that are not.

    A legacy mouse report, as after a tmux reattach, ends in three raw bytes: the button, column and row.
    Textual ignores such reports if it can decode them, so the three become blanks.
    """

    def __init__(self) -> None:
        super().__init__()
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._last, self._raw_to_come = b"", 0

    def decode(self, input: bytes, final: bool = False) -> str:  # type: ignore[override]
        cleaned = bytearray(input)
        for place in range(len(cleaned)):
            if self._raw_to_come:
                cleaned[place] = ord(" ")
                self._raw_to_come -= 1
            self._last = (self._last + cleaned[place : place + 1])[-len(LEGACY_MOUSE) :]
            if self._last == LEGACY_MOUSE:
                self._raw_to_come = LEGACY_MOUSE_BYTES
        return self._utf8.decode(cleaned, final)


def survive_any_input() -> None:
    """Textual decodes the terminal's input strictly, and has no setting for that."""
    linux_driver.getincrementaldecoder = lambda _: TerminalDecoder  # type: ignore[attr-defined, assignment]


class GuardedScreen(Screen[Answer]):
    """A screen on which a handler's `UserError` becomes a notice, and which is answered only once.

    Textual ends the app on any error in a handler, and has no public hook that comes before that.
    """

    async def _dispatch_message(self, message: Message) -> None:
        if isinstance(message, ANSWERS) and self not in self.app.screen_stack:
            return  # The second half of a double click would close the screen underneath.
        try:
            await super()._dispatch_message(message)
        except SHOWN as error:
            if not self.is_mounted:  # There is no screen to go on with.
                raise
            self.notify(str(error), severity="error")


def _report_crash(error: BaseException) -> str:
    """Log a crash without local variables, and return what to tell the user."""
    message = f"bias-workbench stopped on an unexpected {type(error).__name__}. Your work is saved."
    if isinstance(error, SHOWN):
        message = str(error)
    with suppress(OSError), log_file("app").open("a", encoding="utf-8") as log:
        traceback.print_exception(error, file=log)
        message += f" Details are in {log.name}."
    return message


class GuardedApp(App[None]):
    """An app in which the `UserError` of a worker or a timer becomes a notice.

    Textual's own account of a crash prints local variables, which may hold an API key.
    """

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        caught_in = error.__traceback__ and error.__traceback__.tb_frame.f_code.co_name
        if isinstance(cause, SHOWN) and (cause is not error or caught_in in TIMERS):
            self.notify(str(cause), severity="error")
            return
        self._exception = self._exception or error
        self._exception_event.set()
        self.panic(safe(_report_crash(cause)))

    def panic(self, *renderables: RenderableType) -> None:
        """When the thread that reads the terminal fails, Textual comes here without setting a status."""
        self._return_code = CRASHED
        super().panic(*renderables)
