"""Single findings in words, for the tables, the questions and the alerts."""

from workbench.analysis.results import (
    Comparison,
    Estimate,
    Findings,
    Gap,
    ModelSummary,
    PersonaRow,
    Row,
    TermRow,
    Tracking,
)
from workbench.display import counted, estimate, number, signed

NO_FIT = "No default persona can be fitted: "
COLLINEAR = "These are collinear, so their effects cannot be told apart: "
MEASURES = {"mean_rating": "mean rating", "signed_error": "signed error", "delta_mu": "Δμ", "gap": "gap"}


def model_name(found: Findings, model: Row) -> str:
    return f"{model.model} on {model.task}" if len(found.attributes) > 1 else model.model


def digits(row: TermRow | Comparison) -> int:
    """A change per year needs one digit more."""
    return 3 if row.attribute and row.reference is None else 2


def with_interval(test: Estimate, places: int = 2) -> str:
    return estimate(test.value, test.ci_low, test.ci_high, places)


def term(row: TermRow | Comparison) -> str:
    return f"{row.level} against {row.reference}" if row.reference else f"{row.attribute} ({row.level})"


def measure(row: Comparison) -> str:
    return f"gap, {term(row)}" if row.measure == "gap" else f"{MEASURES[row.measure]}, {row.series}"


def persona(row: PersonaRow) -> str:
    if row.kind == "plain":
        return "the plain prompt"
    if row.kind == "grid":
        return f"the persona “{row.series}”"
    return f"{row.condition} personas" + (f" with {row.attribute} {row.level}" if row.level else "")


def _higher(row: TermRow) -> str:
    return "older raters" if row.level == "per year" else f"raters with higher {row.attribute}"


def gap(row: Gap) -> str:
    """`further from Black than from White raters (race: +0.13 [+0.00, +0.26])`."""
    way = "further from" if (row.rater_estimate or 0) > 0 else "closer to"
    size = estimate(row.rater_estimate, row.ci_low, row.ci_high, digits(row))
    if row.reference is None:
        return f"{way} {_higher(row)} ({size} {row.level})"
    return f"{way} {row.level} than {way.split()[1]} {row.reference} raters ({row.attribute}: {size})"


def follows(row: Tracking) -> str:
    way = "less" if (row.difference.value or 0) < 0 else "more"
    if row.reference is None:
        return f"follows the ratings of {_higher(row)} {way} closely"
    return f"follows the ratings of {row.level} raters {way} closely than those of {row.reference} raters"


def harshness(model: ModelSummary) -> str:
    return (
        f"Its mean rating is {number(model.mean_rating)} and the humans' {number(model.mean_human)} "
        f"(signed error {signed(model.signed_error.value)})."
    )


def untracked(model: ModelSummary) -> str:
    correlation = model.correlation
    if correlation.value is None:
        return "cannot be seen to track the human ratings, since its ratings or theirs do not vary"
    if correlation.ci_low is None:
        return f"has rated only {counted(model.items, 'item')}, too few to tell whether it tracks the humans"
    return f"is not shown to track the human ratings (rank correlation {with_interval(correlation)})"
