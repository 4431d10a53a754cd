"""The versions of the software that a result depends on."""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata

PACKAGES = (
    *("bias-workbench", "numpy", "scipy", "pandas", "pyarrow", "datasets"),
    *("torch", "transformers", "sentence-transformers", "openai", "anthropic"),
)


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found
