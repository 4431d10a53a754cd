"""The analysis of a session, for Python, the command line and the app. pandas loads on first use."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sessions import seals
from sessions.store import SessionError, Store
from workbench.analysis.results import Findings, Setup
from workbench.annotation.api import Annotation
from workbench.progress import Progress, Work, finish
from workbench.records import conformed, from_json, to_json

if TYPE_CHECKING:
    from workbench.analysis.data import Data
    from workbench.annotation.study import Study

STORED = "analysis.findings"
METHOD = 2
"""Goes up with any change to a figure, a sentence or a field of the findings. The first stored none."""


class Analysis:
    def __init__(self, store: Store) -> None:
        self._store, self._annotation = store, Annotation(store)
        self._studies: dict[str, tuple[int, Study]] = {}

    @property
    def setup(self) -> Setup:
        """The set-up that the session keeps, used wherever none is given."""
        return from_json(Setup, self._store.get("analysis.setup", {}))

    @setup.setter
    def setup(self, setup: Setup) -> None:
        self._store.put("analysis.setup", asdict(conformed(setup)))

    def data(self, task: str, setup: Setup | None = None) -> "Data":
        from workbench.analysis.data import Data

        stamp = self._annotation.stamp()
        if task not in self._studies or self._studies[task][0] != stamp:
            self._studies[task] = stamp, self._annotation.study(task)
        return Data(self._studies[task][1], setup or self.setup)

    def _basis(self) -> dict[str, Any]:
        """All that the findings follow from. The stamp changes with every task, rating and answer."""
        return {"stamp": self._annotation.stamp(), "setup": to_json(self.setup), "method": METHOD}

    def stored(self) -> Findings | None:
        """The findings that the session keeps, if they still hold."""
        saved = self._store.get(STORED)
        if not saved or saved["basis"] != self._basis():
            return None
        return from_json(Findings, saved["findings"])

    def steps(self, setup: Setup | None = None) -> Work[Findings]:
        """Findings under the session's own set-up are stored, and are reused for as long as they hold."""
        from workbench.versions import versions

        if setup is None and (stored := self.stored()):
            return stored
        basis = self._basis()  # Taken first, so that answers which arrive meanwhile make the findings stale.
        found = yield from self.afresh(setup)
        if setup is None and basis == self._basis():
            # A session that cannot be written to is analysed all the same.
            with suppress(SessionError), self._store.write():
                self._store.put(STORED, {"basis": basis, "packages": versions(), "findings": asdict(found)})
                seals.renew(self._store, "the analysis")
        return found

    def afresh(self, setup: Setup | None = None) -> Work[Findings]:
        """As `steps`, but from the ratings and answers alone, and without storing anything."""
        from workbench.analysis.pipeline import check, steps

        chosen = setup or self.setup
        tasks = [self.data(task, chosen) for task in self._annotation.tasks()]
        if setup:
            check(setup, tasks)
        return (yield from steps(tasks, chosen))

    def run(self, setup: Setup | None = None, watch: Callable[[Progress], object] | None = None) -> Findings:
        """Analyse every task and model, from the answers stored so far."""
        return finish(self.steps(setup), watch)
