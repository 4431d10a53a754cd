"""A session's comparisons, challenges and mitigations."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sessions import inquiries
from workbench.association.api import Audit
from workbench.association.challenge.results import Challenge
from workbench.association.compare.results import Intersection, Replication
from workbench.association.mitigation.results import Preview, Steps
from workbench.corpus.dataset import Dataset
from workbench.files import digest
from workbench.progress import finish

if TYPE_CHECKING:
    from workbench.association.compare.inquiries import Inquirer


@dataclass(frozen=True)
class Saved:
    """An intersection, bennion, challenge or mitigation as JSON. It is `current` if it still holds."""

    kind: str
    name: str
    made_at: str
    current: bool
    result: dict[str, Any]


class Compare:
    """Datasets and dimensions are named as in the session's audit. Every answer is saved.

    The differences between datasets are part of the audit's own findings.
    """

    def __init__(self, audit: Audit) -> None:
        self.audit = audit

    def _inquirer(self) -> "Inquirer":
        from workbench.association.compare.inquiries import Inquirer

        return Inquirer(self.audit.auditor, self.audit.plan, self.audit)

    def slice(self, dataset: str, by: str) -> list[Dataset]:
        """Add parts of a dataset: by COLUMN, COLUMN=VALUE, "role", "field" or "preference"."""
        from workbench.association.compare.slices import slices_of

        return list(map(self.audit.put_dataset, slices_of(self.audit.plan.dataset(dataset), by)))

    def intersect(self, dataset: str, dimension: str, within: str) -> Intersection:
        return finish(self._inquirer().intersect((dataset, dimension), within))

    def bennion(self, mitigated: str, baseline: str) -> Replication:
        return finish(self._inquirer().bennion(mitigated, baseline))

    def challenge(self, dataset: str, dimension: str, second_encoder: str | None = None) -> Challenge:
        return finish(self._inquirer().challenge((dataset, dimension), second_encoder))

    def steps(self, dataset: str) -> Steps:
        """The mitigation being drafted for a dataset. Row numbers belong to its content, so the steps do."""
        return Steps(**self.audit.store.get(self._steps_key(dataset), {}))

    def set_steps(self, dataset: str, steps: Steps) -> None:
        self.audit.store.put(self._steps_key(dataset), asdict(steps))

    def _steps_key(self, dataset: str) -> str:
        own = self.audit.plan.dataset(dataset)
        return f"mitigation.steps.{digest(own.name, own.content)}"

    def preview(self, dataset: str, steps: Steps | None = None, second_encoder: str | None = None) -> Preview:
        """What `steps`, or else the drafted ones, would do."""
        return finish(self._inquirer().preview(dataset, steps or self.steps(dataset), second_encoder))

    def export(self, preview: Preview, output: str | Path, overwrite: bool = False, data: Any = None) -> Path:
        """Write the kept rows and the drop list. `data` is the rows, if they came from Python."""
        return self._inquirer().export(preview, output, overwrite, data)

    def saved(self) -> list[Saved]:
        plan = self.audit.plan
        held = {*plan.keys.values(), *map(plan.replication_key, plan.datasets)}
        return [
            Saved(row["kind"], row["name"], row["made_at"], held.issuperset(row["basis"]), row["result"])
            for row in inquiries.saved(self.audit.store)
        ]
