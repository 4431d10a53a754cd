"""What an import would guess, for its dialog, and what it has guessed, in words."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.annotation import describe
from workbench.annotation.importing.answer_table import AnswerTable
from workbench.annotation.importing.cells import Table
from workbench.annotation.importing.codes import implied_scale
from workbench.annotation.importing.columns import Columns, UsedColumns
from workbench.annotation.importing.doubts import Doubt, as_field
from workbench.annotation.importing.ratings import columns_of, read_ratings
from workbench.annotation.prompts.tasks import Task
from workbench.annotation.records import Imported
from workbench.errors import UserError
from workbench.text import typed


@dataclass
class Glance:
    """A table's first row, the guesses that its data bear out, by argument, and what is left to ask."""

    first_row: dict[str, str]
    guesses: dict[str, str] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)

    @classmethod
    def at(cls, table: Table) -> "Glance":
        return cls({name: cells[0] for name, cells in table.items()})


def glance_at_ratings(file: str, known_task: Callable[[str], Task | None]) -> Glance:
    """A fault is not raised here, since what the user then fills in may mend it."""
    table = columns_of(file)
    glance, assumed = Glance.at(table), Columns()
    with suppress(UserError):
        while True:
            try:
                reading = read_ratings(table, assumed)
                break
            except Doubt as doubt:
                # Any answer will do to go on to the other columns.
                glance.questions.append(doubt.worded(as_field))
                argument, value, _ = doubt.choices[0]
                assumed = _with(assumed, argument, value)
        roles = _by_role(reading.columns)
        glance.guesses = {role: roles[role] for role, given in vars(assumed).items() if given is None}
        if not glance.questions:
            try:
                task = known_task(reading.columns.rating or "")
                glance.guesses["scale"] = (task.scale if task else implied_scale(reading.cells)).span
            except Doubt as doubt:
                glance.questions.append(doubt.worded(as_field))
    return glance


def _by_role(columns: Columns) -> dict[str, str]:
    """Each role's columns, as they would be typed."""
    return {
        role: names if isinstance(names, str) else ", ".join(names or ())
        for role, names in vars(columns).items()
    }


def _with(columns: Columns, role: str, value: str) -> Columns:
    change: dict[str, Any] = {role: typed.listed(value) if role == "wide" else value}
    return replace(columns, **change)


def glance_at_answers(answers: AnswerTable) -> Glance:
    glance = Glance.at(answers.table)
    with suppress(UserError):
        try:
            glance.guesses["item"] = answers.item_column(None)
            glance.guesses["rating"] = answers.rating_column(None, glance.guesses["item"])
        except Doubt as doubt:
            glance.questions.append(doubt.worded(as_field))
    return glance


def _guessed(arguments: tuple[str, ...]) -> list[str]:
    return [f"Guessed: {', '.join(arguments).replace('_', ' ')}."] if arguments else []


def ratings_read(used: UsedColumns) -> list[str]:
    """The columns that were used, and which of those choices were guesses."""
    roles = _by_role(used.roles())
    columns = "; ".join(f"{role.replace('_', ' ')} = {names}" for role, names in roles.items() if names)
    return [f"Columns: {columns}", *_guessed(used.guessed)]


def answers_read(result: Imported) -> list[str]:
    persona = [] if result.condition == "none" else [f"The persona counts as {result.condition}."]
    return [describe.imported(result), *persona, *_guessed(result.guessed), *result.cautions]
