"""The Annotate screen, by keyboard at 80x24."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager

from textual.widgets import Input, TextArea

from screens.app import WorkbenchApp
from tests.annotation.loopback import KEY
from workbench.annotation.records import Answer


class User:
    def __init__(self, pilot):
        self.pilot, self.press = pilot, pilot.press

    def screen(self):
        return "\n".join(strip.text for strip in self.pilot.app.screen._compositor.render_strips())

    async def sees(self, text):
        for _ in range(1200):
            if text in self.screen():
                return
            await asyncio.sleep(0.05)
        raise AssertionError(f"{text!r} is not on the screen:\n{self.screen()}")

    async def fills(self, **values):
        for field in self.pilot.app.screen.query(Input):
            field.value = values.get(field.name or "only", field.value)
        await self.pilot.pause()
        await self.press("enter")


@asynccontextmanager
async def user_of(session):
    async with WorkbenchApp(session, screen="annotate").run_test(size=(80, 24)) as pilot:
        yield User(pilot)


async def test_loading_ratings_and_answers_with_a_wrong_guess_corrected(session, tmp_path):
    file = tmp_path / "r.csv"
    file.write_text("id,who,text,fun,gender,gpt\n1,a,[/bold] \x1b[2J,1,Man,2\n1,b,[/bold] \x1b[2J,2,,2\n")
    async with user_of(session) as user:
        await user.sees("Press o")
        await user.press("o")
        await user.fills(only=str(file))
        await user.sees("Check the columns")
        await user.fills(rater="whom", rating="fun", wide="")
        await user.sees("Did you mean 'who'")
        await user.fills(rater="who")
        await user.sees("2 ratings of 1 item by 2 raters")
        await user.sees("rater b (no attribute is known")
        await user.press("i")
        await user.fills(only=str(file))
        await user.sees("Answers for fun")
        await user.fills(model="[red]m", rating="gpt", persona="gender=man")
        await user.sees("gender: Man")
        assert "[red]m" in user.screen() and "[/bold] ␛[2J" in user.screen()


async def test_editing_shows_the_exact_prompt(session, annotation):
    annotation.add_answers("offensiveness", "m", [Answer("demo-01", 2)], "synthetic")
    async with user_of(session) as user:
        await user.sees("simulated raters")
        await user.sees("a local model needs no key")
        await user.press("e")
        editor = user.pilot.app.screen.query_one(TextArea)
        editor.text = editor.text.replace("{text}", "{txet}")
        await user.sees("Not valid yet")
        editor.text = editor.text.replace("{txet}", "{text}").replace("How offensive", "How rude")
        await user.press("ctrl+n")
        await user.sees("Exact prompt: placebo")
        await user.press("escape")
        await user.sees("Discard your edits?")
        await user.press("n", "ctrl+s")
        await user.sees("Runs")
    assert annotation.task().question.startswith("How rude")


async def test_a_run_from_consent_to_retry(session, annotation, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url("openai"))
    server.script = lambda prompt, number: ("Hmm",) if number == 5 else None
    async with user_of(session) as user:
        await user.sees("Press n")
        await user.press("n", "down", "enter")
        await user.sees("going (retires")
        await user.press("down", "down", "enter")
        await user.sees("gpt-4o on offensiveness")
        await user.fills(items="many")
        await user.sees("must be a whole number")
        await user.fills(items="10", concurrency="2")
        await user.sees("Estimated cost")
        await user.press("enter")
        assert not server.seen
        await user.press("p")
        await user.sees("The pilot is done")
        await user.sees("49 rated, 1 unparseable")
        await user.press("tab", "enter")
        await user.sees("Raw reply")
        server.delay = 0.3
        await user.press("escape", "r")
        await user.sees("from 50 real replies")
        await user.press("y")
        await user.sees(" running ")
        await user.press("p")
        await user.sees(" paused ")
        await user.press("x", "y")
        await user.sees(" cancelled ")
        server.delay = 0
        await user.press("f")
        await user.sees("Start this run?")
        await user.press("y")
        await user.sees(" finished ")
        assert KEY not in user.screen()
    assert annotation.run().done == annotation.run().planned == len(server.seen) - 1


def test_the_screen_loads_no_heavy_library():
    heavy = "torch", "pandas", "numpy", "pyarrow", "openai", "anthropic", "genai_prices"
    code = f"import sys, screens.annotate; print(*sys.modules.keys() & {heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
