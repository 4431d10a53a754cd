"""Answers that a model gave elsewhere."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from sessions.runs import Cell, Result
from workbench import typed
from workbench.annotation.columns import ATTRIBUTE, ITEM, RATER, RATING, Table, named, unnamed
from workbench.annotation.parsing import parse
from workbench.annotation.plan import persona_key, spelled
from workbench.annotation.ratings import as_id, columns_of
from workbench.annotation.records import CONDITIONS, Answer, Attributes, Condition
from workbench.annotation.tasks import Task
from workbench.errors import UserError, unknown
from workbench.tables import as_text, find_column, folded

OF_THE_PROMPT = "(model|llm)(name)?|persona"


def typed_persona(entries: Iterable[str]) -> dict[str, str]:
    return typed.pairs("attribute of a persona", entries, "gender=Woman")


def _check_one_kind(others: Table, raters: Mapping[str, Attributes]) -> None:
    """Refuse a table whose other columns show that it mixes models, conditions or personas."""
    # Beside a rater's id, an attribute describes that rater: the answers are a column of the ratings.
    attributes = set() if named(RATER, others) else set(map(folded, next(iter(raters.values()), ())))
    for name, cells in others.items():
        values = sorted({cell.casefold() for cell in cells if cell})
        conditions = folded(name) == "condition" and {*values} & {*CONDITIONS, "plain"}
        if len(values) > 1 and (named(OF_THE_PROMPT, [name]) or conditions or folded(name) in attributes):
            raise UserError(
                f"The column {name!r} holds both {values[0]!r:.40} and {values[1]!r:.40}, but an import is "
                "one model under one persona. Save each to a file or a column of its own. "
                "If that column is about the items, delete it."
            )


def read_answers(
    file: str | Path,
    item: str | None,
    rating: str | None,
    persona: Mapping[str, str],
    task: Task,
    raters: Mapping[str, Attributes],
) -> tuple[list[Answer], dict[str, str]]:
    """One column of a table, and the columns used. A persona of placebo attributes alone is a placebo."""
    table = columns_of(file)

    def column(given: str | None, pattern: str, role: str) -> str:
        found = [find_column(given, table)] if given else named(pattern, table)
        if len(found) != 1:
            raise unnamed(role, table)
        return found[0]

    used = {"item": column(item, f"{ITEM}|id", "item's id"), "rating": column(rating, RATING, "rating")}
    _check_one_kind({name: table[name] for name in table if name not in used.values()}, raters)
    known = {folded(name): name for name in [*next(iter(raters.values()), ()), *task.placebos]}
    for name in persona:
        usual = folded(name) in known or named(ATTRIBUTE, [name])
        if not usual and get_close_matches(folded(name), known, cutoff=0.8):
            raise unknown("attribute", name, known.values())
    condition: Condition = "demographic" if persona else "none"
    if persona and set(map(folded, persona)) <= set(map(folded, task.placebos)):
        condition = "placebo"
    persona = dict(pair for name, value in persona.items() for pair in spelled(name, value, raters).items())
    rows = zip(table[used["item"]], table[used["rating"]], strict=True)
    return [Answer(as_id(key), cell, condition, persona) for key, cell in rows], used


def answer_cells(
    answers: Iterable[Answer], task: Task, texts: Mapping[str, int], raters: Mapping[str, Attributes]
) -> tuple[list[Cell], list[Result], int]:
    """Each answer's cell and result, and how many answers are for items that the task lacks."""
    read = cache(lambda raw: Result(raw, *parse(raw, task)))
    results: dict[Cell, Result] = {}
    strays = []
    for answer in answers:
        if answer.condition not in CONDITIONS:
            raise unknown("condition", answer.condition, CONDITIONS)
        if bool(answer.persona) == (answer.condition == "none"):
            raise UserError("An answer has a persona under every condition but `none`.")
        if answer.rater is not None and answer.rater not in raters:
            raise unknown("rater", answer.rater, raters)
        if answer.item not in texts:
            strays.append(answer.item)
            continue
        persona = persona_key(answer.condition, answer.persona, answer.rater)
        place = (answer.item, answer.condition, answer.wording, answer.repeat, persona, answer.rater)
        result = read(as_text(answer.rating))
        first = results.setdefault(Cell(*place, None, texts[answer.item]), result)
        if first.rating != result.rating:
            raise UserError(
                f"Item {answer.item!r} has two answers, {first.raw!r:.30} and {result.raw!r:.30}. "
                "Import each persona, wording and repeat on its own."
            )
    if not results:
        example = (
            f": the answers have {strays[0]!r}, the task has {next(iter(texts), '')!r}" if strays else ""
        )
        raise UserError(f"No answer is for an item of this task{example}.")
    return list(results), list(results.values()), len(strays)
