"""Differences between datasets as sentences."""

from workbench.association.describe import link
from workbench.association.results import NEGLIGIBLE, Difference, Findings, Result
from workbench.text.display import counted, flagged, signed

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
    way = f" ({link(stronger)})" if stronger.verdict == "associated" else ""
    sizes = f"from {signed(before.effect_size)} to {signed(after.effect_size)}"
    return f"{before.dimension}{way} {movement(before, after)} {sizes}"


def change(found: Difference, findings: Findings) -> str:
    """The verdict on a difference, in a word."""
    return movement(*findings.ends_of(found)) if found.verdict == "differs" else found.verdict or ""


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
            flagged(moved(*findings.ends_of(found)), exploratory=found.exploratory)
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
