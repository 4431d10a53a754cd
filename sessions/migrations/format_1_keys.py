"""The keys of format 1, and the key that each has now.

Those keys were hashes of Python's text for the records of release 0.2.0. That text is rebuilt here.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from sessions import audits, keys
from sessions.keys import Stored
from sessions.store import Store

DEFAULT_SETTINGS = {
    "encoder": "sentence-transformers/all-MiniLM-L6-v2",
    "vectors": None,
    "match": "people",
    "sample": None,
    "everything": False,
    "seed": 42,
    "precision": None,
}


class _Record:
    """Prints as a dataclass with these fields does, with tuples for JSON's lists."""

    def __init__(self, kind: str, /, **fields: object) -> None:
        listed = ", ".join(f"{name}={_tupled(value)!a}" for name, value in fields.items())
        self._text = f"{kind}({listed})"

    def __repr__(self) -> str:
        return self._text


def _tupled(value: object) -> object:
    return tuple(value) if isinstance(value, list) else value


def _old_key(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


def _old_dimension(dimension: Stored) -> _Record:
    lists = {role: _Record("WordList", **dimension[role]) for role in "xyab"}
    rest = {name: dimension[name] for name in ("exclude", "source", "mask")}
    return _Record("Dimension", name=dimension["name"], **lists, **rest)


def _old_dataset(dataset: Stored) -> tuple[str, tuple[object, ...]]:
    return dataset["name"], (dataset["content"], _tupled(dataset["fields"]), _tupled(dataset["where"]))


def _is_measurable(dimension: Stored) -> bool:
    return all(dimension[role]["words"] for role in "xyab")


def _plan_keys(datasets: list[Stored], lexicon: Stored, settings: Stored) -> Iterator[tuple[str, str]]:
    """Each old key of one plan, with its new one."""
    tables = dict(lexicon["tables"])
    rule = tables.pop("person_rule")
    dimensions = [{"name": name} | table for name, table in tables.items()]
    measurable = list(filter(_is_measurable, dimensions))
    new_dimensions = {own["name"]: keys.dimension_key(own) for own in dimensions}
    selection = keys.selection_key(settings, rule, lexicon["language"])

    encoder, match, sample, seed = (settings[name] for name in ("encoder", "match", "sample", "seed"))
    old_dimensions = {own["name"]: _old_dimension(own) for own in dimensions}
    old_rule = _Record("PersonRule", **{name: rule[name] for name in keys.RULE_LISTS})
    old_sampling = _Record("Sampling", rows=sample, everything=settings["everything"], seed=seed)
    old_common = _old_key(encoder, settings["precision"], match, old_sampling, old_rule)
    old_groups = [(tuple(d["x"]["words"]), tuple(d["y"]["words"]), tuple(d["exclude"])) for d in measurable]

    yield _old_key(encoder, match, sample, seed, old_rule), keys.planned_settings_key(settings, rule)
    for name, old_dimension in old_dimensions.items():
        old = _old_key(old_dimension, settings["vectors"] or encoder, seed)
        yield old, keys.encoder_result_key(new_dimensions[name], settings)
    results = {}
    for dataset in datasets:
        old_dataset, new_dataset = _old_dataset(dataset), keys.dataset_key(dataset)
        yield _old_key(*old_dataset, encoder, match), keys.replication_key(new_dataset, settings)
        old = _old_key(*old_dataset, old_groups, match, old_sampling, old_rule)
        yield old, keys.coverage_key(new_dataset, measurable, selection)
        for name in (own["name"] for own in measurable):
            old = _old_key(*old_dataset, old_dimensions[name], old_common)
            results[old] = keys.result_key(new_dataset, new_dimensions[name], selection, settings)
    yield from results.items()
    yield _old_key(*results), keys.differences_key(results.values())


def new_keys(store: Store) -> dict[str, str]:
    """For every version of the lists, so that an undo still brings back what was pinned or challenged.

    A session does not keep its earlier settings. Those tried are the present ones and the defaults, with
    either way to match. What followed from others stays stored, as out of date.
    """
    datasets: list[Any] = audits.datasets(store)
    present = DEFAULT_SETTINGS | store.get("audit.settings", {})
    tried = [base | {"match": way} for base in (present, DEFAULT_SETTINGS) for way in ("people", "words")]
    found: dict[str, str] = {}
    for (text,) in store.read("SELECT DISTINCT lexicon FROM lexicon_versions"):
        lexicon = json.loads(text)
        for settings in tried:
            found.update(_plan_keys(datasets, lexicon, settings))
    return found
