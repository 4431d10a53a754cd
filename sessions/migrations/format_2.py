"""Format 1 to 2.

All results move into one table, under explicit keys. They are marked as measured by release 0.2.0, and are
`associated` only if they beat random lists. The built-in lexicons state their language, and the device leaves
the settings.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sessions import keys, results
from sessions.migrations.format_1_keys import new_keys
from sessions.store import Store

RELEASE = "0.2.0"
BUILT_IN = ("default", "bennion2024", "caliskan2017")
SPECIFIC_BELOW = 0.05
OLD_SEALED = """
    SELECT 'the audit', value || (
        SELECT json_group_array(evidence) FROM (SELECT evidence FROM result_scores ORDER BY key)
    ) FROM state WHERE key = 'audit.findings'
    UNION ALL SELECT 'the analysis', value FROM state WHERE key = 'analysis.findings'
    UNION ALL SELECT 'the ' || kind || ' ' || name, basis || result FROM inquiries
    UNION ALL SELECT 'the pin ' || key || ' ' || row, pin FROM pins
"""
"""The name of each of format 1's seals, and the text that it covers."""

JsonObject = dict[str, Any]
Read = Callable[[str], Any]


class Entry(NamedTuple):
    """The arguments of `results.put`."""

    kind: str
    key: str
    name: str
    payload: object
    arrays: bytes | None = None


def migrate(store: Store) -> None:
    with store.write() as db:
        for version, text in store.read("SELECT id, lexicon FROM lexicon_versions"):
            lexicon = json.loads(text)
            lexicon["language"] = "en" if lexicon["name"] in BUILT_IN else None
            db.execute("UPDATE lexicon_versions SET lexicon = ? WHERE id = ?", [json.dumps(lexicon), version])
        if settings := store.get("audit.settings"):
            store.put("audit.settings", {name: value for name, value in settings.items() if name != "device"})
        renamed = new_keys(store)
        read = _reader(store, renamed)
        for name, text in store.read("SELECT * FROM state WHERE key IN ('audit.seen', 'audit.frozen')"):
            store.put(name, read(text))
        for entry in [*_audit(store, read, renamed), *_analysis(store), *_pins(store, read)]:
            results.put(store, *entry)
        for kind, name, made_at, basis, text in store.read("SELECT * FROM inquiries ORDER BY rowid"):
            key = " ".join(renamed.get(old, old) for old in json.loads(basis))
            number = results.put(store, kind, key, name, read(text))
            db.execute("UPDATE results SET made_at = ? WHERE id = ?", [made_at, number])
        # A broken seal is kept, for no result, so that `verify` still finds an earlier edit.
        for number, name in enumerate(_broken_seals(store), 1):
            db.execute("INSERT INTO seals VALUES (?, ?, '')", [-number, name])
        db.execute("DELETE FROM state WHERE key IN ('audit.findings', 'audit.packages', 'analysis.findings')")
        for table in ("result_scores", "inquiries", "pins", "old_seals"):
            db.execute(f"DROP TABLE {table}")


def _broken_seals(store: Store) -> list[str]:
    actual = {(name, hashlib.sha256(text.encode()).hexdigest()) for name, text in store.read(OLD_SEALED)}
    sealed = set(map(tuple, store.read("SELECT * FROM old_seals")))
    return sorted({name for name, _ in actual ^ sealed})


def _reader(store: Store, renamed: dict[str, str]) -> Read:
    """Reads JSON of the audit, and brings every object in it up to date, however deep it lies."""

    def effect(result: JsonObject) -> tuple[object, ...]:
        return result["dataset"], result["dimension"], result["effect_size"]

    shares = {effect(own): own["random_share"] for own in store.get("audit.findings", {}).get("results", [])}

    def upgraded(record: JsonObject) -> JsonObject:
        for name in ("key", "settings"):  # The second is in the snapshots of a plan.
            if isinstance(record.get(name), str):
                record[name] = renamed.get(record[name], record[name])
        if "rows_x" in record and "verdict" in record:
            record["measured_by"] = RELEASE
            # A mitigation kept its copy of the audit's result without the share of random lists.
            if record["random_share"] is None and not record["fitted"]:
                record["random_share"] = shares.get(effect(record))
            share = record["random_share"]
            if record["verdict"] == "associated" and (share is None or share >= SPECIFIC_BELOW):
                record["verdict"] = "unspecific"
        return record

    return lambda text: json.loads(text, object_hook=upgraded)


def _audit(store: Store, read: Read, renamed: dict[str, str]) -> Iterator[Entry]:
    if not (rows := store.read("SELECT value FROM state WHERE key = 'audit.findings'")):
        return
    found = read(rows[0][0])
    layouts = {
        "results": ("result", "{dataset}: {dimension}"),
        "encoder_results": ("encoder result", "{dimension}"),
        "leans": ("lean", "{dataset}: {dimension}"),
        "datasets": ("coverage", "{name}"),
        "differences": ("difference", "{dataset} less {baseline}: {dimension}"),
    }
    for listed, (kind, name) in layouts.items():
        for record in found.get(listed, []):
            yield Entry(kind, record["key"], name.format(**record), record)
    names = {own["key"]: f"{own['dataset']}: {own['dimension']}" for own in found["results"]}
    for old_key, evidence, scores in store.read("SELECT key, evidence, scores FROM result_scores"):
        key = renamed.get(old_key, old_key)
        yield Entry("scores", key, names.get(key, ""), json.loads(evidence), scores)
    made_with = {"identity": found["encoder"], "packages": store.get("audit.packages")}
    yield Entry("encoder", keys.ENCODER_KEY, "", made_with)


def _analysis(store: Store) -> Iterator[Entry]:
    if saved := store.get("analysis.findings"):
        basis = saved.pop("basis")
        yield Entry("analysis", keys.analysis_key(basis["stamp"], basis["setup"], method=1), "", saved)


def _pins(store: Store, read: Read) -> Iterator[Entry]:
    for row, text, scores in store.read("SELECT row, pin, scores FROM pins ORDER BY rowid"):
        pin = read(text)
        result = pin["result"]
        name = f"{result['dataset']}, {result['dimension']}" + (f", row {row:,}" if row else "")
        yield Entry("pin", result["key"], name, pin, scores)
