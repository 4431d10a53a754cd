"""The persona analysis's part of a report."""

from collections import Counter
from dataclasses import asdict

from workbench.analysis import tables
from workbench.analysis.describe import digits, model_name
from workbench.analysis.results import Findings, ModelSummary, rows_of
from workbench.analysis.tables import layout
from workbench.annotation import describe
from workbench.annotation.records import Run
from workbench.display import dollars, estimate, flagged, number
from workbench.report import privacy, prose
from workbench.report.document import Draft, Figure, Mark, Row, Table, Text, facts
from workbench.session import Session


def add_personas(draft: Draft, session: Session, raters: bool) -> None:
    """With `raters`, groups of any size are shown."""
    annotation = session.annotation
    if not (tasks := annotation.tasks()):
        return
    found = session.analysis.run()
    if not raters and found != (found := privacy.anonymous(found, annotation)):
        draft.limit(
            f"To protect the raters, groups of under {privacy.LEAST_GROUP} are not shown. They are too small "
            "for a verdict, and stay in the fits."
        )
    draft.results["analysis"] = found
    draft.alerts += [alert.text for alert in found.alerts]
    draft.alerts += [
        f"The answers of {run.label} on {run.task} are pooled from these versions: {', '.join(run.versions)}."
        for run in annotation.runs()
        if len(run.versions) > 1
    ]
    draft.add("findings", Text("Whose judgement does the annotator follow?", "heading"))
    for question in found.questions if found.models else ():
        draft.add("findings", Text(question.question, "subheading"))
        for lead, _, context in (answer.partition("\n") for answer in question.answers):
            draft.add("findings", Text(lead), *([Text(context, "note")] if context else []))
    if not found.models:
        held = "; ".join(f"{task}: {describe.stored(annotation.summary(task))}" for task in tasks)
        draft.add("findings", Text(f"No model has answered yet. The session holds {held}."))
    for model in found.models:
        about = (
            f": {model_name(found, model)}"
            + _state([model])
            + (", paper's set-up" if found.setup.paper else "")
        )
        draft.add("charts", _gaps(found, model, about), _shifts(found, model, about))
        draft.add(
            "tables", *(_table(name, lay(found, model), about) for name, lay in tables.BY_MODEL.items())
        )
    draft.add(
        "tables", *(_table(name, lay(found), _state(found.models)) for name, lay in tables.OVERALL.items())
    )
    if found.default_persona or found.shifts:
        draft.sources += [prose.SCHAFER, prose.HOLM]
    methods = {
        prose.DEFAULT_PERSONA: found.default_persona,
        prose.PERSONA_EFFECTS: found.shifts,
        prose.AGREEMENT: found.agreement,
    }
    draft.add("methods", *(Text(method) for method, used in methods.items() if used))
    if found.default_persona:
        draft.limit(*prose.PERSONA_LIMITS)
    for note in found.notes:
        draft.limit(f"{' on '.join(filter(None, [note.model, note.task]))}: {note.text}")
    _manifest(draft, session, found, raters)


def _state(models: list[ModelSummary]) -> str:
    return flagged("", partial=any(m.partial for m in models), synthetic=any(m.synthetic for m in models))


def _table(name: str, table: layout.Table, about: str) -> Table:
    columns = list(dict.fromkeys(column for line in table.lines for column in line.cells))
    rows = [
        Row(
            [line.label, *(line.cells.get(column, "").strip() for column in columns)],
            line.section,
            line.found,
        )
        for line in table.lines
    ]
    names = ["", *(column.rstrip("+") for column in columns)]
    words = [place for place, column in enumerate(names) if column in ("", "verdict")]
    return Table(name, table.title + about, names, rows, table.caption, words).trimmed()


def _gaps(found: Findings, model: ModelSummary, about: str) -> Figure:
    marks = []
    for gap, line in zip(
        rows_of(model, found.default_persona), tables.BY_MODEL["gaps"](found, model).lines, strict=True
    ):
        if line.bar and gap.ci_low is not None and gap.verdict != "too_few":
            places, times = digits(gap), 10 if gap.level == "per year" else 1
            beside = {
                f"{row.baseline} baseline": row.rater_estimate * times
                for row in rows_of(model, found.baselines)
                if (row.attribute, row.level) == (gap.attribute, gap.level) and row.rater_estimate is not None
            }
            figure = estimate(gap.rater_estimate, gap.ci_low, gap.ci_high, places)
            label = gap.level + (" (drawn per 10)" if times > 1 else "")
            marks.append(Mark(line.section, label, *line.bar, figure, line.found, beside))
    caption = (
        "The gap over raters, with its 95% interval, for groups large enough to test. A solid point holds "
        "after correction. The baselines have no persona, and are context."
    )
    axis = "further from this group than from the reference, in scale points"
    return Figure("gaps", f"Default persona{about}", caption, axis, marks)


def _shifts(found: Findings, model: ModelSummary, about: str) -> Figure:
    marks = []
    for shift, line in zip(
        rows_of(model, found.shifts), tables.BY_MODEL["shifts"](found, model).lines, strict=True
    ):
        if shift.kind == "grid" or not shift.level:
            low, high = shift.size.ci_low, shift.size.ci_high
            figure = number(shift.delta_mu) + (f" [{number(low)}, {number(high)}]" if low is not None else "")
            marks.append(
                Mark(
                    line.section,
                    line.label,
                    shift.delta_mu,
                    low,
                    high,
                    figure,
                    line.found,
                    series=shift.condition,
                )
            )
    floors = {"asked again": model.repeat_floor, "reworded": model.wording_floor}
    rules = {f"noise: {name}": floor for name, floor in floors.items() if floor is not None}
    placebo = any(mark.series == "placebo" for mark in marks)
    caption = "How far a persona moves the answer from the plain one, with 95% intervals. " + (
        "A solid bar differs from placebo after correction."
        if placebo
        else "There are no placebo answers to compare with, and noise alone makes Δμ positive."
    )
    title = ("Persona against placebo" if placebo else "Persona effects") + about
    return Figure("shifts", title, caption, "Δμ, in scale points", marks, bars=True, rules=rules)


def _run(run: Run) -> dict[str, object]:
    """Its `reason` is left out, since that may quote a reply, and a reply its persona."""
    made: dict[str, object] = {
        "state": run.state,
        "requests": f"{run.done + run.failed:,} of {run.planned:,}: {describe.outcomes(run)}",
        "provider": run.provider,
    }
    if not run.order:
        return made
    templates = {
        f"wording {place}, {name}": text
        for place, wording in enumerate(run.definition["wordings"], 1)
        for name, text in wording.items()
    }
    return made | {
        "versions": run.versions or "not reported",
        "asked for": dict(run.spec),
        "applied": dict(run.applied),
        "design": run.order["design"],
        "in a batch": run.order["batch"],
        "cost": dollars(run.cost_usd),
        **{name: run.definition[name] for name in ("question", "scale", "placebos")},
        **templates,
    }


def _manifest(draft: Draft, session: Session, found: Findings, raters: bool) -> None:
    annotation, tasks = session.annotation, {}
    for name in annotation.tasks():
        summary, left_out = annotation.summary(name), Counter[str]()
        for entry in summary.left_out:
            left_out[flagged(entry.reason, of_personas_only=entry.stage == "personas")] += entry.ratings
        tasks[name] = {
            "source": summary.source,
            "stored": describe.stored(summary),
            "scale": str(annotation.task(name).scale),
            "attributes": summary.attributes,
            "ratings left out": dict(left_out) or "none",
            "who was left out": describe.left_out(summary, None) if raters else None,
        }
    runs = {f"{run.label} on {run.task}": _run(run) for run in annotation.runs()}
    for run in annotation.runs():
        if run.provider == "imported":
            draft.limit(
                f"The answers of {run.label} on {run.task} were made elsewhere. Their prompts, model version "
                "and settings are not on record here."
            )
    setup = asdict(found.setup) | {"attributes": found.setup.attributes or "all"}
    draft.add("manifest", facts("tasks", "Human ratings", tasks | {"set-up of the analysis": setup}))
    draft.add("manifest", facts("runs", "Models and prompts", runs))
    draft.manifest |= {"tasks": tasks, "setup": found.setup, "runs": runs}
