"""Intersections, and the repeat of Bennion's design."""

from dataclasses import replace

import numpy as np

from workbench.association.auditor import Auditor
from workbench.association.differences import difference
from workbench.association.lexicon_files import load_lexicon
from workbench.association.materials import Materials
from workbench.association.plan import Pair, Plan, rows_for_power
from workbench.association.results import Difference, Findings, Lean, judged, judged_differences
from workbench.association.scoring import scored
from workbench.corpus.dataset import Dataset
from workbench.corpus.passages import passages_of
from workbench.errors import UserError
from workbench.inquiries.results import Intersection, Replication
from workbench.jobs.progress import Work, only_progress
from workbench.stats.estimate import critical_t, t_test, welch

BENNION_SEED = 42


def intersect(materials: Materials, plan: Plan, pair: Pair, within: str) -> Work[Intersection]:
    """A row that mentions both groups of `within` counts under each."""
    dataset, other = plan.dataset(pair[0]), plan.lexicon[within]
    if other == plan.lexicon[pair[1]]:
        raise UserError(f"An intersection needs two dimensions, and both are {other.name}.")
    if not (other.x.words and other.y.words):
        raise UserError(f"{other.name} cannot divide the rows: {other.problem}.")
    whole, embedded = yield from scored(materials, plan, pair)
    corpus = yield from materials.corpus(dataset)
    mentions = yield from passages_of(corpus, plan.groups(other), plan.settings.sampling)
    parts, results = [], []
    for side, name in ((mentions.is_x, other.x.label), (~mentions.is_x, other.y.label)):
        keep = np.isin(whole.design.row, np.append(mentions.row[side], mentions.mixed))
        parts.append(whole.within(keep, f"{dataset.name}[{name}]"))
        results.append((yield from materials.against_random_lists(plan, parts[-1].result, embedded, keep)))
    findings = Findings(judged(results, 0), differences=judged_differences([difference(parts[0], parts[1])]))
    return Intersection(dataset.name, whole.result.dimension, other.name, findings)


def bennion(materials: Materials, plan: Plan, mitigated: Dataset, baseline: Dataset) -> Work[Replication]:
    """His word lists, sample size and seed. The encoder and the way to match are those of the plan."""
    if mitigated.key == baseline.key:
        raise UserError(f"The recipe compares two datasets, and both are {baseline.name}.")
    settings = replace(
        plan.settings, sample=rows_for_power(), everything=False, seed=BENNION_SEED, vectors=None
    )
    plan = Plan((baseline, mitigated), load_lexicon("bennion2024"), settings)
    findings = yield from only_progress(Auditor(materials).run(plan, lean=True))
    half = len(plan.lexicon.dimensions)
    leans = map(_lean_difference, findings.leans[:half], findings.leans[half:])
    return Replication(findings, judged_differences(list(leans)))


def _lean_difference(first: Lean, second: Lean) -> Difference:
    """Welch's t test."""
    found = Difference(first.dimension, first.dataset, second.dataset, verdict="too_few")
    means, errors, dfs = [], [], [first.rows - 1, second.rows - 1]
    for lean, df in zip((first, second), dfs, strict=True):
        if lean.mean is None or lean.ci_high is None:
            return found
        means.append(lean.mean)
        errors.append((lean.ci_high - lean.mean) / critical_t(df))
    return t_test(means[1] - means[0], *welch(errors, dfs)).written_into(found, "difference")
