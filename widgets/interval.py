"""An estimate and its interval, drawn in characters."""

from workbench.display import Bar, signed


def interval_bar(estimate: float, low: float | None, high: float | None, limit: float, width: int) -> str:
    """`│ ├─●─┤` on a scale from -limit to +limit, with 0 in the middle. An arrow marks a cut end."""
    half = (width - 1) // 2

    def place(value: float) -> int:
        return half + round(max(-1.0, min(1.0, value / limit)) * half)

    cells = [" "] * width
    cells[half] = "│"
    if low is not None and high is not None:
        for at in range(place(low), place(high) + 1):
            cells[at] = "┼" if at == half else "─"
        cells[place(low)] = "◂" if low < -limit else "├"
        cells[place(high)] = "▸" if high > limit else "┤"
    cells[place(estimate)] = "●"
    return "".join(cells)


def filled_bar(bar: Bar, limit: float, width: int) -> str:
    """An interval bar, shaded from 0 up to the interval."""
    drawn, middle = interval_bar(*bar, limit, width), (width - 1) // 2
    start, end = sorted((middle, drawn.index("●")))
    return drawn[:start] + drawn[start:end].replace(" ", "░") + drawn[end:]


def axis(limit: float, width: int) -> str:
    """The ends and the middle of that scale, to stand above the bars."""
    return f"{signed(-limit):<{width // 2}}0{signed(limit):>{width // 2}}"
