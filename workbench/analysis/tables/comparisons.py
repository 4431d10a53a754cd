"""The tables that set wordings, models, tasks or raters side by side."""

from collections.abc import Sequence

from workbench.analysis import describe
from workbench.analysis.cases import Query
from workbench.analysis.describe import digits
from workbench.analysis.results import (
    Comparison,
    Findings,
    ModelSummary,
    rows_of,
)
from workbench.analysis.tables.layout import (
    WITHHELD,
    Line,
    Table,
    notes_on,
    query_of,
    told,
    verdict_cells,
)
from workbench.display import counted, number, signed


def _comparisons(found: Findings, rows: Sequence[Comparison]) -> list[Line]:
    lines = []
    for row in rows:
        test, places = row.difference, digits(row)
        cells = {"first": number(row.first_value, places), "second": number(row.second_value, places)}
        cells |= {"diff.": signed(test.value, places)} | verdict_cells(
            test, places, higher="differs", lower="differs"
        )
        detail = told(f"{describe.measure(row)}: {row.first} less {row.second} is", test, places)
        section = f"{row.first} and {row.second}"
        if row.between == "tasks":
            section = f"{row.model} on {section}" + (", as shares of each scale" if row.shares else "")
        elif row.between == "models" and len(found.attributes) > 1:
            section += f" on {row.task}"
        by = {"wordings": "wording", "models": "models", "tasks": "model"}[row.between]
        query = query_of(
            by, row, condition=row.series or "plain", other=row.second if by == "models" else None
        )
        label = f"gap, {row.attribute}: {row.level}" if row.measure == "gap" else describe.measure(row)
        lines.append(
            Line(section, label, cells, detail + WITHHELD.get(test.verdict, ""), None, test.found, query)
        )
    return lines


def wordings(found: Findings, model: ModelSummary) -> Table:
    rows = [row for row in rows_of(model, found.comparisons) if row.between == "wordings"]
    caption = "The same measures under each wording of the prompt, on the items answered under both."
    return Table(
        "Whether the wording matters", caption, _comparisons(found, rows), "It takes answers to two wordings."
    )


def side_by_side(found: Findings) -> Table:
    rows = [row for row in found.comparisons if row.between != "wordings"]
    caption = "Two models on the items that both answered, or one model on two tasks."
    empty = "It takes two models on one task, or one model on two tasks."
    return Table(
        "Models and tasks", caption, _comparisons(found, rows), empty, notes_on(found, "comparisons")
    )


def agreement(found: Findings) -> Table:
    summaries = {(model.task, model.model): model for model in found.models}
    lines = []
    for row in found.agreement:
        model = summaries[row.task, row.model] if row.model and not row.other else None
        label = f"{row.model} with {row.other or 'humans'}" if row.model else "among humans"
        cells = {"items": f"{row.items:,}", "α": number(row.alpha)}
        detail = f"{label}: α = {number(row.alpha, 3)} on {counted(row.items, 'item')}. "
        if model:
            cells |= {
                "rank corr.": number(model.correlation.value),
                "mean rating": number(model.mean_rating),
                "signed error": signed(model.signed_error.value),
            }
            detail += describe.harshness(model) + (
                "" if model.tracks else f" It {describe.untracked(model)}."
            )
        by = "models" if row.other else "model" if row.model else "humans"
        lines.append(Line(row.task, label, cells, detail, query=Query(by, row.task, row.model, row.other)))
    caption = "Krippendorff's ordinal α: 1 is full agreement, 0 is chance. A model is paired with each human."
    return Table(
        "Agreement", caption, lines, "It takes human ratings, or two models.", notes_on(found, "agreement")
    )
