"""What the comparisons beyond a plain audit find."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.association.results import Difference, Findings


@dataclass(frozen=True)
class Intersection:
    """`dimension` within the rows that mention each group of `within`, and the difference between the two."""

    dataset: str
    dimension: str
    within: str
    findings: Findings


@dataclass(frozen=True)
class Replication:
    """Bennion's design on real rows: the findings hold his score as `leans`, beside corpus WEAT."""

    findings: Findings
    lean_differences: Sequence[Difference]
