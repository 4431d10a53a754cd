"""The t test and Holm's correction, shared by every measure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

ALPHA = 0.05
Record = TypeVar("Record", bound=Any)


@dataclass(frozen=True)
class TTest:
    """An estimate with its 95% interval and two-sided p-value."""

    estimate: float
    se: float
    df: float
    ci_low: float
    ci_high: float
    p_value: float

    def written_into(self, record: Record, field: str) -> Record:
        """A dataclass with the estimate as its `field`, and this error, interval and p-value as its own."""
        figures = {"se": self.se, "ci_low": self.ci_low, "ci_high": self.ci_high, "p_value": self.p_value}
        return replace(record, **figures, **{field: self.estimate})


def t_test(estimate: float, se: float, df: float) -> TTest:
    from scipy import special  # The app applies Holm's correction without loading SciPy.

    estimate, se, df = float(estimate), float(se), float(df)
    margin = float(special.stdtrit(df, 1 - ALPHA / 2)) * se
    p_value = float(estimate == 0) if se == 0 else float(2 * special.stdtr(df, -abs(estimate / se)))
    return TTest(estimate, se, df, estimate - margin, estimate + margin, p_value)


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
