"""The entry point."""

import gc
import io
import os
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from workbench import Session, UserError
from workbench.display import visible
from workbench.errors import SHOWN

USER_MISTAKE = 2
START_SECONDS = 0.5


def _collect_again() -> None:
    """What the start has loaded stays for good, so no collection need walk it and hold up a key."""
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()


def launch(path: Path | None) -> NoReturn:
    """Run the app on a session or, without one, on the start screen."""
    if not sys.stdin.isatty():
        raise UserError("The workbench needs a terminal. Over SSH use `ssh -t`; for scripts see --help.")
    for name in ("COLUMNS", "LINES"):  # If exported, they would hold the app to one size.
        os.environ.pop(name, None)
    if not os.environ.get("NO_COLOR"):  # By convention an empty one does not count, but in Textual it does.
        os.environ.pop("NO_COLOR", None)
    gc.disable()  # Collections would take a tenth of the start, and free nothing.
    from screens.app import WorkbenchApp

    threading.Timer(START_SECONDS, _collect_again).start()
    app = WorkbenchApp(Session(path) if path else None)
    app.run()
    sys.exit(app.return_code)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. A user's mistake exits with 2 and one message."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # An ASCII locale must not end a long audit.
    try:
        match arguments:  # Building the whole command line takes as long as drawing the first screen.
            case []:
                launch(None)
            case ["open", session] if not session.startswith("-"):
                launch(Path(session))
        from screens.commands import command_line

        command_line(launch)(args=arguments, prog_name="bias-workbench")
    except SHOWN as error:
        print(visible(f"Error: {error}"), file=sys.stderr)
        sys.exit(USER_MISTAKE)
