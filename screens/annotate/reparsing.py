"""Parsing a task's stored replies again: the pattern, what would change, and the user's yes."""

from screens.base import WorkScreen
from widgets.dialogs import Confirm
from widgets.form import Field, Form
from workbench.annotation.prompts.tasks import Task
from workbench.annotation.prompts.user_pattern import EXAMPLE

HELP = (
    f"Optional: a regular expression with one group around the rating, such as {EXAMPLE}. "
    "Next you see what would change. Nothing is sent or paid for."
)


async def reparse(screen: WorkScreen, task: Task) -> None:
    async def submit(values: dict[str, str]) -> bool:
        found = await screen.jobs.call(
            screen.session.annotation.preview_reparse, task.name, values["pattern"]
        )
        if not found.is_idle:
            agreed = await screen.app.push_screen_wait(Confirm("Store this?", str(found)))
            if not agreed:
                return False
        done = await screen.jobs.call(screen.session.annotation.reparse, found)
        screen.notify(done.headline)
        return True

    field = Field("pattern", task.pattern, "none: the built-in rules alone", HELP)
    await screen.app.push_screen_wait(Form("Parse the stored replies again", [field], submit))
