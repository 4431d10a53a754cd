"""The entry point. It imports the product only once Ctrl+C is sure to be quiet."""

import os
import signal
import sys
from collections.abc import Sequence
from types import FrameType

INTERRUPTED = 130


def _interrupt(_signal: int, frame: FrameType | None) -> None:
    """A library that is half imported turns KeyboardInterrupt into other errors, or loses it, or aborts.

    So during an import the process ends on the spot, which is as safe as any kill.
    """
    while frame:
        if frame.f_globals.get("__name__") in ("importlib._bootstrap", "_frozen_importlib"):
            os._exit(INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Ctrl+C ends it with status 130, and without a traceback."""
    before = signal.getsignal(signal.SIGINT)
    try:
        if before is signal.default_int_handler:  # A shell has its background jobs ignore Ctrl+C.
            signal.signal(signal.SIGINT, _interrupt)
        from screens.launch import run

        run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        signal.signal(signal.SIGINT, before)
