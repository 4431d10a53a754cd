"""No other user of the machine can read the cache or the logs."""

import os

import pytest

import workbench
from workbench.demo.datasets import datasets
from workbench.files import cache, cache_folder, log_file, replacing

OWN = "0123456789abcdef" * 2


@pytest.fixture(autouse=True)
def open_folder(tmp_path, monkeypatch):
    """A folder that all may read, as the cache and the home folder, under the usual umask."""
    before = os.umask(0o022)
    tmp_path.chmod(0o755)
    monkeypatch.setenv("BIAS_WORKBENCH_CACHE", str(tmp_path))
    monkeypatch.setenv("BIAS_WORKBENCH_HOME", str(tmp_path))
    yield
    os.umask(before)


def readable(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.stat().st_mode & 0o077}


def leave(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("text")


def test_all_that_an_audit_leaves_is_private_and_is_cleared(tmp_path, tmp_path_factory, cli):
    source = tmp_path_factory.mktemp("rows") / "rows.txt"
    source.write_text("\n".join(row["output"] for row in datasets()["synthetic-advice"][:200]))
    with workbench.Session(tmp_path / "own.session") as session:
        session.audit.use_lexicon("bennion2024")
        session.audit.open(source)
        session.audit.run()
    workbench.allow("some/name")
    log_file("worker")
    assert {".arrow", ".json", ".npz", ".shard", ".log"} <= {path.suffix for path in tmp_path.rglob("*")}
    assert readable(tmp_path) == set() and tmp_path.stat().st_mode & 0o777 == 0o755
    cache.clear()
    assert not [path for part in cache.sizes() for path in (tmp_path / part).rglob("*") if path.is_file()]


def test_what_an_earlier_release_left_becomes_private(tmp_path):
    leave(tmp_path, f"datasets/{OWN}.arrow", f"datasets/.{OWN[:16]}.part", f"passages/shared-{OWN}.npz")
    leave(tmp_path, f"vectors/{OWN}/{OWN[:16]}.shard", "presets/popquorn-politeness.csv", "logs/runner.log")
    cache_folder("vectors")
    log_file("app")
    assert readable(tmp_path) == set()


def test_the_users_own_files_keep_their_modes_and_are_never_cleared(tmp_path):
    theirs = {"datasets", "datasets/train.json", "datasets/set", "datasets/set/data.arrow"}
    leave(tmp_path, "datasets/train.json", "datasets/set/data.arrow", f"datasets/{OWN}.arrow")
    cache_folder("datasets")
    assert readable(tmp_path) == theirs
    assert cache.clear() == len("text")
    assert readable(tmp_path) == theirs


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (tmp_path / "private.md").touch(0o600)
    for name in ("private.md", "ordinary.md"):
        with replacing(tmp_path / name) as draft:
            draft.write_text("new")
    assert readable(tmp_path) == {"ordinary.md"}
