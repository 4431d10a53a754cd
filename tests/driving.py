"""Driving the app in tests and benchmarks."""

import asyncio
import time

from textual import events

from widgets.internals import key_name

NAMED_KEYS = {"enter", "escape", "tab", "space", "up", "down", "left", "right", "home", "end", "pagedown"}


def drawn(app):
    """The text that is on the screen."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def type_at_once(app, *keys):
    """Send named keys and texts in one burst, as a slow connection delivers them."""
    for entry in keys:
        if entry in NAMED_KEYS:
            app.post_message(events.Key(entry, None))
        else:
            for character in entry:
                app.post_message(events.Key(key_name(character), character))


async def until(condition, seconds=60, every=0.02):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        await asyncio.sleep(every)
