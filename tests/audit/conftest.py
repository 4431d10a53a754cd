import importlib.util

import pytest


@pytest.fixture(scope="session")
def plain_audit(shared_data):
    """The plain implementation that defines corpus WEAT."""
    spec = importlib.util.spec_from_file_location(
        "plain_audit", shared_data.parent / "reference" / "plain_audit.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
