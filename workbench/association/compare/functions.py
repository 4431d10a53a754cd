"""Intersections, the recipe, a challenge or a mitigation in one call.

Datasets, `lexicon`, `fields`, `session`, `watch` and `settings` are as for `audit`.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workbench.association.auditor import Auditor
from workbench.association.challenge.results import Challenge
from workbench.association.compare.inquiries import Inquirer
from workbench.association.compare.results import Intersection, Replication
from workbench.association.functions import audit_of, placed, planned, shared_materials
from workbench.association.lexicon import Lexicon
from workbench.association.mitigation.export import destination
from workbench.association.mitigation.results import Preview, Steps
from workbench.errors import UserError
from workbench.progress import finish


@contextmanager
def _opened(
    *data: Any,
    dimensions: Iterable[str] = (),
    lexicon: str | Path | Lexicon | None = None,
    fields: Iterable[str] = (),
    session: str | Path | None = None,
    watch: Any = None,
    **settings: Any,
) -> Iterator[tuple[Inquirer, list[str]]]:
    """An inquirer, and the datasets' names. A dataset may be given by its name in the session."""
    with audit_of(session) as saved:
        plan, names = planned(saved, lexicon, settings), []
        for name in dimensions:
            plan.lexicon[name]  # A mistyped one is refused before any work.
        for given in data:
            if known := next((d for d in plan.datasets if isinstance(given, str) and d.name == given), None):
                dataset = known.with_fields(fields) if fields else known
            else:
                dataset = placed(plan, given, fields, watch)
            plan = plan.with_dataset(dataset)
            names.append(dataset.name)
        if saved:
            saved.adopt(plan)
        yield Inquirer(Auditor(shared_materials(None)), plan, saved), names


def intersect(data: Any, dimension: str, within: str, **options: Any) -> Intersection:
    """The effect of `dimension` in the rows that mention each group of `within`."""
    with _opened(data, dimensions=[dimension, within], **options) as (inquirer, [name]):
        return finish(inquirer.intersect((name, dimension), within), options.get("watch"))


def bennion(mitigated: Any = "occuquest", baseline: Any = "alpaca", **options: Any) -> Replication:
    """Bennion's design on real rows: his lists, 785 rows of each dataset, seed 42."""
    with _opened(mitigated, baseline, **options) as (inquirer, [first, second]):
        return finish(inquirer.bennion(first, second), options.get("watch"))


def challenge(data: Any, dimension: str, second_encoder: str | None = None, **options: Any) -> Challenge:
    """Every check on one result."""
    with _opened(data, dimensions=[dimension], **options) as (inquirer, [name]):
        return finish(inquirer.challenge((name, dimension), second_encoder), options.get("watch"))


def mitigate(
    data: Any,
    steps: Steps | str | Sequence[str],
    output: str | Path | None = None,
    overwrite: bool = False,
    second_encoder: str | None = None,
    **options: Any,
) -> Preview:
    """Preview a mitigation and, given `output`, export it. `steps` may be just the dimensions to reduce."""
    if not isinstance(steps, Steps):
        steps = Steps(dimensions=[steps] if isinstance(steps, str) else steps)
    if steps.empty:
        raise UserError("Say what to drop: a dimension to reduce, a filter, rows, or something to balance.")
    data = list(data) if isinstance(data, Iterator) else data  # The export reads the rows again.
    with _opened(data, dimensions=steps.dimensions, **options) as (inquirer, [name]):
        if output:
            destination(output, inquirer.plan.datasets, overwrite)
        found = finish(inquirer.preview(name, steps, second_encoder), options.get("watch"))
        if output:
            passed_in = not isinstance(data, str) and not inquirer.plan.dataset(name).source.location
            inquirer.export(found, output, overwrite, data if passed_in else None)
        return found
