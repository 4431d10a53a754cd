"""Which encoder made a vector."""

from dataclasses import dataclass
from pathlib import Path

from workbench.files import consent

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Identity:
    """`precision` is that of passages; words are always float32. `width` is a vector's length."""

    name: str
    revision: str
    precision: str
    device: str
    width: int


class EncoderChanged(Exception):
    """The loaded model is not the one that the cache remembered. Vectors taken so far must be dropped."""


def encoder_needs(name: str) -> dict[str, str]:
    """What the user must allow before a session that names this encoder may load it."""
    if (name == DEFAULT_ENCODER or consent.is_allowed(name)) and not Path(name).is_dir():
        return {}
    from workbench.files import hub

    return hub.model_needs(name, "encoder")
