"""What the app asks of its worker process. Each function runs there, on one long-lived auditor."""

from collections.abc import Generator
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from workbench import consent, fetches
from workbench.association.api import Audit
from workbench.association.auditor import Auditor
from workbench.association.begun import is_begun
from workbench.association.plan import Pair, Plan
from workbench.association.results import Findings
from workbench.association.scores import RowScores, Scores
from workbench.association.updates import Update, WordCounts
from workbench.children.calls import opened
from workbench.corpus.contexts import count_terms, counted_rows
from workbench.corpus.importing import rows_file
from workbench.corpus.matching import Matcher
from workbench.encoding.encoder import EncoderChanged
from workbench.progress import Progress, throttled

AUDITOR = Auditor()
_counts: dict[object, dict[str, tuple[int, int]]] = {}


def audit(
    session: Path, plan: Plan, focus: Pair
) -> Generator[Progress | Update | WordCounts | None, None, None]:
    """Bring the plan's results up to date, those of `focus` first, and save them."""
    _require_consent(plan)
    return throttled(_audit(opened(session).audit, plan, focus))


def _require_consent(plan: Plan) -> None:
    """So that one question covers all, before anything is fetched."""
    needs = fetches.encoder_needs(plan.settings.encoder)
    for dataset in plan.datasets:
        if not rows_file(dataset.content).exists():
            needs |= fetches.source_needs(dataset.source)
    consent.require(needs)


def _audit(saved: Audit, plan: Plan, focus: Pair) -> Generator[Progress | Update | WordCounts, None, None]:
    sent: Scores | None = None
    counted = False
    stored = cache(saved.findings)

    def update(findings: Findings) -> Update:
        nonlocal sent
        if findings.pending:
            findings = findings.completed_by(stored(), plan)
        measured = AUDITOR.measured.get(plan.keys.get(focus, ""))
        if not measured or measured.scores is sent or (measured.result.partial and stored().result(*focus)):
            return Update(findings)
        sent = measured.scores
        return Update(findings, RowScores.of(sent))

    def save() -> None:
        if is_begun(saved):
            saved.save(plan, AUDITOR)

    with closing(AUDITOR.run(plan, focus)) as steps:
        for step in steps:
            yield step if isinstance(step, Progress) else update(step)
            if isinstance(step, Findings) and step.result(*focus) and not counted:
                counted = True
                yield from _count(plan, focus)
    yield update(AUDITOR.findings(plan))
    save()
    if not counted:
        yield from _count(plan, focus)
    yield from (step for step in AUDITOR.run(plan, focus, lean=True) if isinstance(step, Progress))
    yield update(AUDITOR.findings(plan))
    save()
    try:  # So that the first new word does not wait for it.
        yield from AUDITOR.materials.encoder(plan.settings).load()
    except EncoderChanged:
        AUDITOR.forget_vectors()
        yield from _audit(saved, plan, focus)


def _count(plan: Plan, focus: Pair) -> Generator[Progress | WordCounts, None, None]:
    if not plan.datasets:
        return
    dataset, dimension = plan.dataset(focus[0]), plan.lexicon[focus[1]]
    corpus = yield from AUDITOR.materials.corpus(dataset)
    groups = plan.groups(dimension)
    rows = counted_rows(corpus, plan.settings.seed)
    counts: dict[str, tuple[int, int]] = {}
    # A group term's count depends on the other terms; an attribute word's does not.
    for terms, rules in ((groups.x + groups.y, groups), (dimension.a.words + dimension.b.words, None)):
        known = _counts.setdefault((dataset.key, plan.settings.seed, rules), {})
        if new := [term for term in terms if term not in known]:
            known |= yield from count_terms(corpus, new, rules.matcher() if rules else Matcher(new), rows)
        counts |= {term: known[term] for term in terms}
    yield WordCounts(focus, counts, len(rows), corpus.tally.distinct)


def ask(session: Path, plan: Plan, question: str, *arguments: Any) -> Generator[Any, None, Any]:
    """Call a method of `Inquirer`, on the vectors that the live audit holds."""
    from workbench.association.compare.inquiries import Inquirer

    _require_consent(plan)
    saved = opened(session).audit
    answer = getattr(Inquirer(AUDITOR, plan, saved if is_begun(saved) else None), question)(*arguments)
    return (yield from throttled(answer)) if isinstance(answer, Generator) else answer
