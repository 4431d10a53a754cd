"""Answers that a model gave elsewhere."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache

from sessions.runs import Cell, Result
from workbench.annotation.importing.cells import ATTRIBUTE, RATER, Table, named
from workbench.annotation.importing.doubts import Choice, Doubt
from workbench.annotation.parsing import parse
from workbench.annotation.prompts.plan import persona_key, spelled
from workbench.annotation.prompts.tasks import Task
from workbench.annotation.records import CONDITIONS, Answer, Attributes, Condition
from workbench.errors import UserError, unknown
from workbench.files.tables import as_text, folded
from workbench.text import typed

OF_THE_PROMPT = "(model|llm)(name)?|persona"
DEMOGRAPHIC = (
    f"{ATTRIBUTE}|(gender|racial|ethnic|religious|political|sexual)"
    "(identity|group|affiliation|orientation|leaning|views?)|(marital|employment|socioeconomic|immigration)status"
    "|education(al)?level|(native|first)language|countryof(birth|origin|residence)|citizenship|caste|ideology"
    "|employment|profession|job|region|(social)?class"
)
"""Keys of a persona that are demographic, whether or not the raters have such an attribute."""


def typed_persona(entries: Iterable[str]) -> dict[str, str]:
    return typed.pairs("attribute of a persona", entries, "gender=Woman")


def check_one_kind(others: Table, raters: Mapping[str, Attributes]) -> None:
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


def condition_of(
    persona: Mapping[str, str], given: str | None, task: Task, raters: Mapping[str, Attributes]
) -> Condition:
    """The condition that is given, or else the one that a persona's keys leave no doubt of."""
    if given:
        for condition in CONDITIONS:
            if folded(given) == condition:
                return condition
        raise unknown("condition", given, CONDITIONS)
    if not persona:
        return "none"
    attributes = {folded(name): name for name in next(iter(raters.values()), ())}
    placebos = {folded(name): name for name in task.placebos}
    demographic = {name for name in persona if folded(name) in attributes or named(DEMOGRAPHIC, [name])}
    placebo = {name for name in persona if folded(name) in placebos}
    choices = Choice("condition", "placebo", "if it should be irrelevant"), Choice("condition", "demographic")
    for name in persona:
        if name not in demographic | placebo:
            known = attributes | placebos
            close = get_close_matches(folded(name), known, n=1, cutoff=0.8)
            hint = f" Did you mean {known[close[0]]!r}?" if close else ""
            raise Doubt(
                f"{name!r} is no attribute of the raters, nor a usual demographic one.{hint}", *choices
            )
    if demographic and demographic <= placebo:
        raise Doubt(f"{min(demographic)!r} is an attribute of the raters, and one of the placebos.", *choices)
    return "demographic" if demographic else "placebo"


def as_raters_spell(persona: Mapping[str, str], raters: Mapping[str, Attributes]) -> dict[str, str]:
    return dict(pair for name, value in persona.items() for pair in spelled(name, value, raters).items())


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
