"""Everything in bias-workbench that works without a terminal."""

import os
import pkgutil
from typing import TYPE_CHECKING, Any

from workbench.errors import UserError
from workbench.session import Session

if TYPE_CHECKING:
    from workbench.association.compare.functions import bennion, challenge, intersect, mitigate
    from workbench.association.functions import audit, weat
    from workbench.association.mitigation.results import Steps
    from workbench.consent import allow

__all__ = [
    "Session",
    "Steps",
    "UserError",
    "allow",
    "audit",
    "bennion",
    "challenge",
    "intersect",
    "mitigate",
    "weat",
]

_LAZY = {
    **dict.fromkeys(["audit", "weat"], "workbench.association.functions"),
    **dict.fromkeys(
        ["bennion", "challenge", "intersect", "mitigate"], "workbench.association.compare.functions"
    ),
    "Steps": "workbench.association.mitigation.results",
    "allow": "workbench.consent",
}

# Hugging Face's libraries read these on import. They turn off usage reports and download counting.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"{_LAZY[name]}:{name}")
