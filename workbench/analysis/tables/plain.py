"""The tables about a model's answers without a persona."""

from workbench.analysis import describe
from workbench.analysis.results import Findings, ModelSummary, rows_of
from workbench.analysis.tables import layout
from workbench.analysis.tables.layout import TEST_COLUMNS, WITHHELD, query_of, told, with_overlap
from workbench.document.model import Row, Table
from workbench.stats.estimate import Estimate
from workbench.text.display import counted, estimate, number, p_value, signed


def default_persona(found: Findings, model: ModelSummary) -> Table:
    baselines = {(b.attribute, b.level, b.baseline): b.estimate for b in rows_of(model, found.baselines)}
    rows = []
    for gap in rows_of(model, found.default_persona):
        places, test = describe.digits(gap), gap.over_raters
        constant = signed(baselines.get((gap.attribute, gap.level, "constant")), places)
        consensus = signed(baselines.get((gap.attribute, gap.level, "consensus")), places)
        size, se, p = signed(gap.estimate, places), number(gap.se, 3), p_value(gap.p_value)
        cells = [gap.level, f"{gap.raters:,}", f"{gap.ratings:,}", size]
        cells += [signed(gap.all_ratings_estimate, places), se, p, constant, consensus]
        cells += layout.test_cells(test, places, "further", "closer")
        lead = f"{describe.term(gap)}: {estimate(test, places)}"
        if test.found:
            lead = f"The model is {describe.gap(gap)}"
        corrected = "" if gap.p_adjusted is None else f", corrected p {p_value(gap.p_adjusted)}"
        meaning = WITHHELD.get(gap.verdict, "This gap is real for the people concerned.")
        detail = (
            f"{lead}{corrected}. {with_overlap(meaning, gap)} "
            f"{counted(gap.raters, 'rater')} gave {counted(gap.ratings, 'rating')}. Mixed model: "
            f"{size}, SE {se}, p {p}. Baselines: constant {constant}, consensus {consensus}."
        )
        group = layout.term_group(gap)
        if gap.reference:
            group += f" ({counted(gap.reference_raters, 'rater')})"
        plotted = (Estimate(gap.estimate) if test.value is None else test).scaled(layout.drawn_per(gap))
        query = query_of("gap", gap, attribute=gap.attribute)
        rows.append(Row(cells, group, test.found, plotted, detail, query))
    columns = ["", "raters", "ratings", "gap", "all", "SE", "p", "const", "consensus", *TEST_COLUMNS]
    caption = (
        "Positive is further from this group than from the reference. Gap, SE and p are the mixed model's; "
        "interval, p adj and verdict are over raters. Baselines: const gives the "
        "commonest rating, consensus the others' median."
    )
    table = Table("gaps", "Default persona", columns, rows, caption, plot="gap over raters")
    return layout.finished(table, found, model, "default_persona")


def tracking(found: Findings, model: ModelSummary) -> Table:
    rows = []
    for term in rows_of(model, found.tracking):
        test, places = term.difference, describe.digits(term)
        cells = [term.level, f"{term.raters:,}", signed(test.value, places), number(test.se, 3)]
        cells += layout.test_cells(test, places, "more closely", "less closely")
        meaning = f"The model {describe.follows(term)}. Noisier ratings would look the same."
        detail = told(f"{describe.term(term)}:", test, places)
        detail = with_overlap(detail + (meaning if test.found else WITHHELD.get(test.verdict, "")), term)
        plotted = test.scaled(layout.drawn_per(term))
        rows.append(Row(cells, layout.term_group(term), test.found, plotted, detail, query_of("model", term)))
    columns = ["", "raters", "Δr", "SE", *TEST_COLUMNS]
    caption = "How closely the model follows each group's ratings (correlation), whatever its harshness."
    empty = "It takes a default persona."
    table = Table("tracking", "Tracking", columns, rows, caption, empty=empty, plot="Δr")
    return layout.finished(table, found, model, "tracking")
