"""An audit's findings as stored results: one for each entry, under that entry's key."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sessions import audits, results
from sessions.keys import ENCODER_KEY
from sessions.store import Store
from workbench.association.plan import Plan
from workbench.association.results import Findings
from workbench.text.records import from_json

if TYPE_CHECKING:
    from workbench.association.auditor import Auditor

LISTS = {
    "result": "results",
    "encoder result": "encoder_results",
    "lean": "leans",
    "coverage": "datasets",
    "difference": "differences",
}
"""Each kind of entry, and the list of `Findings` that holds it."""
ENCODER = "encoder"
"""The one result of this kind says which encoder and packages made the others."""
SCORES = "scores"
"""Its arrays are the scores of a result's passages, and its payload quotes a few of them."""


def load(store: Store, plan: Plan) -> Findings:
    """The stored findings that hold for the plan."""
    payloads: dict[str, Any] = {name: [] for name in LISTS.values()}
    for stored in results.every(store, *LISTS):
        payloads[LISTS[stored.kind]].append(stored.payload)
    return from_json(Findings, payloads | {"encoder": made_with(store).get("identity")}).current(plan)


def made_with(store: Store) -> dict[str, Any]:
    """The `identity` of the encoder and the versions of the `packages`, once something is stored."""
    return next((stored.payload for stored in results.every(store, ENCODER)), {})


def _entries(findings: Findings, auditor: "Auditor") -> Iterator[tuple[str, str, str, Any]]:
    """The kind, key, name and record of each. A verdict depends on the other results, so none is stored."""
    for judged in findings.results:
        if (measured := auditor.measured[judged.key]).evidence is not None:
            yield "result", judged.key, ": ".join(judged.pair), measured.result
    for weat in findings.encoder_results:
        yield "encoder result", weat.key, weat.dimension, weat
    for lean in findings.leans:
        yield "lean", lean.key, f"{lean.dataset}: {lean.dimension}", lean
    for coverage in findings.datasets:
        yield "coverage", coverage.key, coverage.name, coverage
    for change in findings.differences:
        yield "difference", change.key, f"{change.name}: {change.dimension}", change


def save(store: Store, plan: Plan, auditor: "Auditor") -> None:
    """Store what the auditor has finished, and drop what no longer holds. Call it in a transaction."""
    from workbench.files.versions import versions

    findings = auditor.findings(plan)
    identity = findings.encoder and asdict(findings.encoder)
    holding = plan.all_keys if made_with(store).get("identity") == identity else set()
    results.drop(store, [old for old in results.every(store, *LISTS, SCORES) if old.key not in holding])
    before = {(old.kind, old.key, old.name): old.text for old in results.every(store, *LISTS, SCORES)}
    for kind, key, name, record in _entries(findings, auditor):
        payload = asdict(record)
        if json.dumps(payload) == before.get((kind, key, name)):
            continue
        results.put(store, kind, key, name, payload)
        if kind == "result":
            measured = auditor.measured[key]
            results.put(store, SCORES, key, name, measured.evidence, measured.scores.to_bytes())
            # Measured again, on vectors that were made again, an effect differs in its last digits.
            if not findings.differences:
                results.drop(store, results.every(store, "difference"))
    results.put(store, ENCODER, ENCODER_KEY, "", {"identity": identity, "packages": versions()})
    if findings.encoder:
        vectors = auditor.materials.encoder(plan.settings).known_words
        words = {word for dimension in plan.lexicon.dimensions for word in dimension.words} & vectors.keys()
        packed = {word: vectors[word].tobytes() for word in words}
        audits.put_vectors(store, findings.encoder.name, findings.encoder.revision, packed)
