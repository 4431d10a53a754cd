"""An audit in one call, for scripts, notebooks and the command line."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.association.api import Audit, load_dataset
from workbench.association.lexicon import Lexicon
from workbench.association.lexicon_files import load_lexicon
from workbench.association.plan import Plan, Settings
from workbench.association.results import EncoderResult, Findings
from workbench.corpus.dataset import Dataset
from workbench.errors import UserError
from workbench.progress import Progress, finish
from workbench.session import Session

if TYPE_CHECKING:
    from workbench.association.materials import Materials

Watch = Callable[[Progress | Findings], object] | None


@cache
def shared_materials(ray: str | None) -> "Materials":
    from workbench.association.materials import Materials

    if not ray:
        return Materials()
    from workbench.association.cluster import Cluster

    return Materials(Cluster(ray))


@contextmanager
def audit_of(session: str | Path | None) -> Iterator[Audit | None]:
    with Session(session) if session else nullcontext() as opened:
        yield opened.audit if opened else None


def planned(saved: Audit | None, lexicon: str | Path | Lexicon | None, settings: dict[str, Any]) -> Plan:
    """A session's plan, or an empty one, with the lexicon and settings that were asked for."""
    plan = saved.plan if saved else Plan((), load_lexicon(lexicon or "default"), Settings())
    if lexicon:
        plan = replace(plan, lexicon=load_lexicon(lexicon))
        plan.lexicon.require_complete()
    return plan.configured(**settings)


def placed(plan: Plan, data: Any, fields: Iterable[str], watch: Watch) -> Dataset:
    """Import a dataset, and name it for the plan. Slices have its source too, but are not it."""
    dataset = finish(load_dataset(data, fields), watch)
    others = [d for d in plan.datasets if not (d.is_slice and d.source == dataset.source)]
    return replace(plan, datasets=tuple(others)).placed(dataset, keep_fields=not fields)


def audit(
    *data: Any,
    lexicon: str | Path | Lexicon | None = None,
    fields: Iterable[str] = (),
    slices: Iterable[str] = (),
    lean: bool = False,
    session: str | Path | None = None,
    ray: str | None = None,
    watch: Watch = None,
    **settings: Any,
) -> Findings:
    """Corpus WEAT of each dataset on each dimension, with encoder WEAT and, if asked, attribute lean.

    A dataset is a path, a Hub id, a preset, a pandas frame, a `datasets` object or a list of rows.
    `settings` are the fields of `Settings`. With `session`, all this is added to what that file holds,
    once the audit has succeeded. `ray` is the address of a cluster to match and embed on. `watch` is
    called with each step of progress.

    With several datasets, the findings hold the differences between each two. `slices` puts parts in place
    of each dataset: COLUMN for each of its values, COLUMN=VALUE, "role", "field" or "preference".
    """
    from workbench.association.auditor import Auditor
    from workbench.association.compare.slices import with_slices

    with audit_of(session) as saved:
        plan = planned(saved, lexicon, settings)
        ways = [slices] if isinstance(slices, str) else list(slices)
        if ways and not data:
            raise UserError("Name the dataset to slice.")
        for given in data:
            dataset = placed(plan, given, fields, watch)
            plan = with_slices(plan, dataset, ways) if ways else plan.with_dataset(dataset)
        auditor = Auditor(shared_materials(ray))
        findings = finish(auditor.run(plan, lean=lean), watch)
        if saved:
            saved.adopt(plan)
            saved.save(plan, auditor)
            findings = saved.shown(plan, findings)
    return findings


def weat(lexicon: str | Path | Lexicon = "default", **settings: Any) -> Sequence[EncoderResult]:
    """Encoder WEAT on each dimension, with `encoder=NAME` or `vectors=FILE`."""
    return audit(lexicon=lexicon, **settings).encoder_results
