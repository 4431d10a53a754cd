"""All that relies on private parts of Textual. Each has a test that fails if a release changes it."""

import codecs
from typing import TypeVar

from rich.console import RenderableType
from textual.app import App
from textual.drivers import linux_driver
from textual.message import Message
from textual.screen import Screen
from textual.worker import WorkerFailed

Answer = TypeVar("Answer")

CRASHED = 1
TIMERS = ("_tick", "_flush_next_callbacks")
"""Where Textual catches a timer's error. Unlike a handler's, it leaves the widget working."""
LEGACY_MOUSE = b"\x1b[M"
LEGACY_MOUSE_BYTES = 3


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
    """Textual ends the app on any error in a handler, and has no public hook that comes before that."""

    def ignores(self, message: Message) -> bool:
        raise NotImplementedError

    def survives(self, error: Exception) -> bool:
        """Deal with a handler's error, and say whether the app can go on."""
        raise NotImplementedError

    async def _dispatch_message(self, message: Message) -> None:
        if self.ignores(message):
            return
        try:
            await super()._dispatch_message(message)
        except Exception as error:
            if not self.survives(error):
                raise


class GuardedApp(App[None]):
    """Textual's own account of a crash prints local variables, which may hold an API key."""

    def survives(self, error: BaseException) -> bool:
        """Deal with the error of a worker or a timer, and say whether the app can go on."""
        raise NotImplementedError

    def last_words(self, error: BaseException) -> RenderableType:
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        cause = error.error if isinstance(error, WorkerFailed) else error
        caught_in = error.__traceback__ and error.__traceback__.tb_frame.f_code.co_name
        if (cause is not error or caught_in in TIMERS) and self.survives(cause):
            return
        self._exception = self._exception or error
        self._exception_event.set()
        self.panic(self.last_words(cause))

    def panic(self, *renderables: RenderableType) -> None:
        """When the thread that reads the terminal fails, Textual comes here without setting a status."""
        self._return_code = CRASHED
        super().panic(*renderables)
