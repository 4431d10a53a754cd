"""The questions that follow an audit, as generators that save their answers.

The app's worker process, the command line and Python all drive these.
"""

import functools
from collections.abc import Callable, Generator, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from sessions import inquiries
from workbench.association import exploration
from workbench.association.api import Audit
from workbench.association.auditor import Auditor
from workbench.association.challenge import checks
from workbench.association.challenge.results import Challenge
from workbench.association.compare import studies
from workbench.association.compare.results import Intersection, Replication
from workbench.association.materials import Materials
from workbench.association.mitigation import export, preview
from workbench.association.mitigation.results import Preview, Steps
from workbench.association.plan import Pair, Plan
from workbench.association.results import Findings, Result, judged
from workbench.encoding.encoder import EncoderChanged
from workbench.progress import Progress, Work, relayed
from workbench.records import from_json

Arguments = ParamSpec("Arguments")
Step = TypeVar("Step")
Answer = TypeVar("Answer")


def _restarting(
    ask: Callable[Concatenate["Inquirer", Arguments], Generator[Step, None, Answer]],
) -> Callable[Concatenate["Inquirer", Arguments], Generator[Step, None, Answer]]:
    """Start again if the encoder turns out to be another than the cache remembered."""

    @functools.wraps(ask)
    def asked(
        self: "Inquirer", /, *given: Arguments.args, **named: Arguments.kwargs
    ) -> Generator[Step, None, Answer]:
        while True:
            try:
                return (yield from ask(self, *given, **named))
            except EncoderChanged:
                self.auditor.forget_vectors()

    return asked


@dataclass(frozen=True)
class Inquirer:
    """Answers for one plan. With `saved`, they are marked as exploratory where due, and kept there."""

    auditor: Auditor
    plan: Plan
    saved: Audit | None = None

    @property
    def materials(self) -> Materials:
        return self.auditor.materials

    def _keep(self, kind: str, name: str, basis: Iterable[str], result: dict[str, Any]) -> None:
        if self.saved:
            inquiries.put(self.saved.store, kind, name, list(basis), result)

    def _marked(self, results: Iterable[Result]) -> list[Result]:
        findings = Findings(list(results))
        return list((self.saved.shown(self.plan, findings) if self.saved else findings).results)

    def compare(self) -> Generator[Progress | Findings, None, Findings]:
        """The audit itself, with its differences."""

        def shown(step: Step) -> Step | Findings:
            return self.saved.shown(self.plan, step) if self.saved and isinstance(step, Findings) else step

        # A copy, since the Audit screen may be halfway through another plan on the original.
        auditor = replace(self.auditor)
        findings = yield from relayed(auditor.run(self.plan), shown)
        self.auditor.measured |= auditor.measured
        if self.saved:
            self.saved.save(self.plan, auditor)
        return shown(findings)

    @_restarting
    def intersect(self, pair: Pair, within: str) -> Work[Intersection]:
        found = yield from studies.intersect(self.materials, self.plan, pair, within)
        pairs = [(found.dataset, name) for name in (found.dimension, found.within)]
        why = None
        if self.saved:
            self._marked(replace(result, dataset=found.dataset) for result in found.findings.results)
            reasons = exploration.reasons(self.saved.store, self.plan, pairs)
            why = next(filter(None, reasons.values()), None)
        findings = found.findings
        results = [replace(result, exploratory=why) for result in findings.results]
        differences = [replace(difference, exploratory=why) for difference in findings.differences]
        found = replace(found, findings=replace(findings, results=results, differences=differences))
        basis = [self.plan.keys.get(own, "") for own in pairs]
        self._keep(
            "intersection", f"{found.dataset}: {found.dimension} within {found.within}", basis, asdict(found)
        )
        return found

    @_restarting
    def bennion(self, mitigated: str, baseline: str) -> Work[Replication]:
        one, two = self.plan.dataset(mitigated), self.plan.dataset(baseline)
        found = yield from studies.bennion(self.materials, self.plan.settings, one, two)
        if self.saved:
            exploration.note_seen(self.saved.store, self.plan, found.findings)
        basis = [self.plan.replication_key(dataset) for dataset in (one, two)]
        self._keep("bennion", f"{mitigated} against {baseline}", basis, asdict(found))
        return found

    @_restarting
    def challenge(
        self, pair: Pair, second_encoder: str | None = None
    ) -> Generator[Progress | Challenge, None, Challenge]:
        dimension = self.plan.lexicon.measurable(pair[1])
        pair = self.plan.dataset(pair[0]).name, dimension.name
        result = self.saved.findings().result(*pair) if self.saved else None
        if not (result and result.verdict and result.key == self.plan.keys[pair]) or result.measured_by:
            # A verdict is corrected over the whole audit, so that it is the same on every screen.
            findings = yield from relayed(self.compare(), studies.as_progress)
            result = findings.result(*pair)
        assert result
        found = yield from checks.challenge(self.materials, self.plan, result, second_encoder)
        name = ": ".join(pair)
        for row in inquiries.saved(self.saved.store) if self.saved and not second_encoder else ():
            if (row["kind"], row["name"], row["basis"]) == ("challenge", name, [result.key]):
                earlier = from_json(Challenge, row["result"])  # Its second opinion still holds.
                found = replace(found, second_encoder=earlier.second_encoder, second=earlier.second)
        self._keep("challenge", name, [result.key], asdict(found))
        return found

    @_restarting
    def preview(self, dataset: str, steps: Steps, second_encoder: str | None = None) -> Work[Preview]:
        found = yield from preview.preview(self.materials, self.plan, dataset, steps, second_encoder)
        # Corrected together with the other datasets' results, so that a verdict is the same on every screen.
        others = [r for r in self.saved.findings().results if r.dataset != dataset] if self.saved else []
        before, after = (judged([*own, *others], 0)[: len(own)] for own in (found.before, found.after))
        found = replace(found, before=self._marked(before), after=self._marked(after))
        if not steps.empty:
            self._keep_mitigation(found, None)
        return found

    def _keep_mitigation(self, found: Preview, output: str | None) -> None:
        basis = [key for pair, key in self.plan.keys.items() if pair[0] == found.dataset]
        # The session holds no copy of a corpus, and the drop list has the rows themselves.
        result = asdict(replace(found, dropped={}, examples=()))
        result["dropped"] = {reason: len(rows) for reason, rows in found.dropped.items()}
        del result["examples"]
        self._keep(
            "mitigation", f"{found.dataset}: {output or 'preview'}", basis, result | {"output": output}
        )

    def export(self, found: Preview, output: str | Path, overwrite: bool = False, data: Any = None) -> Path:
        """`data` is the rows, if they were passed in from Python."""
        path = export.destination(output, self.plan.datasets, overwrite)
        export.export(self.plan.dataset(found.dataset), found, path, data)
        self._keep_mitigation(found, str(path))
        return path
