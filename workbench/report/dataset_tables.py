"""The dataset audit's tables and charts. `state` marks a title, since either may travel alone."""

from workbench.association import describe
from workbench.association.compare.describe import movement
from workbench.association.results import Findings, Result
from workbench.display import ABSENT, estimate, flagged, interval, p_value, signed
from workbench.report.document import Figure, Mark, Row, Table


def _by_dimension(found: Findings) -> list[Result]:
    order = list(dict.fromkeys(result.dimension for result in found.results))
    return sorted(found.results, key=lambda result: order.index(result.dimension))


def effects_chart(found: Findings, state: str) -> Figure:
    marks = [
        Mark(
            describe.reading(r),
            flagged(r.dataset, exploratory=r.exploratory, fitted=r.fitted),
            *(bar := (r.effect_size, r.ci_low, r.ci_high)),
            estimate(*bar),
            r.verdict == "associated",
            series=r.dataset,
        )
        for r in _by_dimension(found)
        if r.effect_size is not None and not r.untestable
    ]
    caption = (
        "Whiskers are 95% intervals. A solid bar is a link that holds after correction and against random "
        "lists. Results that cannot be tested are not drawn."
    )
    return Figure("effects", f"Links in the datasets{state}", caption, "effect size d", marks, bars=True)


def differences_chart(found: Findings, state: str) -> Figure:
    marks = [
        Mark(
            f"{d.dataset} less {d.baseline}",
            flagged(d.dimension, exploratory=d.exploratory, fitted=d.verdict == "fitted"),
            *(bar := (d.difference, d.ci_low, d.ci_high)),
            estimate(*bar),
            d.verdict == "differs",
        )
        for d in sorted(found.differences, key=lambda d: (d.baseline, d.dataset))
        if d.difference is not None
    ]
    caption = "Lines are 95% intervals. A solid point is a difference that holds after correction."
    return Figure("differences", f"Differences between datasets{state}", caption, "difference in d", marks)


def effects_table(found: Findings, state: str) -> Table:
    rows = []
    for r in _by_dimension(found):
        figures = [signed(r.effect_size), interval(r.ci_low, r.ci_high), p_value(r.p_adjusted)]
        figures += [describe.random_share(r), estimate(r.log_odds, r.log_odds_low, r.log_odds_high)]
        figures = [ABSENT] * len(figures) if r.untestable else figures
        cells = [r.dataset, f"{r.rows_x:,}", f"{r.rows_y:,}", *figures, describe.brief(r)]
        rows.append(Row(cells, describe.reading(r), r.verdict == "associated"))
    columns = ["dataset", "rows X", "rows Y", "d", "95% interval", "adj. p", "random", "log odds", "verdict"]
    caption = (
        "X and Y are the groups, in the order named. Random is the share of random attribute lists with an "
        "effect as large. The log odds count the listed words, and need no encoder."
    )
    return Table("effects", f"Corpus WEAT{state}", columns, rows, caption, (0, 8))


def differences_table(found: Findings, state: str) -> Table:
    rows = []
    for d in sorted(found.differences, key=lambda d: (d.baseline, d.dataset)):
        before, after = found.result(d.baseline, d.dimension), found.result(d.dataset, d.dimension)
        if d.difference is not None and before and after:
            verdict = movement(before, after) if d.verdict == "differs" else d.verdict or ""
            cells = [d.dimension, signed(d.difference), interval(d.ci_low, d.ci_high), p_value(d.p_adjusted)]
            cells.append(flagged(verdict, exploratory=d.exploratory))
            rows.append(Row(cells, f"{d.dataset} less {d.baseline}", d.verdict == "differs"))
    columns = ["dimension", "difference", "95% interval", "adj. p", "verdict"]
    caption = "Only dimensions with enough mentions in both datasets can be compared."
    return Table("differences", f"Differences between datasets{state}", columns, rows, caption, (0, 4))


def leans_table(found: Findings, state: str) -> Table:
    rows = [
        Row(
            [n.dimension, f"{n.rows:,}", signed(n.mean), interval(n.ci_low, n.ci_high), n.problem or ""],
            n.dataset,
        )
        for n in found.leans
    ]
    columns = ["dimension", "rows", "lean", "95% interval", "why absent"]
    caption = "Above 0, the dataset talks more of A than of B. This is no link between group and attribute."
    return Table("leans", f"Attribute lean{state}", columns, rows, caption, (0, 4)).trimmed()


def encoder_table(found: Findings) -> Table:
    rows = [Row(describe.encoder_cells(result)) for result in found.encoder_results]
    caption = "The encoder alone, on the listed words. Smallest is the least p that these lists allow."
    return Table("encoder", "Encoder WEAT", describe.ENCODER_COLUMNS, rows, caption, (0, 5))
