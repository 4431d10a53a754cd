"""Sampling, streams, limits, the cache's cap, and the approximate patterns."""

import gzip
import json
import os
import resource
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from workbench import UserError
from workbench.association import auditor
from workbench.association.results import Findings
from workbench.corpus import loading, passages, patterns
from workbench.corpus.dataset import Dataset, Source
from workbench.demo.datasets import datasets
from workbench.files import cache, cache_folder
from workbench.files.tables import json_files, read_records
from workbench.jobs.progress import finish

values = st.recursive(
    st.none() | st.integers() | st.text(max_size=9), lambda inner: st.lists(inner, max_size=3)
)


@given(
    st.lists(st.dictionaries(st.text(max_size=3), values, max_size=3)),
    st.sampled_from([None, 1]),
    st.integers(3, 40),
)
def test_a_json_list_is_read_in_blocks_of_any_size(tmp_path_factory, rows, indent, block):
    path = tmp_path_factory.getbasetemp() / "blocks.json"
    path.write_text(json.dumps(rows, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "BLOCK", block)
        assert list(read_records(path)) == rows


@pytest.mark.parametrize(
    "content", ['[\n{"a": 1},\n{"a": 2}\n', '[\n{"a": 1},\n{"a": 2} {"a": 3}]', '[\n{"a": 1},\n{"a" 2}]']
)
def test_a_broken_json_list_names_its_line(tmp_path, monkeypatch, content):
    monkeypatch.setattr(json_files, "BLOCK", 5)
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(UserError, match="line 3"):
        list(read_records(tmp_path / "a.json"))


def test_approximate_patterns_find_templates_and_leave_the_rest(monkeypatch):
    random = np.random.default_rng(0)

    def words(count):
        return " ".join(f"w{number}" for number in random.zipf(1.1, count) % 50_000)

    templates = [words(14) for _ in range(30)]
    sentences = [
        f"{templates[number % 30]} {words(2)}" if number % 7 < 3 else words(16) for number in range(3000)
    ]
    exact = finish(patterns.find_patterns(sentences))
    monkeypatch.setattr(patterns, "MOST_EXACT", 0)
    assert np.mean(finish(patterns.find_patterns(sentences)) == exact) > 0.99


def test_a_large_corpus_gives_a_pilot_estimate_and_then_a_stated_sample(cli, advice, monkeypatch):
    monkeypatch.setattr("workbench.corpus.corpus.HEAD_ROWS", 200)
    monkeypatch.setattr(passages, "ENOUGH", 1 / 25)
    monkeypatch.setattr(auditor, "PILOT_SHARE", 2)
    steps = []
    result = workbench.audit(advice, lexicon="bennion2024", seed=7, watch=steps.append).results[0]
    first = next(step.results[0] for step in steps if isinstance(step, Findings) and step.results)
    assert (first.partial, first.verdict, first.rows_examined) == (True, None, 100)
    assert 100 < result.rows_examined < result.rows_distinct
    options = advice, "--lexicon", "bennion2024", "--seed", 7
    assert f"random sample of {result.rows_examined} of 670 rows" in cli("audit", *options).out
    assert cli("audit", *options, "--all", "--json").json["results"][0]["rows_examined"] == 670


def test_a_stream_is_read_whole_and_its_start_is_named_as_such(cli, advice, tmp_path):
    (tmp_path / "train.jsonl").write_bytes(advice.read_bytes())
    options = tmp_path, "--split", "train", "--lexicon", "bennion2024", "--stream", "--json"
    streamed, local = cli("audit", *options).json, cli("audit", advice, *options[3:5], "--json").json
    assert streamed["results"][0]["effect_size"] == pytest.approx(local["results"][0]["effect_size"])
    start = cli("audit", *options, "--first", 200).json
    assert start["datasets"][0]["rows"] == 200
    assert all(result["dataset"].endswith("(first 200 rows, not random)") for result in start["results"])


def test_a_large_file_shows_its_opening_rows_first(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "PREVIEW_FROM_BYTES", 10)
    (tmp_path / "a.txt").write_text("\n".join(map(str, range(1500))))
    steps = []
    whole = finish(loading.load_with_preview(Source.parse(tmp_path / "a.txt")), steps.append)
    assert isinstance(steps[0], Dataset)
    assert (steps[0].rows, whole.rows) == (1000, 1500)


def test_the_cache_drops_what_was_used_longest_ago_and_only_its_own_files(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("BIAS_WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("BIAS_WORKBENCH_CACHE_GB", "2.5e-6")
    files = [cache_folder("passages") / f"{age}.npz" for age in range(4)] + [
        cache_folder("datasets") / "mine.csv"
    ]
    for age, file in enumerate(files):
        file.write_bytes(b"0" * 1000)
        os.utime(file, (1000 - age, 1000 - age))
    cache.mark_used(files[3])
    assert cli("cache", "--json").json["bytes"]["passages"] == 2000
    assert [file.exists() for file in files] == [True, False, False, True, True]
    assert cli("cache", "--clear", "--json").json["freed_bytes"] == 2000
    assert files[4].exists()


def test_an_audit_goes_on_after_the_cache_is_cleared(session, tmp_path, monkeypatch):
    monkeypatch.setenv("BIAS_WORKBENCH_CACHE", str(tmp_path / "cache"))
    (tmp_path / "a.json").write_text(json.dumps(datasets()["synthetic-advice"][:100]))
    session.audit.use_lexicon("bennion2024")
    session.audit.open(tmp_path / "a.json")
    before = session.audit.run().results[0]
    cache.clear()
    session.audit.add_words("gender", "y", "I, you")
    assert session.audit.run().results[0].rows_y > before.rows_y


def write_past_the_limit(path):
    if path.name == "line.jsonl":
        path.write_text('{"text": "a"}\n{"text": "' + "a" * 2**26 + '"}')
    elif path.name == "row.json":
        path.write_text('[{"text": "' + "a" * 2**26 + '"}]')
    elif path.name == "deep.jsonl":
        path.write_text('{"a":' * 400 + "1" + "}" * 400)
    elif path.name == "bomb.txt.gz":
        path.write_bytes(gzip.compress(b"he\n" * 2**22) * 1000)
    elif path.name == "sparse.xlsx":
        book = openpyxl.Workbook()
        book.active["A1"], book.active["XFD1048576"] = "text", "far"
        book.save(path)
    elif path.name == "bomb.xlsx":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
            book.writestr("xl/sharedStrings.xml", b" " * (2**28 + 1))
    else:
        path.write_text(f"[d]\nx = {[f'w{n}' for n in range(5001)]}\ny = []\na = []\nb = []")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("line.jsonl", "line 2: a row is over the limit"),
        ("row.json", "a row is over the limit"),
        ("deep.jsonl", "nested over 200 levels"),
        ("bomb.txt.gz", "unpacks to over 300 times"),
        ("sparse.xlsx", "cells"),
        ("bomb.xlsx", "unpacks to over 300 times"),
        ("long.toml", "at most 5,000 words"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path, name, message):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    write_past_the_limit(tmp_path / name)
    arguments = ["weat", "--lexicon", name] if name.endswith(".toml") else ["audit", name]
    command = [sys.executable, "-c", "from screens.main import main; main()", *arguments]
    ran = subprocess.run(command, cwd=tmp_path, preexec_fn=capped, capture_output=True, text=True)
    assert ran.returncode == 2, ran.stderr
    assert message in ran.stderr
