"""An estimate with its test, Holm's correction, and the verdicts that follow. This loads nothing heavy."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

ALPHA = 0.05
FEWEST = 10
"""Independent observations that a group needs for a verdict."""

Withheld = Literal["too_few", "partial", "collinear", "not_tracking"]
"""The reasons for which there is no verdict."""
Verdict = Literal["higher", "lower", "same", "inconclusive"] | Withheld
Record = TypeVar("Record", bound=Any)


@dataclass(frozen=True)
class Estimate:
    """A value with its raw 95% interval and two-sided p-value, and its verdict after Holm's correction.

    The verdict is `higher` or `lower` than 0, `inconclusive`, or `same` (no difference in any case).
    A number that cannot be had is None.
    """

    value: float | None = None
    se: float | None = None
    df: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    verdict: Verdict = "too_few"

    @property
    def found(self) -> bool:
        return self.verdict in ("higher", "lower")

    def scaled(self, times: float) -> "Estimate":
        """The value and its interval in another unit."""
        value, low, high = (end and end * times for end in (self.value, self.ci_low, self.ci_high))
        return Estimate(value, ci_low=low, ci_high=high)

    def written_into(self, record: Record, field: str) -> Record:
        """A dataclass with the value as its `field`, and this error, interval and p-value as its own."""
        figures = {"se": self.se, "ci_low": self.ci_low, "ci_high": self.ci_high, "p_value": self.p_value}
        return replace(record, **figures, **{field: self.value})


def critical_t(df: float) -> float:
    """How many standard errors a 95% interval reaches to each side."""
    from scipy import special  # The app applies Holm's correction without loading SciPy.

    return float(special.stdtrit(df, 1 - ALPHA / 2))


def t_test(value: float, se: float, df: float) -> Estimate:
    """Against 0. It is inconclusive until `corrected`."""
    from scipy import special

    value, se, df = float(value), float(se), float(df)
    margin = critical_t(df) * se
    p_value = float(value == 0) if se == 0 else float(2 * special.stdtr(df, -abs(value / se)))
    verdict: Verdict = "same" if value == se == 0 else "inconclusive"
    return Estimate(value, se, df, value - margin, value + margin, p_value, verdict=verdict)


def welch(errors: Sequence[float], dfs: Sequence[float]) -> tuple[float, float]:
    """The error and the degrees of freedom of a difference between independent estimates."""
    variance = sum(se**2 for se in errors)
    spread = sum(se**4 / df for se, df in zip(errors, dfs, strict=True))
    return math.sqrt(variance), variance**2 / spread if spread else 1


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) step-down correction. None and NaN stay out of the family, and give None."""
    family = sorted((p, place) for place, p in enumerate(p_values) if p is not None and not math.isnan(p))
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, (p, place) in enumerate(family):
        adjusted[place] = highest = min(1.0, max(highest, float(p) * (len(family) - rank)))
    return adjusted


def corrected(estimates: Sequence[Estimate], withheld: Withheld | None = None) -> list[Estimate]:
    """Apply Holm's correction and give verdicts, or put the reason `withheld` in their place."""
    if withheld:
        return [replace(estimate, verdict=withheld) for estimate in estimates]
    judged = []
    for estimate, p_adjusted in zip(estimates, holm([own.p_value for own in estimates]), strict=True):
        verdict = estimate.verdict
        if p_adjusted is not None and p_adjusted < ALPHA:
            verdict = "higher" if (estimate.value or 0) > 0 else "lower"
        judged.append(replace(estimate, p_adjusted=p_adjusted, verdict=verdict))
    return judged


def finite(value: Any) -> float | None:
    """A plain float, with rounding noise around 0 removed. None for NaN."""
    return round(float(value), 12) + 0.0 if value is not None and math.isfinite(value) else None


def tested(value: float, se: float, df: float, enough: bool = True) -> Estimate:
    """A t test that awaits `judge`. Without `enough` behind it, it keeps its value and SE only."""
    centre, error = finite(value), finite(se)
    if centre is None or error is None or not enough:
        return Estimate(centre, error)
    return t_test(centre, error, df)


def judge(rows: Sequence[Record], *fields: str, withheld: Withheld | None = None) -> list[Record]:
    """The rows, with the estimates in `fields` corrected as one family."""
    family = iter(corrected([getattr(row, name) for row in rows for name in fields], withheld))
    return [replace(row, **{name: next(family) for name in fields}) for row in rows]


def at_least(estimate: Estimate, se: float) -> Estimate:
    """The estimate with an SE no smaller than `se`."""
    if estimate.value is None or estimate.se is None or estimate.df is None:
        return estimate
    return tested(estimate.value, max(estimate.se, se), estimate.df)


def difference(first: Estimate, second: Estimate, scales: tuple[float, float] = (1, 1)) -> Estimate:
    """Welch's test between two independent estimates, each first divided by its scale."""
    if first.value is None or second.value is None:
        return Estimate()
    value = first.value / scales[0] - second.value / scales[1]
    if first.se is None or second.se is None or not first.df or not second.df:
        return Estimate(finite(value))
    return tested(value, *welch([first.se / scales[0], second.se / scales[1]], [first.df, second.df]))
