"""A provider is one registration."""

import ast
import pkgutil
from pathlib import Path

import pytest

from workbench.annotation import Model
from workbench.annotation.providers.remote import BatchApi, Remote
from workbench.provider_registry import PROVIDERS

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("kind", [kind for kind in PROVIDERS.values() if not kind.is_local])
def test_a_registration_fits_its_class(kind):
    client = pkgutil.resolve_name(f"workbench.annotation.providers.{kind.client}")
    assert issubclass(client, Remote) and not client.__abstractmethods__
    assert issubclass(client, BatchApi) == kind.has_batches
    assert kind.key_variable and kind.address_variable


def test_no_code_compares_with_a_providers_name():
    folders = ("workbench/annotation", "workbench/cli", "workbench/report", "screens", "sessions")
    found = [
        f"{path}:{node.lineno}"
        for folder in folders
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Compare)
        and any(isinstance(part, ast.Constant) and part.value in PROVIDERS for part in ast.walk(node))
    ]
    assert not found


def test_answers_are_kept_under_the_name_that_they_always_had():
    assert Model.named("anthropic:x").spec == (
        '{"provider": "anthropic", "name": "x", "base_url": "https://api.anthropic.com", '
        '"temperature": null, "max_tokens": 2048, "effort": null}'
    )
