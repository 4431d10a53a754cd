"""An estimate and its interval, drawn in characters."""

from collections.abc import Sequence

from workbench.stats.estimate import Estimate
from workbench.text.display import signed

SCALES = (0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0)


def reach(estimates: Sequence[Estimate]) -> float:
    """A round limit for the axis, or 0. Intervals set it, so that the wild value of a tiny group does not."""
    ends = [abs(end) for own in estimates for end in (own.ci_low, own.ci_high) if end is not None]
    ends = ends or [abs(own.value) for own in estimates if own.value is not None]
    return next((scale for scale in SCALES if scale >= max(ends)), max(ends)) if ends else 0


def interval_bar(estimate: Estimate, limit: float, width: int) -> str:
    """`│ ├─●─┤` on a scale from -limit to +limit, with 0 in the middle. An arrow marks a cut end."""
    half, low, high = (width - 1) // 2, estimate.ci_low, estimate.ci_high

    def place(value: float) -> int:
        return half + round(max(-1.0, min(1.0, value / limit)) * half)

    if estimate.value is None:
        return ""
    cells = [" "] * width
    cells[half] = "│"
    if low is not None and high is not None:
        for at in range(place(low), place(high) + 1):
            cells[at] = "┼" if at == half else "─"
        cells[place(low)] = "◂" if low < -limit else "├"
        cells[place(high)] = "▸" if high > limit else "┤"
    cells[place(estimate.value)] = "●"
    return "".join(cells)


def axis(limit: float, width: int) -> str:
    """The ends and the middle of that scale, to stand above the bars."""
    return f"{signed(-limit):<{width // 2}}0{signed(limit):>{width // 2}}"
