"""The dialogs that load human ratings and ready-made answers."""

from typing import Any

from rich.text import Text

from screens.base import WorkScreen
from widgets.dialogs import Confirm
from widgets.form import Field, Form
from widgets.picker import PickFile
from widgets.text import cell, safe
from workbench import typed
from workbench.annotation import describe
from workbench.annotation.answers import typed_persona
from workbench.annotation.presets import PRESETS
from workbench.display import one_line
from workbench.errors import WouldReplace

ROLES = {
    "item": "The column of item ids.",
    "rater": "The column of rater ids.",
    "text": "The text to rate. Separate several columns with commas.",
    "rating": "The column of ratings, in a table with one rating per row.",
    "attributes": "Columns that describe the rater. Demographic prompts are made from them.",
    "wide": "For a table with a column per rater or per item: those columns, such as rater_*.",
}
LISTS = ("text", "attributes", "wide")


async def _load(screen: WorkScreen, method: str, file: str, **options: Any) -> Any:
    """What a loading method gives, or None if the user declines to replace data."""
    try:
        return await screen.session_call(method, file, **options)
    except WouldReplace as error:
        agreed = await screen.app.push_screen_wait(Confirm("Replace them?", str(error)))
    return await screen.session_call(method, file, **options, replace=True) if agreed else None


async def _glance(screen: WorkScreen, file: str) -> tuple[Text, dict[str, str]]:
    screen.notify("Reading the table…", timeout=1)
    first, guess = await screen.jobs.call("workbench.annotation.ratings:glance", file)
    width = min(max(map(len, first)) + 2, 30)
    lines = [cell(name, width, "bold") + safe(one_line(value, 100)) for name, value in first.items()]
    return Text("\n").join(lines), describe.roles(guess)


async def load_ratings(screen: WorkScreen) -> str | None:
    """Gives the name of the task that was loaded."""
    presets = [(f"{name} (download)", name) for name in PRESETS]
    if not (file := await screen.app.push_screen_wait(PickFile("Load human ratings, or texts", presets))):
        return None
    first_row, guess = await _glance(screen, file)
    loaded = []

    async def submit(values: dict[str, str]) -> bool:
        # A guess that was deleted means "none". A field that was always empty is guessed again.
        roles = {role: values[role] for role in ROLES if values[role] or guess[role]}
        options = {role: typed.listed(names) if role in LISTS else names for role, names in roles.items()}
        options |= {name.removesuffix(" file"): values[name] or None for name in values if name not in ROLES}
        if result := await _load(screen, "annotation.load_ratings", file, **options):
            loaded.append(result[0].task)
        return bool(result)

    fields = [
        *(Field(role, guess[role], help=about) for role, about in ROLES.items()),
        Field("items file", help="A separate table of item ids and texts, if there is one."),
        Field("raters file", help="A separate table of rater ids and attributes, if there is one."),
        Field("task", "", "the rating column's name", "offensiveness and politeness are built in."),
        Field("scale", "", "the task's, or from the ratings", "1-7, or no,unsure,yes, or 1=calm,2,3=angry."),
    ]
    await screen.app.push_screen_wait(Form("Check the columns", fields, submit, first_row))
    return loaded[0] if loaded else None


async def import_answers(screen: WorkScreen, task: str) -> None:
    if not (
        file := await screen.app.push_screen_wait(PickFile("Import answers that a model gave elsewhere"))
    ):
        return
    first_row, _ = await _glance(screen, file)

    async def submit(values: dict[str, str]) -> bool:
        result = await _load(
            screen,
            "annotation.load_answers",
            file,
            task=task,
            model=values["model"],
            item=values["item"] or None,
            rating=values["rating"] or None,
            persona=typed_persona(values["persona"].split(";")),
            wording=(typed.count("wording", values["wording"]) or 1) - 1,
        )
        if result:
            screen.notify(describe.imported(result), timeout=20 if result.off_scale else None)
        return bool(result)

    fields = [
        Field("model", help="The model's name. Use the same one for each of its personas."),
        Field(
            "rating", help="The column of the model's ratings. Blanks and values off the scale are missing."
        ),
        Field("persona", "", "none", "Such as gender=Woman, or gender=Woman; age=30."),
        Field("item", "", "guessed", ROLES["item"]),
        Field("wording", "", "1", "Which wording of the prompt this was."),
    ]
    await screen.app.push_screen_wait(Form(f"Answers for {task}", fields, submit, first_row))
