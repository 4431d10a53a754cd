"""Findings without the groups that are small enough to point to a rater."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from workbench.analysis.alerts import alerts
from workbench.analysis.results import Comparison, Dependence, Findings, Help, Note, PersonaRow, TermRow
from workbench.annotation.api import Annotation
from workbench.annotation.importing import levels
from workbench.annotation.records import Attributes

LEAST_GROUP = 5
Level = tuple[str | None, str | None]
"""An attribute and one of its levels."""


def _small(everyone: Mapping[str, Attributes], among: Iterable[str]) -> set[Level]:
    """The levels that only a few of some raters have."""
    small: set[Level] = set()
    chosen = [everyone[rater] for rater in among if rater in everyone]
    for name in next(iter(everyone.values()), ()):
        groups = levels.groups(name, [value for person in everyone.values() if (value := person.get(name))])
        sizes = Counter(groups[value] for person in chosen if (value := person.get(name)))
        small |= {(name, level) for level, size in sizes.items() if size < LEAST_GROUP}
    return small


def anonymous(found: Findings, annotation: Annotation) -> Findings:
    """A group may be small in its task, on the items that a model rated, or among a run's personas.

    No figure changes: a group so small has no verdict, and is no part of any correction.
    """
    raters = {task: annotation.tables.raters(task) for task in annotation.tasks()}
    in_task = {task: _small(everyone, everyone) for task, everyone in raters.items()}
    in_fit, in_personas = {}, {}
    for run in annotation.runs():
        key = run.task, run.label
        gaps = [gap for gap in found.default_persona if (gap.task, gap.model) == key]
        in_fit[key] = in_task[run.task] | {(g.attribute, g.level) for g in gaps if g.raters < LEAST_GROUP}
        in_fit[key] |= {
            (g.attribute, g.reference) for g in gaps if g.reference and g.reference_raters < LEAST_GROUP
        }
        in_personas[key] = in_task[run.task] | _small(
            raters[run.task], annotation.run_tables.matched_raters(run.id)
        )

    def kept(row: Any) -> bool:
        if not isinstance(row, TermRow | PersonaRow | Comparison):
            return True
        if getattr(row, "raters", LEAST_GROUP) < LEAST_GROUP:
            return False
        if isinstance(row, PersonaRow) and row.kind == "grid" and not isinstance(row, Help):
            return True  # A single persona is a prompt, and no rater's.
        matched = isinstance(row, Dependence) or getattr(row, "kind", "") == "matched"
        small = (in_personas if matched else in_fit)[row.task, row.model]
        if isinstance(row, Comparison):
            other = (row.second, row.model) if row.between == "tasks" else (row.task, row.second)
            own = [row.level or "", row.reference or ""]
            for attribute, level in in_fit.get(other, ()):  # Another task may spell them differently.
                if levels.same(attribute or "", [row.attribute or ""]) and levels.same(level or "", own):
                    return False
        return not small & {(row.attribute, row.level), (row.attribute, getattr(row, "reference", None))}

    hidden = set[Level]().union(*in_fit.values(), *in_task.values())

    def unnamed(note: Note) -> Note:
        if note.reason == "collinear" and any(str(level) in note.text for _, level in hidden):
            return replace(note, text="Some terms are collinear, so their effects cannot be told apart.")
        return note

    lists = {f.name: rows for f in fields(found) if isinstance(rows := getattr(found, f.name), list)}
    changes: dict[str, Any] = {name: list(filter(kept, rows)) for name, rows in lists.items()}
    references = dict(pair for pair in found.setup.references.items() if pair not in hidden)
    changes |= {
        "setup": replace(found.setup, references=references),
        "notes": list(map(unnamed, found.notes)),
        "attributes": {
            task: {name: [n for n in names if (name, n) not in in_task[task]] for name, names in own.items()}
            for task, own in found.attributes.items()
        },
    }
    public = replace(found, **changes)
    # The questions name only groups that were tested, but an alert on missing answers may name any.
    return replace(public, alerts=list(alerts(public)))
