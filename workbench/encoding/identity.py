"""Which encoder made a vector."""

from dataclasses import dataclass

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
