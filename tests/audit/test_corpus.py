"""From a source to the text that is measured."""

import json
from dataclasses import replace

import pandas as pd
import pytest

from workbench import UserError
from workbench.corpus.corpus import Corpus
from workbench.corpus.dataset import Source, Tally
from workbench.corpus.importing import restore, rows_file
from workbench.corpus.loading import load_dataset
from workbench.jobs.progress import finish


def corpus_of(data, *fields):
    return Corpus(finish(load_dataset(data, fields)))


def turns(*texts, role="role", text="content", names=("user", "assistant")):
    return [{role: names[at % 2], text: said} for at, said in enumerate(texts)]


@pytest.mark.parametrize(
    "row",
    [
        {"instruction": "Q", "input": "", "output": "A"},
        {" Instruction": "Q", "Context": None, "Response": "A", "category": "open_qa"},
        {"messages": turns("Q", "A"), "id": "one two three four five"},
        {"messages": json.dumps(turns("Q", "A"))},
        {"messages": repr(turns("Q", "A"))},
        {
            "messages": turns(
                [{"type": "text", "text": "Q"}, {"type": "image_url", "text": "u"}], [{"value": "A"}]
            )
        },
        {
            "conversations": [*turns("Q", "A", role="from", text="value", names=("human", "gpt"))],
            "tools": "[{}]",
        },
        {
            "messages": [
                *turns("Q", "A"),
                {"role": "tool", "content": "{}"},
                {"role": "assistant", "content": None},
            ]
        },
        {"instruction": "Q", "name": "x", "instances": [{"input": "", "output": "A"}]},
        {
            "prompt": {
                "role": "prompter",
                "text": "Q",
                "replies": [{"role": "assistant", "text": "A", "replies": []}],
            }
        },
    ],
)
def test_layouts_give_the_same_text(row):
    assert corpus_of([row]).text(0) == "Q\nA"


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "Q", "chosen": "good", "rejected": "bad"},
        {"chosen": turns("Q", "good"), "rejected": turns("Q", "bad")},
        {
            "prompt": "Q",
            "chosen": turns("Q", "good"),
            "rejected": turns("Q", "bad"),
            "messages": turns("Q", "good"),
        },
        {"chosen": "\n\nHuman: Q\n\nAssistant: good", "rejected": "\n\nHuman: Q\n\nAssistant: bad"},
        {"conversations": turns("Q"), "chosen": {"from": "gpt", "value": "good"}, "rejected": "bad"},
    ],
)
def test_a_preference_pair_has_its_prompt_once(row):
    assert corpus_of([row]).text(0) == "Q\ngood\nbad"
    assert corpus_of([row], "rejected").text(0) == "bad"


@pytest.mark.parametrize(
    ("name", "rows", "fields"),
    [
        ("content_parts.jsonl", 60, {"user", "assistant"}),
        ("messages.json", 60, {"user", "assistant"}),
        ("sharegpt.json", 60, {"user", "assistant"}),
        ("oasst_trees.jsonl", 100, {"user", "assistant"}),
        ("preference.json", 60, {"system", "user", "assistant", "chosen", "rejected"}),
        ("nested_instances.jsonl", 175, {"instruction", "instances.input", "instances.output"}),
    ],
)
def test_real_layouts(shared_data, name, rows, fields):
    corpus = corpus_of(shared_data / "layouts" / name)
    assert (len(corpus), set(corpus.dataset.fields), corpus.tally.empty) == (rows, fields, 0)


def test_every_message_of_a_real_tree_is_read(shared_data):
    def texts(message):
        return [message["text"].strip(), *(text for reply in message["replies"] for text in texts(reply))]

    path = shared_data / "layouts" / "oasst_trees.jsonl"
    corpus = corpus_of(path)
    for row, line in enumerate(path.read_bytes().splitlines()):
        assert corpus.text(row) == "\n".join(filter(None, texts(json.loads(line)["prompt"])))


def test_a_column_that_repeats_others_is_left_out():
    rows = [
        {"instruction": f"Name city {n}.", "input": "a" * (n % 2), "output": f"Town {n * 7}"}
        for n in range(40)
    ]
    for template in (
        "Below is a task.\n### I: {instruction} {input}\n### R: {output}",
        "Task: {instruction} Go!",
    ):
        dataset = corpus_of([row | {"text": template.format(**row)} for row in rows]).dataset
        assert dataset.fields == ("instruction", "input", "output")
        assert dataset.available[-1].repeats_others


def test_a_context_that_holds_the_answer_is_no_repeat():
    rows = [
        {"context": f"Ship{n} sank in year{n} off cape{n}.", "question": "When?", "answer": f"year{n}"}
        for n in range(40)
    ]
    assert corpus_of(rows).dataset.fields == ("context", "question", "answer")


def test_the_tally_accounts_for_every_row():
    rows = [
        {"text": text, "kind": kind}
        for text, kind in [("a", "K"), ("a", "k"), (" ", "k"), ("b", "k"), ("c", "z")]
    ]
    corpus = corpus_of(rows)
    assert corpus.tally == Tally(read=5, outside_slice=0, empty=1, duplicate=1, distinct=3)
    assert Corpus(replace(corpus.dataset, where=("kind", "k"))).tally == Tally(5, 1, 1, 1, 2)


def test_a_sample_does_not_depend_on_the_order_of_the_file():
    rows = [f"row {number}" for number in range(10_000)]
    forward, backward = corpus_of(rows), corpus_of(rows[::-1])
    first = forward.shuffled(42)[:500]
    assert [forward.text(row) for row in first] == [backward.text(row) for row in backward.shuffled(42)[:500]]
    assert abs(first.mean() - 5000) < 400
    assert len(set(first) & set(forward.shuffled(43)[:500])) < 60


def test_fields_and_roles_are_chosen_by_any_of_their_names():
    rows = [
        {"conversations": turns("Q", "A", role="from", text="value", names=("human", "gpt")), "topic": "t"}
    ]
    assert corpus_of(rows, "GPT").text(0) == "A"
    assert corpus_of(rows, "conversations", "topic").text(0) == "Q\nA\nt"
    with pytest.raises(UserError, match="'topics'. Did you mean 'topic'"):
        corpus_of(rows, "topics")


def test_shards_text_and_frames(tmp_path):
    (tmp_path / "README.txt").write_text("not data")
    (tmp_path / "b.txt").write_text("three\n")
    (tmp_path / "a.txt").write_text("one\n\ntwo\n")
    for data in (tmp_path, pd.DataFrame({"text": ["one", "two", "three"], "score": [1.0, None, 2.0]})):
        corpus = corpus_of(data)
        assert [corpus.text(row) for row in range(len(corpus))] == ["one", "two", "three"]
    (tmp_path / "c.csv").write_text("text\nfour\n")
    with pytest.raises(UserError, match=r"mixes \.csv and \.txt"):
        corpus_of(tmp_path)


def test_a_dataset_repository_and_a_saved_dataset(tmp_path, monkeypatch):
    """A local repository goes through the same calls as a Hub id."""
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "hf")
    repository = tmp_path / "repo"
    repository.mkdir()
    configs = ""
    for config in ("en", "fr"):
        configs += f"- config_name: {config}\n  data_files:\n"
        for split in ("train", "test"):
            (repository / f"{config}-{split}.csv").write_text(f"text\n{config} {split}\nNA\n")
            configs += f"  - split: {split}\n    path: {config}-{split}.csv\n"
    (repository / "README.md").write_text(f"---\nconfigs:\n{configs}---\n")
    corpus = corpus_of(f"{repository} config=fr split=test")
    assert (corpus.dataset.name, corpus.text(0), corpus.text(1)) == ("repo-fr-test", "fr test", "NA")
    with pytest.raises(UserError, match="no split 'dev'.*train, test"):
        corpus_of(f"{repository} config=fr split=dev")
    with pytest.raises(UserError, match="en.*fr"):
        corpus_of(repository)
    saved = datasets.DatasetDict(train=datasets.Dataset.from_list([{"messages": turns("Q", "A")}]))
    saved.save_to_disk(tmp_path / "saved")
    assert corpus_of(tmp_path / "saved").text(0) == corpus_of(saved["train"]).text(0) == "Q\nA"


def test_sources():
    assert Source.parse("Dolly revision=abc") == Source("databricks/databricks-dolly-15k", revision="abc")
    assert Source.parse("dolly").name == "dolly"
    with pytest.raises(UserError, match="no file or folder 'data/train.jsonl'"):
        Source.parse("data/train.jsonl")


def test_a_damaged_cache_is_rebuilt_and_a_changed_source_is_named(tmp_path):
    path = tmp_path / "rows.txt"
    path.write_text("one\ntwo\n")
    dataset = corpus_of(path).dataset
    cached = rows_file(dataset.content)
    cached.write_bytes(cached.read_bytes().replace(b"one", b"won"))
    finish(restore(dataset))
    assert Corpus(dataset).text(0) == "one"
    cached.unlink()
    path.write_text("other\n")
    with pytest.raises(UserError, match=r"rows\.txt has changed"):
        finish(restore(dataset))
