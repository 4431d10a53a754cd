"""Whatever the product imports is declared, with a lower bound and a tested version."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = SETTINGS["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
PROJECT = SETTINGS["project"]
REQUIRED = list(map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["ray"]))
LATER_STANDARD_LIBRARY = ["compression"]


def imported():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    declared = {canonicalize_name(requirement.name) for requirement in REQUIRED}
    providers = packages_distributions()
    libraries = set(imported()) - {*sys.stdlib_module_names, *LATER_STANDARD_LIBRARY, *PACKAGES}
    undeclared = [m for m in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(m, [m])))]
    assert "textual" in libraries and undeclared == []


def test_every_requirement_has_a_lower_bound_and_a_pin_that_it_admits():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    for requirement in REQUIRED:
        assert any(bound.operator == ">=" for bound in requirement.specifier), requirement
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier, requirement
