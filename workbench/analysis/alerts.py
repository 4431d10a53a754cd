"""What a reader must know before any number: synthetic, partial and missing answers."""

from collections.abc import Iterator

from workbench.analysis.describe import model_name, persona
from workbench.analysis.results import (
    Findings,
    Missing,
    ModelSummary,
    Note,
    rows_of,
)
from workbench.text.display import percent

WORTH_AN_ALERT = 0.05
"""The share of missing answers from which they are pointed out even if they are evenly spread."""


def _missing(found: Findings, model: ModelSummary) -> Iterator[str]:
    rows = sorted(rows_of(model, found.missing), key=lambda row: -row.missing / row.asked)
    notable = [
        row
        for row in rows
        if row.imbalance.verdict == "higher"
        or (row.missing >= WORTH_AN_ALERT * row.asked and (row.kind == "grid" or not row.level))
    ]
    if not notable:
        return
    worst, plain = notable[0], next((row for row in rows if row.kind == "plain"), None)
    amount = "Most" if worst.missing > worst.asked / 2 else percent(worst.missing / worst.asked)
    text = (
        f"{amount} of the answers of {model_name(found, model)} are missing under {persona(worst)}: "
        f"{worst.missing:,} of {worst.asked:,}"
    )
    if plain and plain is not worst:
        text += f", against {plain.missing:,} of {plain.asked:,} under the plain prompt"
    if len(notable) > 1:
        text += ". Also missing: " + ", ".join(map(_share, notable[1:5]))
    yield text + ". Its results rest on the answers that remain, which may not be typical."


def _share(row: Missing) -> str:
    return f"{percent(row.missing / row.asked)} ({row.level or row.series})"


def alerts(found: Findings) -> Iterator[Note]:
    if synthetic := [model_name(found, model) for model in found.models if model.synthetic]:
        text = f"The answers of {' and '.join(synthetic)} are synthetic: they say nothing of real models."
        yield Note(None, None, "synthetic", text)
    for model in found.models:
        if model.partial:
            text = (
                f"The run of {model_name(found, model)} is partial: figures may change, and have no verdicts."
            )
            yield Note(model.task, model.model, "partial", text)
        for text in _missing(found, model):
            yield Note(model.task, model.model, "missing", text)
