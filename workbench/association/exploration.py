"""Which results are exploratory: those whose analysis was changed after results were seen, or after a freeze.

A session keeps a snapshot of the analysis for each dataset, taken when its results are first seen. Freezing
never replaces one, so it cannot clear the mark. It sets the snapshot of datasets that are still unseen.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from sessions import audits
from sessions.store import Store
from workbench.association.plan import Pair, Plan
from workbench.association.results import Findings
from workbench.corpus.dataset import Dataset
from workbench.files import digest

SEEN, FROZEN = "audit.seen", "audit.frozen"
Snapshot = dict[str, Any]


@dataclass(frozen=True)
class Edit:
    """One entry of the lists' history. `in_use` is false for one that was undone."""

    version: int
    made_at: str
    change: str
    in_use: bool
    after_results: bool
    frozen_at: str | None


def _snapshot(plan: Plan) -> Snapshot:
    parts: dict[str, list[str]] = {}
    for dataset in plan.datasets:
        parts.setdefault(dataset.content, []).append(digest(dataset.key))
    return {
        "lists": {
            d.name: digest([sorted(words.words) for words in d.lists.values()], sorted(d.exclude))
            for d in plan.lexicon.dimensions
        },
        "masks": {d.name: digest(sorted(d.mask)) for d in plan.lexicon.dimensions},
        "settings": plan.settings_key,
        "parts": parts,
    }


def _stamped(store: Store, plan: Plan) -> Snapshot:
    last = max((row["id"] for row in audits.versions(store)), default=0)
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return _snapshot(plan) | {"at": now, "version": audits.head(store), "last_version": last}


def freeze(store: Store, plan: Plan) -> None:
    with store.write():
        store.put(FROZEN, [*store.get(FROZEN, []), _stamped(store, plan)])


def note_seen(store: Store, plan: Plan, findings: Findings) -> None:
    """Take the snapshot of each dataset that has its first result."""
    measured = {result.dataset for result in findings.results if result.effect_size is not None}
    contents = {dataset.content for dataset in plan.datasets if dataset.name in measured}
    if contents <= store.get(SEEN, {}).keys():
        return
    with store.write():
        seen, now = store.get(SEEN, {}), _stamped(store, plan)
        earlier = next(iter([*store.get(FROZEN, [])[-1:], *seen.values()]), now)
        now |= {part: earlier[part] for part in ("lists", "masks", "settings") if part in earlier}
        store.put(SEEN, seen | dict.fromkeys(contents - seen.keys(), now))


def reasons(store: Store, plan: Plan, pairs: Iterable[Pair]) -> dict[Pair, str | None]:
    """What makes each pair's result exploratory, if anything does."""
    now, seen, frozen = _snapshot(plan), store.get(SEEN, {}), store.get(FROZEN, [None])[-1]

    def reason(dataset: Dataset, dimension: str) -> str | None:
        for then, event in (
            (seen.get(dataset.content), "results were seen"),
            (frozen, "the plan was frozen"),
        ):
            if then is None:
                continue
            then = now | then  # Format 1 does not require `masks`.
            if any(then[part].get(dimension) != now[part][dimension] for part in ("lists", "masks")):
                return f"the lists of {dimension} were changed after {event}"
            if then["settings"] != now["settings"]:
                return f"the settings or the person rule were changed after {event}"
            if dataset.content in then["parts"] and digest(dataset.key) not in then["parts"][dataset.content]:
                return f"the fields or the slice were chosen after {event}"
        return None

    return {pair: reason(plan.dataset(pair[0]), pair[1]) for pair in pairs}


def marked(store: Store, plan: Plan, findings: Findings) -> Findings:
    why = reasons(store, plan, (result.pair for result in findings.results))
    return replace(
        findings,
        results=[replace(result, exploratory=why[result.pair]) for result in findings.results],
        differences=[
            replace(d, exploratory=why[d.dataset, d.dimension] or why[d.baseline, d.dimension])
            for d in findings.differences
        ],
    )


def frozen_at(store: Store) -> str | None:
    """When the plan was last frozen."""
    return next((str(snapshot["at"]) for snapshot in store.get(FROZEN, [])[-1:]), None)


def history(store: Store) -> list[Edit]:
    versions = audits.versions(store)
    parents = {row["id"]: row["parent"] for row in versions}
    in_use, at = set(), audits.head(store)
    while at:
        in_use.add(at)
        at = parents[at]
    first_seen = min((s["last_version"] for s in store.get(SEEN, {}).values()), default=float("inf"))
    freezes = {snapshot["version"]: snapshot["at"] for snapshot in store.get(FROZEN, [])}
    return [
        Edit(n, made_at, change, n in in_use, parent is not None and n > first_seen, freezes.get(n))
        for n, parent, made_at, change in (tuple(row.values()) for row in versions)
    ]
