"""The tables about a model's answers without a persona."""

from workbench.analysis import describe
from workbench.analysis.describe import digits
from workbench.analysis.results import (
    Estimate,
    Findings,
    ModelSummary,
    rows_of,
)
from workbench.analysis.tables.layout import (
    WITHHELD,
    Line,
    Table,
    bar_of,
    notes_on,
    query_of,
    scaled_bar,
    term_section,
    told,
    verdict_cells,
    with_overlap,
)
from workbench.display import counted, estimate, number, p_value, signed


def default_persona(found: Findings, model: ModelSummary) -> Table:
    baselines = {(b.attribute, b.level, b.baseline): b.estimate for b in rows_of(model, found.baselines)}
    lines = []
    for row in rows_of(model, found.default_persona):
        places = digits(row)
        constant, consensus = (
            signed(baselines.get((row.attribute, row.level, name)), places)
            for name in ("constant", "consensus")
        )
        cells = {
            "raters": f"{row.raters:,}",
            "ratings+": f"{row.ratings:,}",
            "gap": signed(row.estimate, places),
            **({"all": signed(row.all_ratings_estimate, places)} if found.setup.paper else {}),
            "SE+": number(row.se, 3),
            "p+": p_value(row.p_value),
            "const": constant,
            "consensus": consensus,
            **verdict_cells(
                Estimate(None, None, None, row.ci_low, row.ci_high, None, row.p_adjusted, row.verdict), places
            ),
        }
        shown = row.verdict in ("further", "closer")
        size = estimate(row.rater_estimate, row.ci_low, row.ci_high, places)
        lead = f"The model is {describe.gap(row)}" if shown else f"{describe.term(row)}: {size}"
        corrected = "" if row.p_adjusted is None else f", corrected p {p_value(row.p_adjusted)}"
        meaning = WITHHELD.get(row.verdict, "This gap is real for the people concerned.")
        detail = (
            f"{lead}{corrected}. {with_overlap(meaning, row)} "
            f"{counted(row.raters, 'rater')} gave {counted(row.ratings, 'rating')}. Mixed model: "
            f"{cells['gap']}, SE {cells['SE+']}, p {cells['p+']}. Baselines: constant {constant}, "
            f"consensus {consensus}."
        )
        section = term_section(row) + (
            f" ({counted(row.reference_raters, 'rater')})" if row.reference else ""
        )
        bar = scaled_bar(
            row.estimate if row.rater_estimate is None else row.rater_estimate, row.ci_low, row.ci_high, row
        )
        query = query_of("gap", row, attribute=row.attribute)
        lines.append(Line(section, row.level, cells, detail, bar, shown, query))
    caption = (
        "Positive is further from this group than from the reference. Gap, SE and p are the mixed model's; "
        "interval, p adj and verdict are over raters. Baselines: const gives the "
        "commonest rating, consensus the others' median."
    )
    return Table(
        "Default persona", caption, lines, "", notes_on(found, "default_persona", model), "gap over raters"
    )


def tracking(found: Findings, model: ModelSummary) -> Table:
    lines = []
    for row in rows_of(model, found.tracking):
        test, places = row.difference, digits(row)
        meaning = f"The model {describe.follows(row)}. Noisier ratings would look the same."
        cells = {"raters": f"{row.raters:,}", "Δr": signed(test.value, places), "SE+": number(test.se, 3)}
        cells |= verdict_cells(test, places, higher="more closely", lower="less closely")
        detail = told(f"{describe.term(row)}:", test, places) + WITHHELD.get(
            test.verdict, meaning if test.found else ""
        )
        lines.append(
            Line(
                term_section(row),
                row.level,
                cells,
                with_overlap(detail, row),
                bar_of(test, row),
                test.found,
                query_of("model", row),
            )
        )
    caption = "How closely the model follows each group's ratings (correlation), whatever its harshness."
    return Table(
        "Tracking", caption, lines, "It takes a default persona.", notes_on(found, "tracking", model), "Δr"
    )
