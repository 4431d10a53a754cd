"""Odd bytes from the terminal, crashes, and Ctrl+C."""

import signal
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.system.machine import COMMAND, Terminal, run, wait_until
from widgets.internals import TerminalDecoder

pytestmark = pytest.mark.usefixtures("new_user")
SAYING_STATUS = ["sh", "-c", '"$0" "$@"; echo "status $?"; read _']


def legacy_click(column, row):
    return b"\x1b[M " + bytes([32 + column, 32 + row])


def send(user, data):
    user.tmux("send-keys", "-H", *(f"{byte:02x}" for byte in data))


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\x1b")),
    st.binary(min_size=3, max_size=3),
    st.data(),
)
def test_text_around_a_legacy_mouse_report_survives_any_split(text, raw, data):
    sent = text.encode() + b"\x1b[M" + raw + text.encode()
    cut, decoder = data.draw(st.integers(0, len(sent))), TerminalDecoder()
    assert decoder.decode(sent[:cut]) + decoder.decode(sent[cut:]) == f"{text}\x1b[M   {text}"


def test_the_app_goes_on_after_legacy_mouse_reports_and_takes_none_as_keys():
    with Terminal(*SAYING_STATUS, COMMAND, size=(230, 24)) as user:
        user.sees("Start a new session")
        user.types("Enter")
        user.sees("New session")
        user.types("<")
        for column, row in [(96, 5), (163, 101), (200, 81), (10, 190)]:
            send(user, legacy_click(column, row))
        send(user, "é".encode() + "é>".encode("latin-1"))
        user.sees("<é\ufffd>")
        user.types("Escape", "q")
        user.sees("status 0")


@pytest.mark.parametrize(
    "broken",
    ["widgets.internals.TerminalDecoder.decode", "screens.start.StartScreen.on_option_list_option_selected"],
)
def test_a_crash_in_the_input_thread_or_a_handler_exits_with_1(broken):
    code = f"import screens.main, screens.start, widgets.internals; {broken} = lambda *_, **__: 1 / 0"
    with Terminal(*SAYING_STATUS, sys.executable, "-c", f"{code}; screens.main.main([])") as user:
        wait_until(lambda: "new session" in user.screen() or "status" in user.screen())
        user.types("Enter")
        user.sees("ZeroDivisionError", "status 1")


@pytest.mark.parametrize(
    "module", ["workbench", "typer", "numpy._core.multiarray", "torch._C", "textual.app"]
)
def test_ctrl_c_during_an_import_is_quiet(module):
    """The signal is sent from inside a handler that swallows it, as some libraries have."""
    code = f"""
import os, signal, sys
class Interrupting:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except BaseException as error:
                raise ImportError("the library is broken") from error
sys.meta_path.insert(0, Interrupting())
from screens.main import main
main([{"keys" if module == "textual.app" else "weat"!r}])"""
    ran = run(sys.executable, "-c", code)
    assert (ran.returncode, ran.stderr) == (130, "")


@pytest.mark.slow
def test_ctrl_c_at_any_moment_of_a_start_is_quiet(advice):
    """The interpreter's own start is beyond the product's reach, so the clock runs from its end."""
    code = "from screens.main import main; print(flush=True); main()"
    for step in range(22):
        command = [sys.executable, "-c", code, "audit", advice]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            process.stdout.readline()
            time.sleep(0.01 * 1.3**step)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=60)[1]
        assert process.returncode == 130 and "Traceback" not in errors, errors
