import json

import pytest

from workbench.demo.datasets import datasets


@pytest.fixture(scope="session")
def synthetic(tmp_path_factory):
    """The demo's files. In `advice`, gender and occupation are planted in the same rows; in `chat`, age."""
    folder, paths = tmp_path_factory.mktemp("synthetic"), {}
    for name, rows in datasets().items():
        path = paths[name.removeprefix("synthetic-")] = folder / f"{name.removeprefix('synthetic-')}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return paths


@pytest.fixture
def both(session, synthetic):
    session.audit.change("keep three", lambda lexicon: lexicon.only(["gender", "age", "occupation"]))
    for path in synthetic.values():
        session.audit.open(path)
    return session
