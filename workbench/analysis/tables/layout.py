"""A table of findings, and the cells and labels that all such tables share."""

from dataclasses import dataclass, field

from workbench.analysis.cases import Query
from workbench.analysis.describe import overlap, with_interval
from workbench.analysis.results import (
    Comparison,
    Estimate,
    Findings,
    PersonaRow,
    Row,
    TermRow,
)
from workbench.display import Bar, interval, p_value, signed

WORDS = {
    "too_few": "too few",
    "not_tracking": "no tracking",
    "same": "no change",
}
WITHHELD = {
    "too_few": "No verdict: too few to test, which takes 10 on each side.",
    "partial": "No verdict: the run is partial.",
    "collinear": "No verdict: this is collinear with another attribute.",
    "not_tracking": "No verdict: the model is not shown to track the humans.",
    "inconclusive": "Inconclusive, which does not show that there is no effect.",
}


@dataclass(frozen=True)
class Line:
    """A row under the heading `section`. Cells are by column; a column whose name ends in `+` is a detail."""

    section: str
    label: str
    cells: dict[str, str]
    detail: str
    bar: Bar | None = None
    found: bool = False
    query: Query | None = None


@dataclass(frozen=True)
class Table:
    """`caption` says how to read it, `empty` what it takes to have any lines, `plot` what the bars are."""

    title: str
    caption: str
    lines: list[Line]
    empty: str
    notes: list[str] = field(default_factory=list)
    plot: str = ""


def notes_on(found: Findings, topic: str, model: Row | None = None) -> list[str]:
    notes = (note for note in found.notes if note.topic == topic and (not model or note.concerns(model)))
    return list(dict.fromkeys(note.text for note in notes))


def verdict_word(verdict: str, higher: str = "higher", lower: str = "lower") -> str:
    return {"higher": higher, "lower": lower, **WORDS}.get(verdict, verdict)


def starred(test: Estimate, places: int = 2) -> str:
    return signed(test.value, places) + ("*" if test.found else " ")


def told(name: str, test: Estimate, places: int = 2) -> str:
    corrected = "" if test.p_adjusted is None else f", corrected p {p_value(test.p_adjusted)}"
    return "" if test.value is None else f"{name} {with_interval(test, places)}{corrected}. "


def verdict_cells(test: Estimate, places: int = 2, **words: str) -> dict[str, str]:
    return {
        "95% interval+": interval(test.ci_low, test.ci_high, places),
        "p adj+": p_value(test.p_adjusted),
        "verdict": verdict_word(test.verdict, **words),
    }


def scaled_bar(
    value: float | None, low: float | None, high: float | None, row: TermRow | None = None
) -> Bar | None:
    times = 10 if row and row.level == "per year" else 1
    return None if value is None else (value * times, low and low * times, high and high * times)


def bar_of(test: Estimate, row: TermRow | None = None) -> Bar | None:
    return scaled_bar(test.value, test.ci_low, test.ci_high, row)


def term_section(row: TermRow) -> str:
    return f"{row.attribute}, against {row.reference}" if row.reference else row.attribute


def with_overlap(detail: str, row: TermRow) -> str:
    return f"{detail.rstrip()} {overlap(row)}" if row.overlaps else detail


def query_of(by: str, row: TermRow | PersonaRow | Comparison, **fields: str | None) -> Query:
    """The cases behind a row. A grid persona and a number are no group of raters to filter by."""
    group = row.kind == "matched" if isinstance(row, PersonaRow) else row.reference
    chosen = {"attribute": row.attribute, "level": row.level} if group else {}
    return Query(by, row.task, row.model, **chosen | fields)


def persona_names(row: PersonaRow) -> tuple[str, str]:
    if row.kind == "matched":
        by = f", by {row.attribute}" if row.level else ""
        return f"{row.condition} personas{by}", row.level or "all"
    return ("no persona" if row.kind == "plain" else f"single {row.condition} personas"), row.series
