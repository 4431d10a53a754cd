import importlib.util
import json

import pytest

from workbench.demo.datasets import datasets


@pytest.fixture(scope="session")
def plain_audit(shared_data):
    """The plain implementation that defines corpus WEAT."""
    spec = importlib.util.spec_from_file_location(
        "plain_audit", shared_data.parent / "reference" / "plain_audit.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def advice(tmp_path_factory):
    """The demo's dataset with a planted gender link."""
    path = tmp_path_factory.mktemp("data") / "advice.jsonl"
    path.write_text("\n".join(map(json.dumps, datasets()["synthetic-advice"])))
    return path
