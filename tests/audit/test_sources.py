"""What `datasets` stores gives the same rows as a plain file, and says which revision they are."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import datasets
import huggingface_hub
import pyarrow.parquet as pq
import pytest

from workbench import UserError
from workbench.association.slices import slices_of
from workbench.corpus import importing, layouts
from workbench.corpus.corpus import Corpus
from workbench.corpus.loading import load_dataset
from workbench.corpus.sources import open_source
from workbench.files.tables.columnar import table_of
from workbench.jobs.progress import finish

ROWS = [
    {"messages": [{"role": "user", "content": "Q"}, {"role": "assistant", "content": "He", "weight": 1}]},
    {"messages": [{"role": "user", "content": [{"type": "text", "text": "She"}], "name": "x"}]},
]


@pytest.fixture(autouse=True)
def own_downloads(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hf")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)


def imported(data):
    return finish(load_dataset(data))


def repository(folder, **splits):
    folder.mkdir()
    card = "---\nconfigs:\n- config_name: default\n  data_files:\n"
    for split, rows in splits.items():
        (folder / f"{split}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        card += f"  - split: {split}\n    path: {split}*\n"
    (folder / "README.md").write_text(card + "---\n")
    return folder


def test_messages_with_different_keys_read_as_the_file_does(tmp_path):
    folder = repository(tmp_path / "repo", train=ROWS)
    loaded = datasets.load_dataset(str(folder), split="train")
    assert loaded.features["messages"].feature == datasets.Json()
    loaded.save_to_disk(tmp_path / "saved")
    loaded.to_parquet(tmp_path / "rows.parquet")
    file = imported(folder / "train.jsonl")
    assert Corpus(file).text(1) == "She"
    for data in (folder, f"{folder} stream=yes", tmp_path / "saved", tmp_path / "rows.parquet"):
        dataset = imported(data)
        assert dataset.key == file.key
        assert list(open_source(dataset.source).records) == ROWS
    assert imported(loaded).key == file.key
    schema = pq.read_schema(tmp_path / "rows.parquet")
    pq.write_table(table_of(ROWS, schema), tmp_path / "again.parquet")
    assert datasets.Dataset.from_parquet(str(tmp_path / "again.parquet"))[:] == loaded[:]


@pytest.mark.parametrize("dump", [json.dumps, lambda rows: "\n".join(map(json.dumps, rows))])
def test_shards_of_a_repository_may_differ_and_leave_no_copy(tmp_path, dump):
    folder = repository(tmp_path / "repo", train=[])
    (folder / "train.jsonl").unlink()
    (folder / "train-1.json").write_text(dump([{"text": "one", "note": "x"}] * 2))
    (folder / "train-2.json").write_text(dump([{"text": "two"}] * 2))
    assert Corpus(imported(folder)).text(3) == "two"
    assert not list((tmp_path / "hf").rglob("*.arrow"))


def test_class_labels_have_their_names(tmp_path):
    label = datasets.ClassLabel(names=["neg", "pos"])
    features = datasets.Features(text=datasets.Value("string"), label=label, tags=datasets.List(label))
    rows = {"text": ["a", "b", "c"], "label": [1, 0, -1], "tags": [[0, 1], [], []]}
    made = datasets.Dataset.from_dict(rows, features)
    made.save_to_disk(tmp_path / "saved")
    folder = repository(tmp_path / "repo", train=[])
    (folder / "train.jsonl").unlink()
    made.to_parquet(folder / "train.parquet")
    for data in (made, tmp_path / "saved", folder, folder / "train.parquet"):
        dataset = imported(data)
        assert Corpus(dataset).all_parts(0)[1:] == [("label", "pos"), ("tags", "neg"), ("tags", "pos")]
        assert [part.where[1] for part in slices_of(dataset, "label")] == ["-1", "neg", "pos"]
    assert next(open_source(dataset.source).records)["label"] == 1  # An export keeps the numbers.


def test_a_missing_split_is_told_before_any_row_is_read(tmp_path):
    folder = repository(tmp_path / "repo", test=[], validation=[])
    for file in folder.glob("*.jsonl"):
        file.write_text("{ reading this fails")
    with pytest.raises(UserError, match="no split 'train'.*test, validation.*--split"):
        imported(folder)


def downloaded(tmp_path, commit, text):
    """Lay out a copy as `datasets` does for a commit of owner/rows on the Hub."""
    (tmp_path / commit).mkdir()
    folder = repository(tmp_path / commit / "rows", train=[{"text": text}])
    made = datasets.load_dataset(str(folder), split="train", cache_dir=str(tmp_path / commit / "made"))
    copy = tmp_path / "hf" / "owner___rows" / "default" / "0.0.0" / commit
    shutil.copytree(Path(made.cache_files[0]["filename"]).parent, copy)


def test_offline_the_recorded_revision_is_the_one_that_was_read(tmp_path):
    first, second = "a" * 40, "b" * 40
    downloaded(tmp_path, first, "first")
    for revision in (second, "v2", "a"):
        with pytest.raises(UserError, match=f"revision {revision} of owner/rows.*only {first}"):
            imported(f"owner/rows revision={revision}")
    downloaded(tmp_path, second, "second")
    for option, commit, text in [
        ("", second, "second"),
        ("revision=aaaaaaa", first, "first"),
        (f"revision={first} stream=yes", first, "first"),
    ]:
        dataset = imported(f"owner/rows {option}")
        assert (dataset.source.revision, Corpus(dataset).text(0)) == (commit, text)


@pytest.mark.parametrize("cached", [True, False])
def test_a_file_that_an_earlier_version_read_otherwise_is_not_called_changed(tmp_path, monkeypatch, cached):
    path, plain = tmp_path / "rows.jsonl", tmp_path / "plain.txt"
    path.write_text(json.dumps({"messages": [{"role": "assistant", "content": "A", "thinking": str(path)}]}))
    plain.write_text(str(path))
    with monkeypatch.context() as earlier:
        earlier.setattr(importing, "FORMAT", 1)
        earlier.setattr(layouts, "read_message", lambda message: (message["content"], [], {}))
        old, same = imported(path), imported(plain)
    if not cached:
        importing.rows_file(old.content).unlink()
    finish(importing.restore(same))
    with pytest.raises(UserError, match="is unchanged, but this version reads it.*Open it again"):
        finish(importing.restore(old))
    with pytest.raises(UserError, match=r"Close rows\[assistant\], and slice it again"):
        finish(importing.restore(replace(old, name="rows[assistant]")))
    finish(importing.restore(imported(path)))
