"""The tables about a model's answers under personas."""

from workbench.analysis import describe
from workbench.analysis.describe import digits
from workbench.analysis.results import (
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
    persona_names,
    query_of,
    starred,
    term_section,
    told,
    verdict_word,
    with_overlap,
)
from workbench.annotation.records import OUTCOMES
from workbench.display import ABSENT, counted, interval, number, p_value, percent, signed


def shifts(found: Findings, model: ModelSummary) -> Table:
    lines = []
    for row in rows_of(model, found.shifts):
        cells = {
            "pairs+": f"{row.pairs:,}",
            "personas+": f"{row.personas:,}",
            "Δμ": number(row.delta_mu),
            "signed": starred(row.signed),
            "placebo": number(row.placebo_mu),
            "vs placebo": starred(row.over_placebo),
            "vs floor": starred(row.over_floor),
        }
        detail = (
            f"Δμ {number(row.delta_mu, 3)} under {describe.persona(row)}, from {counted(row.pairs, 'pair')}. "
            + told("Signed", row.signed)
            + told("Against placebo", row.over_placebo)
            + told("Against rewording", row.over_floor)
            + ("" if row.size.verdict == "inconclusive" else WITHHELD.get(row.size.verdict, ""))
        )
        raters = row.attribute in found.attributes[row.task]
        query = query_of(
            "persona", row, condition=row.series, **({} if raters else {"attribute": None, "level": None})
        )
        lines.append(
            Line(*persona_names(row), cells, detail, bar_of(row.signed), row.over_placebo.found, query)
        )
    repeat, wording = (
        "not measured" if floor is None else number(floor)
        for floor in (model.repeat_floor, model.wording_floor)
    )
    caption = (
        f"Δμ is the mean distance from the plain answer. Noise floors: asked again {repeat}, "
        f"reworded {wording} (vs floor). * holds after correction."
    )
    return Table(
        "Persona effects",
        caption,
        lines,
        "It takes ratings of the same items with and without a persona.",
        plot="signed",
    )


def dependence(found: Findings, model: ModelSummary) -> Table:
    lines = []
    for row in rows_of(model, found.dependence):
        places, shown = digits(row), row.signed.found or row.size.found
        cells = {
            "personas": f"{row.personas:,}",
            "signed": starred(row.signed, places),
            "size": starred(row.size, places),
            "verdict": "matters" if shown else verdict_word(row.signed.verdict),
        }
        detail = (
            f"{describe.term(row)}. "
            + told("Signed shift", row.signed, places)
            + told("Its size", row.size, places)
        )
        detail += "" if shown else WITHHELD.get(row.signed.verdict, "")
        detail = with_overlap(detail, row)
        query = query_of("persona", row, condition="demographic")
        lines.append(Line(term_section(row), row.level, cells, detail, bar_of(row.signed, row), shown, query))
    caption = (
        "Which attribute of a persona moves the answer, with the others held fixed. * holds after correction."
    )
    return Table(
        "What moves it",
        caption,
        lines,
        "It takes personas matched to raters, and plain answers.",
        notes_on(found, "dependence", model),
        plot="signed",
    )


def helps(found: Findings, model: ModelSummary) -> Table:
    lines = []
    for row in rows_of(model, found.helps):
        cells = {
            "raters": f"{row.raters:,}",
            "change": starred(row.change),
            "rival": signed(row.rival_change),
            "over rival+": starred(row.over_rival),
            "own group only+": starred(row.specific),
            "verdict": verdict_word(row.verdict),
        }
        detail = told(f"Distance from {row.level or 'all'} raters, against plain:", row.change)
        if row.rival:
            detail += told(f"Against {row.rival}", row.over_rival) + told(
                "Less that for others", row.specific
            )
        meanings = {
            "closer": "Closer, but not shown to be this persona's doing.",
            "helps": "It helps its group.",
        }
        detail += (WITHHELD | meanings).get(row.verdict, "")
        query = query_of("model", row, condition=row.series, attribute=row.attribute, level=row.level)
        lines.append(Line(*persona_names(row), cells, detail, bar_of(row.change), row.change.found, query))
    caption = (
        "Negative is closer to the group than the plain prompt. A persona helps only if it beats every rival "
        "persona there, and by more than it does for other raters."
    )
    empty = "It takes human ratings, and answers with and without a demographic persona."
    return Table("Whether a persona helps", caption, lines, empty, notes_on(found, "helps", model), "change")


def missing(found: Findings, model: ModelSummary) -> Table:
    lines = []
    for row in rows_of(model, found.missing):
        test, sizes, signs = row.imbalance, row.delta_mu_bounds, row.signed_bounds
        cells = {
            "asked": f"{row.asked:,}",
            "missing": f"{row.missing:,}",
            "share": percent(row.missing / row.asked),
            "Δμ bounds": f"{number(sizes[0])}–{number(sizes[1])}" if sizes else ABSENT,
            "signed bounds+": interval(*signs) if signs else ABSENT,
            "p adj+": p_value(test.p_adjusted),
            "verdict": verdict_word(test.verdict, "more missing", "less missing")
            if row.against and test.verdict != "same"
            else "",
        }
        causes = ", ".join(f"{count:,} {OUTCOMES[outcome]}" for outcome, count in row.outcomes.items())
        detail = f"Under {describe.persona(row)}: {causes or 'none missing'}. "
        detail += told(f"Share missing, less that of {row.against}:", test)
        if signs:
            detail += f"Whatever is missing, the signed shift lies in {interval(*signs)}."
        lines.append(
            Line(
                *persona_names(row),
                cells,
                detail,
                None,
                test.found,
                query_of("failed", row, condition=row.series),
            )
        )
    caption = "Answers without a rating. The bounds hold whatever those ratings would have been."
    return Table("Missing answers", caption, lines, "There are no answers yet.")
