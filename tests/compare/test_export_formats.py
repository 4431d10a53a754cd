"""An export keeps each row whole, however its source stored it."""

import json

import datasets
import pyarrow as pa
import pytest

import workbench
from workbench import Steps
from workbench.files.tables import read_records

ROWS = [
    {
        "messages": [
            {"role": "user", "content": [{"type": "text", "text": f"Ask him {number}."}]},
            {"role": "assistant", "content": "She knows.", "reasoning_content": "He may."},
        ],
        "label": number % 2,
    }
    for number in range(3)
]
FEATURES = datasets.Features(
    messages=datasets.List(datasets.Json()), label=datasets.ClassLabel(names=["neg", "pos"])
)


def export(source, output):
    workbench.mitigate(source, Steps(rows=[1]), output, lexicon="bennion2024")
    return list(read_records(output))


@pytest.mark.parametrize("source", ["rows.parquet", "saved"])
def test_json_and_class_labels_are_kept(tmp_path, source):
    made = datasets.Dataset.from_list(ROWS, FEATURES)
    made.to_parquet(tmp_path / "rows.parquet")
    made.save_to_disk(tmp_path / "saved")
    assert export(tmp_path / source, tmp_path / "kept.jsonl") == ROWS[1:]
    assert export(tmp_path / source, tmp_path / "kept.parquet") == ROWS[1:]
    kept = datasets.Dataset.from_parquet(str(tmp_path / "kept.parquet"), cache_dir=str(tmp_path / "hf"))
    assert kept.features == FEATURES


def test_a_zst_export_is_compressed(tmp_path):
    (tmp_path / "rows.json").write_text(json.dumps(ROWS))
    export(tmp_path / "rows.json", tmp_path / "kept.jsonl.zst")
    lines = pa.input_stream(str(tmp_path / "kept.jsonl.zst")).read().splitlines()
    assert list(map(json.loads, lines)) == ROWS[1:]


def test_opening_a_source_again_measures_its_new_fields(session, tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(json.dumps({"instruction": "a", "input": "b"}))
    session.audit.open(path, ["input"])
    path.write_text(json.dumps({"instruction": "a", "input": "b", "output": "c"}))
    assert session.audit.open(path).fields == ("input", "output")
