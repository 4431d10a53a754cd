"""Keys take effect in order, also when a slow connection delivers several at once.

Textual hands each key to whatever has the focus on arrival. In a burst such as `a`, `x`, `e`, the `x`
would be taken as a command before `a` had opened its input line.
"""

import asyncio
from collections import deque
from contextlib import suppress

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

LONGEST_WAIT = 0.5


async def _drained(node: MessagePump) -> None:
    reached = asyncio.Event()
    if node.call_later(reached.set):
        await reached.wait()


class OrderlyApp(App[None]):
    def __init__(self, ansi_color: bool | None) -> None:
        super().__init__(ansi_color=ansi_color)
        self._held: deque[events.Event] = deque()
        self._current: events.Event | None = None
        self._settling: asyncio.Task[None] | None = None

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste) and not self.screen_stack:
            return  # Typed after the key that quit.
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if self._current is not None and self._current is not event:
                self._held.append(event)
                return
            self._current = event
            await super().on_event(event)
            self._settling = asyncio.create_task(self._settle())
        else:
            await super().on_event(event)

    async def _settle(self) -> None:
        """Wait until the key has been handled and the focus has stopped moving, then release the next."""
        with suppress(TimeoutError):
            async with asyncio.timeout(LONGEST_WAIT):
                seen: list[object] = []
                while self.screen_stack and seen[-2:] != [now := (self.screen, self.focused)] * 2:
                    seen.append(now)
                    for node in (self.focused or self.screen).ancestors_with_self:
                        await _drained(node)
        self._current = self._held.popleft() if self._held else None
        if self._current is not None:
            self.post_message(self._current)
