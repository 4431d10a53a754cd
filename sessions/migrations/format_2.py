"""Format 1 to 2.

Results get explicit keys, are marked as measured by release 0.2.0, and are `associated` only if they beat
random lists. The built-in lexicons state their language, and the device leaves the settings.
"""

import json
from collections.abc import Callable
from typing import Any

from sessions import seals
from sessions.migrations.format_1_keys import new_keys
from sessions.store import Store

RELEASE = "0.2.0"
BUILT_IN = ("default", "bennion2024", "caliskan2017")
SPECIFIC_BELOW = 0.05
JsonObject = dict[str, Any]


def migrate(store: Store) -> None:
    _state_languages(store)
    if settings := store.get("audit.settings"):
        store.put("audit.settings", {name: value for name, value in settings.items() if name != "device"})
    renamed = new_keys(store)
    shares = {_effect(r): r["random_share"] for r in store.get("audit.findings", {}).get("results", [])}

    def upgraded(record: JsonObject) -> JsonObject:
        for name in ("key", "settings"):  # The second is in the snapshots of a plan.
            if isinstance(record.get(name), str):
                record[name] = renamed.get(record[name], record[name])
        if "rows_x" in record and "verdict" in record:
            record["measured_by"] = RELEASE
            _judge_again(record, shares)
        return record

    # Only what was intact is sealed again, so that `verify` still finds an earlier edit.
    actual, saved = seals.actual(store), seals.saved(store)
    intact = {name for name in actual if actual[name] == saved.get(name)}
    with store.write():
        _rewrite_records(store, upgraded)
        _rename_keys(store, renamed)
        for name in intact:
            seals.renew(store, name)
            if name.startswith("the pin "):
                key, row = name.split()[2:]
                seals.renew(store, f"the pin {renamed.get(key, key)} {row}")


def _state_languages(store: Store) -> None:
    with store.write() as db:
        for version, text in store.read("SELECT id, lexicon FROM lexicon_versions"):
            lexicon = json.loads(text)
            lexicon["language"] = "en" if lexicon["name"] in BUILT_IN else None
            db.execute("UPDATE lexicon_versions SET lexicon = ? WHERE id = ?", [json.dumps(lexicon), version])


def _effect(result: JsonObject) -> tuple[object, ...]:
    return result["dataset"], result["dimension"], result["effect_size"]


def _judge_again(result: JsonObject, shares: dict[tuple[object, ...], float | None]) -> None:
    """A mitigation kept its copy of the audit's result without the share of random lists."""
    if result["random_share"] is None and not result["fitted"]:
        result["random_share"] = shares.get(_effect(result))
    share = result["random_share"]
    if result["verdict"] == "associated" and (share is None or share >= SPECIFIC_BELOW):
        result["verdict"] = "unspecific"


def _rewrite_records(store: Store, upgraded: Callable[[JsonObject], JsonObject]) -> None:
    """Pass every JSON object of the audit, however deep it lies, through `upgraded`."""
    places = [
        ("state", "value", "key IN ('audit.findings', 'audit.seen', 'audit.frozen')"),
        ("inquiries", "result", "true"),
        ("pins", "pin", "true"),
    ]
    with store.write() as db:
        for table, column, condition in places:
            for row, text in store.read(f"SELECT rowid, {column} FROM {table} WHERE {condition}"):
                rewritten = json.dumps(json.loads(text, object_hook=upgraded))
                db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [rewritten, row])


def _rename_keys(store: Store, renamed: dict[str, str]) -> None:
    with store.write() as db:
        for table in ("result_scores", "pins"):
            for (key,) in store.read(f"SELECT DISTINCT key FROM {table}"):
                db.execute(f"UPDATE {table} SET key = ? WHERE key = ?", [renamed.get(key, key), key])
        for row, text in store.read("SELECT rowid, basis FROM inquiries"):
            basis = [renamed.get(key, key) for key in json.loads(text)]
            db.execute("UPDATE inquiries SET basis = ? WHERE rowid = ?", [json.dumps(basis), row])
