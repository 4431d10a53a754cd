"""Applying a mitigation's steps to every row, and measuring what is left."""

from dataclasses import replace

import numpy as np

from workbench.association import describe
from workbench.association.differences import Scored, difference
from workbench.association.drop_list import Chooser, choosers
from workbench.association.embedded import LONGEST_QUOTE, Embedded, with_log_odds
from workbench.association.materials import Materials
from workbench.association.plan import Plan
from workbench.association.results import judged, judged_differences
from workbench.association.scoring import scored, second_plan
from workbench.corpus.corpus import DISTINCT
from workbench.errors import UserError
from workbench.jobs.progress import Progress, Work, relayed
from workbench.mitigation.choice import TOLERANCE, choose
from workbench.mitigation.results import Preview, Steps
from workbench.mitigation.sieve import Sieve
from workbench.text.display import signed

EXAMPLES = 500


def _automatic(sieve: Sieve, wholes: dict[str, Scored], names: list[str], steps: Steps) -> Work[list[str]]:
    """Drop the chosen rows, and explain each goal that they do not reach."""
    now = {name: sieve.rest(whole) for name, whole in wholes.items()}
    for name in names:
        if now[name].result.untestable:
            why = describe.finding(now[name].result)
            when = " after the other steps" if sieve.dropped else ""
            raise UserError(f"Cannot choose rows for {name}{when}. {why}")
    guards = [
        part for name, part in now.items() if steps.guard and name not in names and not part.result.untestable
    ]
    search = choose([now[name] for name in names], guards, steps.target, steps.most_lost)
    choice = yield from relayed(search, lambda count: Progress("choosing rows", count))
    sieve.drop_with_copies(choice.rows, f"chosen for {', '.join(names)}")
    sizes = {name: sieve.rest(wholes[name]).result.effect_size or 0 for name in names if choice.obstacle}
    return [
        f"{name} stops at {signed(size)}, short of the target {abs(steps.target):g}: {choice.obstacle}."
        for name, size in sizes.items()
        if abs(size) > abs(steps.target) + TOLERANCE
    ]


def every_row(plan: Plan, dataset: str) -> Plan:
    return replace(plan, datasets=(plan.dataset(dataset),)).configured(sample=None, everything=True)


def preview(
    materials: Materials, plan: Plan, name: str, steps: Steps, second_encoder: str | None = None
) -> Work[Preview]:
    """Score every row on every dimension, whatever sample the plan has, and apply the steps."""
    plan = every_row(plan, name)
    dataset, settings = plan.dataset(name), plan.settings

    goals = list(dict.fromkeys(plan.lexicon.measurable(given).name for given in steps.dimensions))
    balanced = plan.lexicon.measurable(steps.balance_groups).name if steps.balance_groups else None
    picked_by = [plan.lexicon[given].name for given in steps.picked_by]
    sieve = Sieve((yield from materials.corpus(dataset)))
    rows = int(sieve.kept.sum())
    sieve.by_hand(list(steps.rows))
    for typed in steps.filters:
        sieve.by_filter(typed)
    if steps.balance:
        sieve.balance_column(steps.balance, settings.seed)

    wholes, embedded = dict[str, Scored](), dict[str, Embedded]()
    for pair in plan.keys:
        wholes[pair[1]], embedded[pair[1]] = yield from scored(materials, plan, pair)
    if balanced:
        sieve.balance_groups(wholes[balanced], settings.seed)
    so_far = len(sieve.dropped)
    unreached = (yield from _automatic(sieve, wholes, goals, steps)) if goals else []
    chose = [*(goals if len(sieve.dropped) > so_far else ()), *(picked_by if steps.rows else ())]

    before, after, changes = [], [], []
    distinct = int(sieve.surviving(np.flatnonzero(sieve.corpus.status == DISTINCT)).sum())
    for dimension, whole in wholes.items():
        a, b = embedded[dimension].occurrences(plan.lexicon[dimension])
        rest, keep = sieve.rest(whole), sieve.surviving(whole.design.row)
        rest = replace(rest, result=rest.result.as_fitted()) if dimension in chose else rest
        before.append(with_log_odds(whole.result, whole.design, a, b))
        result = with_log_odds(rest.result, rest.design, a[keep], b[keep])
        result = yield from materials.against_random_lists(plan, result, embedded[dimension], keep)
        after.append(replace(result, rows_examined=distinct, rows_distinct=distinct))
        changes.append(difference(whole, rest))
    fitted = [Chooser.of(plan.lexicon[own], settings.encoder) for own in wholes if own in chose]
    listed = [(row, reason) for reason, own in sieve.dropped.items() for row in own[:EXAMPLES]]
    found = Preview(
        name,
        dataset.content,
        steps,
        rows,
        sieve.dropped,
        [(row, reason, sieve.corpus.text(row - 1)[:LONGEST_QUOTE]) for row, reason in listed],
        judged(before, 0),
        judged(after, 0),
        judged_differences(changes),
        list(dict.fromkeys([*choosers(dataset), *fitted])),
        unreached,
    )
    if not second_encoder:
        return found
    other, second_before, second_after = second_plan(plan, second_encoder), [], []
    for pair in other.keys:
        if not wholes[pair[1]].result.untestable:
            whole, vectors = yield from scored(materials, other, pair)
            result, keep = sieve.rest(whole).result, sieve.surviving(whole.design.row)
            second_before.append(whole.result)
            second_after.append((yield from materials.against_random_lists(other, result, vectors, keep)))
    return replace(
        found,
        second_encoder=second_encoder,
        second_before=judged(second_before, 0),
        second_after=judged(second_after, 0),
    )
