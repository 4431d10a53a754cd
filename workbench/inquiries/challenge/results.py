"""What the checks on one result find."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.association.results import EncoderResult, Result


@dataclass(frozen=True)
class QuotedRow:
    """A row, numbered from 1. `score` is in SDs from the mean, and `pull` is about what it adds to d."""

    row: int
    group: str
    score: float
    pull: float
    text: str


@dataclass(frozen=True)
class WithoutWord:
    """The effect without an attribute word, or without the `passages` that hold a group's term.

    The word `carries` a result if under half of the effect is left, or nothing can be measured.
    """

    word: str
    role: str
    passages: int | None
    effect_size: float | None
    ci_low: float | None
    ci_high: float | None
    carries: bool


@dataclass(frozen=True)
class Companion:
    """An unlisted word that goes with `group`: its share of X and of Y passages, and its FDR q-value."""

    word: str
    group: str
    share_x: float
    share_y: float
    q_value: float


@dataclass(frozen=True)
class Neighbour:
    """An unlisted word near list `role`. `cosine` is to the list's mean, and `nearest` its closest word."""

    word: str
    role: str
    cosine: float
    nearest: str


@dataclass(frozen=True)
class Measure:
    """A measure of the encoder's bias. Some take only one attribute list, which `attribute` names."""

    name: str
    attribute: str | None
    value: float | None
    problem: str | None = None


@dataclass(frozen=True)
class Challenge:
    """`second` is the result on `second_encoder`. Until `complete`, the later checks are still missing."""

    result: Result
    supporting: Sequence[QuotedRow] = ()
    opposing: Sequence[QuotedRow] = ()
    typical: Sequence[QuotedRow] = ()
    left_out: Sequence[WithoutWord] = ()
    companions: Sequence[Companion] = ()
    words_tested: int = 0
    neighbours: Sequence[Neighbour] = ()
    weat: EncoderResult | None = None
    seat: EncoderResult | None = None
    measures: Sequence[Measure] = ()
    second_encoder: str | None = None
    second: Result | None = None
    complete: bool = False
