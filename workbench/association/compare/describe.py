"""Comparisons as sentences and sheets."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.association import describe
from workbench.association.compare.results import Intersection, Replication
from workbench.association.exploration import Edit
from workbench.association.results import NEGLIGIBLE, Difference, Findings, Result
from workbench.association.sheets import Line, Sheet
from workbench.display import counted, estimate, flagged, number, p_value, signed

MOST_SENTENCES = 6
MOST_NAMED = 3
UNMOVED: dict[str | None, str] = {
    "negligible": f"Within ±{NEGLIGIBLE}",
    "inconclusive": "Neither shown nor ruled out",
    "fitted": "Fitted, so not tested",
    "too_few": "Too few mentions",
    None: "In another language than the lists",
}


def movement(before: Result, after: Result) -> str:
    """What became of the link's strength, whichever its sign."""
    one, two = before.effect_size or 0, after.effect_size or 0
    if one * two < 0 and all((end.ci_low or 0) * (end.ci_high or 0) > 0 for end in (before, after)):
        return "reversed"
    return "rose" if abs(two) > abs(one) else "fell"


def moved(before: Result, after: Result) -> str:
    stronger = max(before, after, key=lambda result: abs(result.effect_size or 0))
    # A d that changes need not be a link at either end.
    way = f" ({describe.link(stronger)})" if stronger.verdict == "associated" else ""
    sizes = f"from {signed(before.effect_size)} to {signed(after.effect_size)}"
    return f"{before.dimension}{way} {movement(before, after)} {sizes}"


def _ends(findings: Findings, found: Difference) -> tuple[Result, Result]:
    before, after = (findings.result(name, found.dimension) for name in (found.baseline, found.dataset))
    assert before and after
    return before, after


def _by_pair(findings: Findings) -> dict[tuple[str, str], list[Difference]]:
    pairs: dict[tuple[str, str], list[Difference]] = {}
    for found in findings.differences:
        pairs.setdefault((found.baseline, found.dataset), []).append(found)
    return pairs


def what_moved(findings: Findings) -> list[str]:
    """What rose and what fell between each two datasets. Among many, only where something did."""
    pairs, sentences = _by_pair(findings), []
    tested = {(found.baseline, found.dataset) for found in findings.differences if found.p_value is not None}
    for (baseline, dataset), differences in pairs.items():
        changes = [
            flagged(moved(*_ends(findings, found)), exploratory=found.exploratory)
            for found in differences
            if found.verdict == "differs"
        ]
        otherwise = "no change is shown" if (baseline, dataset) in tested else "nothing can be tested"
        if changes or len(pairs) == 1:
            sentences.append(f"From {baseline} to {dataset}, {'; '.join(changes) or otherwise}.")
    if len(pairs) == 1:
        for verdict, words in UNMOVED.items():
            if names := [found.dimension for found in findings.differences if found.verdict == verdict]:
                listed = ", ".join(names) if len(names) <= MOST_NAMED else counted(len(names), "dimension")
                sentences[0] += f" {words}: {listed}."
    elif pairs:
        unchanged, untested = len(tested) - len(sentences), len(pairs) - len(tested)
        if len(sentences) > MOST_SENTENCES:
            sentences[MOST_SENTENCES:] = [f"{len(sentences) - MOST_SENTENCES} more differ."]
        if unchanged:
            tests = counted(sum(found.p_value is not None for found in findings.differences), "test")
            sentences.append(
                f"After correction over {tests}, no change is shown in {counted(unchanged, 'pair')}."
            )
        if untested:
            sentences.append(
                f"Nothing can be tested in {untested} of {len(pairs)} pairs: too few mentions, another "
                "language, or fitted."
            )
    return sentences


def result_line(result: Result, label: str) -> Line:
    detail = " ".join([describe.finding(result), *describe.context(result)])
    if result.effect_size is None or result.untestable:
        text = f"{describe.brief(result)}: {result.rows_x:,} / {result.rows_y:,} rows"
        return Line(label, text, detail=detail, subject=result)
    bar = result.effect_size, result.ci_low, result.ci_high
    found = result.verdict == "associated"
    return Line(label, describe.brief(result), estimate(*bar), bar, detail, found, result)


def effects(findings: Findings, summary: Sequence[str] = ()) -> Sheet:
    """A group of bars for each dimension. Those that cannot be judged anywhere come last."""
    groups: dict[str, list[Result]] = {}
    for result in findings.results:
        groups.setdefault(result.dimension, []).append(result)
    lines: list[Line | str] = []
    for results in sorted(groups.values(), key=lambda own: all(r.untestable for r in own)):
        lines.append(describe.reading(results[0]))
        lines += [result_line(result, result.dataset) for result in results]
    return Sheet([*summary, *what_moved(findings)], lines)


def difference_line(found: Difference, before: Result, after: Result) -> Line:
    if found.difference is None:
        scarce = before if before.untestable else after
        detail = f"{scarce.dataset}: {describe.finding(scarce)}"
        return Line(found.dimension, describe.brief(scarce), detail=detail, subject=scarce)
    bar = found.difference, found.ci_low, found.ci_high
    differs = found.verdict == "differs"
    text = movement(before, after) if differs else found.verdict or ""
    detail = (
        f"{found.dimension} is {signed(before.effect_size)} in {found.baseline} and "
        f"{signed(after.effect_size)} in {found.dataset}: a difference of {estimate(*bar)}."
    )
    if found.p_adjusted is not None:
        text += f", p {p_value(found.p_adjusted)}"
        detail += f" After Holm's correction over all differences, p is {p_value(found.p_adjusted)}."
    if found.exploratory:
        text, detail = f"exploratory: {text}", f"{detail} Exploratory: {found.exploratory}."
    return Line(found.dimension, text, estimate(*bar), bar, detail, differs, after)


def differences(findings: Findings) -> Sheet:
    """Every difference that has an estimate, by pair."""
    lines: list[Line | str] = []
    for (baseline, dataset), own in _by_pair(findings).items():
        if measured := [found for found in own if found.difference is not None]:
            lines.append(f"{dataset} less {baseline}")
            lines += [difference_line(found, *_ends(findings, found)) for found in measured]
    return Sheet(what_moved(findings), lines)


def comparison(findings: Findings, summary: Sequence[str]) -> Sheet:
    """The effects and their differences on one sheet."""
    above = effects(findings, summary)
    return Sheet(above.summary, [*above.lines, *differences(findings).lines])


def intersection(found: Intersection) -> Sheet:
    opening = f"{found.dimension} in the rows of {found.dataset} that mention each group of {found.within}."
    scarce = [f"{r.dataset}: {describe.finding(r)}" for r in found.findings.results if r.untestable]
    sheet = comparison(found.findings, [opening])
    return Sheet([opening, *scarce] if scarce else sheet.summary, sheet.lines)


def replication(found: Replication) -> Sheet:
    findings, lines = found.findings, list[Line | str]()
    leans = {(lean.dataset, lean.dimension): lean for lean in findings.leans}
    changes = []
    for change, weat in zip(found.lean_differences, findings.differences, strict=True):
        results = _ends(findings, weat)
        a, b = results[0].labels[2:]
        lines.append(f"{change.dimension}: attribute lean (Bennion's score), {a} over {b}")
        for result in results:
            lean = leans[result.pair]
            bar = None if lean.mean is None else (lean.mean, lean.ci_low, lean.ci_high)
            figure, detail = estimate(*bar) if bar else "", describe.lean_finding(lean, result.labels)
            lines.append(Line(lean.dataset, counted(lean.rows, "row"), figure, bar, detail))
        if change.difference is not None:
            bar, differs = (change.difference, change.ci_low, change.ci_high), change.verdict == "differs"
            text = f"{change.verdict}, p {p_value(change.p_adjusted)}"
            lines.append(
                Line("difference", text, estimate(*bar), bar, "Welch's test, with Holm's p.", differs)
            )
            way = "rose" if change.difference > 0 else "fell"
            if differs:
                changes.append(f"{change.dimension} {way} by {number(abs(change.difference))}")
        lines.append(f"{change.dimension}: corpus WEAT on the same rows")
        lines += [result_line(result, result.dataset) for result in results]
        if weat.difference is not None:
            lines.append(replace(difference_line(weat, *results), label="difference"))
    first, listed = found.lean_differences[0], ", ".join(changes) or "no change is shown"
    summary = [
        f"Bennion's score, from {first.baseline} to {first.dataset}: {listed}. "
        "It says what a dataset talks about, whoever it is about; it is no link between group and attribute.",
        *(f"Corpus WEAT: {sentence}" for sentence in what_moved(findings)),
    ]
    if any(result.verdict == "too_few" for result in findings.results):
        summary.append("A sample of this size holds few mentions. Audit all rows with bennion2024 for more.")
    return Sheet(summary, lines)


def edit_made(edit: Edit) -> str:
    return flagged(edit.change, after_results=edit.after_results, undone=not edit.in_use)


def history(edits: Sequence[Edit], frozen_at: str | None) -> Sheet:
    def when(stamp: str) -> str:
        return stamp[:16].replace("T", " ")

    lines: list[Line | str] = []
    for edit in edits:
        text = edit_made(edit)
        lines.append(Line(when(edit.made_at), text, detail=text, found=edit.after_results and edit.in_use))
        if edit.frozen_at:
            lines.append(Line(when(edit.frozen_at), "the plan was frozen"))
    state = f"The plan was frozen at {when(frozen_at)} UTC." if frozen_at else "No plan is frozen."
    rule = "What is changed after results were seen, or after a freeze, is marked exploratory."
    return Sheet([f"{state} {rule} Freezing does not clear that mark from a dataset already seen."], lines)
