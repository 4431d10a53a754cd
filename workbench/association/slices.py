"""Slices: parts of a dataset, each of which is audited as a dataset of its own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.association.plan import Plan
from workbench.corpus.corpus import Corpus
from workbench.corpus.dataset import Dataset
from workbench.corpus.importing import restore
from workbench.corpus.layouts import SIDES, TOOL
from workbench.errors import UserError
from workbench.jobs.progress import finish
from workbench.stats.arrays import Flags, Indices
from workbench.text.display import one_line

MOST_SLICES = 30


def column_values(corpus: Corpus, field: str) -> tuple[list[str], Indices]:
    """A column's values in lower case, and each row's place among them, or -1. A list's first counts."""
    places: dict[str, int] = {}
    value_of = np.full(len(corpus), -1)
    for rows, texts in corpus.column(field):
        found = [places.setdefault(text, len(places)) for text in pc.utf8_lower(texts).to_pylist()]
        value_of[rows[::-1]] = found[::-1]
    return list(places), value_of


def rows_with(corpus: Corpus, field: str, value: str) -> Flags:
    """The rows in which a column has a value, in any letter case. If there are none, says what it holds."""
    found = corpus.having(field, value)
    if not found.any():
        values, value_of = column_values(corpus, field)
        common = Counter(value_of[value_of >= 0].tolist()).most_common(10)
        listed = ", ".join(f"{one_line(values[place], 40)} ({count:,})" for place, count in common)
        raise UserError(f"No row of {corpus.dataset.name} has {field}={value}. Its commonest are {listed}.")
    return found


def slices_of(dataset: Dataset, by: str) -> list[Dataset]:
    """`by` is COLUMN (each of its values), COLUMN=VALUE, "role", "field" or "preference"."""
    name, equals, value = (piece.strip() for piece in by.partition("="))
    available = [field.name for field in dataset.available]
    parts = {
        "role": [field.name for field in dataset.available if field.is_role and field.name != TOOL],
        "field": list(dataset.fields),
        "preference": [side for side in SIDES if side in available],
    }.get(name.lower())
    if parts is not None and not equals and name.lower() not in available:
        if len(parts) < 2:
            raise UserError(
                f"{dataset.name} cannot be sliced by {name}: it has {', '.join(parts) or 'none'}, and a "
                f"comparison needs two. Its fields are {', '.join(available)}."
            )
        return [replace(dataset, name=f"{dataset.name}[{part}]", fields=(part,)) for part in parts]
    if dataset.where:
        raise UserError(f"{dataset.name} is a slice by a column already. Slice the whole dataset instead.")
    field = dataset.field_named(name)
    finish(restore(dataset))
    corpus = Corpus(dataset)
    if equals:
        rows_with(corpus, field, value)
    values = [value.lower()] if equals else sorted(column_values(corpus, field)[0])
    if len(values) > MOST_SLICES:
        raise UserError(
            f"{field} has {len(values):,} values in {dataset.name}, and the limit is {MOST_SLICES} slices. "
            f"Name those that you want, as {field}=VALUE."
        )
    return [replace(dataset, name=f"{dataset.name}[{field}={v}]", where=(field, v)) for v in values]


def with_slices(plan: Plan, dataset: Dataset, ways: Iterable[str]) -> Plan:
    for way in ways:
        for part in slices_of(dataset, way):
            plan = plan.with_dataset(part)
    return plan
