"""Applying a mitigation's steps to every row, and measuring what is left."""

from dataclasses import replace

import numpy as np

from workbench.arrays import Flags, Indices
from workbench.association import describe
from workbench.association.compare.differences import Scored, difference
from workbench.association.compare.slices import column_values, rows_with
from workbench.association.compare.studies import scored, second_plan
from workbench.association.embedded import Embedded
from workbench.association.lexicon import Dimension
from workbench.association.materials import Materials, Work
from workbench.association.mitigation.choice import TOLERANCE, choose
from workbench.association.mitigation.drop_list import Chooser, choosers
from workbench.association.mitigation.results import Preview, Steps
from workbench.association.plan import Plan
from workbench.association.results import Result, judged, judged_differences, too_few
from workbench.corpus.corpus import DISTINCT, OUTSIDE_SLICE, Corpus
from workbench.corpus.matching import prefilter
from workbench.display import signed
from workbench.errors import UserError
from workbench.progress import Progress, relayed

EXAMPLES = 500
LONGEST_EXAMPLE = 600


class Sieve:
    """Which rows are kept, and why each of the others is not. Rows outside a slice are always kept."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus, self.dropped = corpus, dict[str, list[int]]()
        self.kept = corpus.status != OUTSIDE_SLICE
        self._text = np.unique(corpus.hashes, return_inverse=True)[1]

    def drop(self, rows: Indices, reason: str) -> None:
        if len(rows := np.unique(rows[self.kept[rows]])):
            self.kept[rows] = False
            self.dropped.setdefault(reason, []).extend((rows + 1).tolist())

    def drop_with_copies(self, rows: Indices, reason: str) -> None:
        """A duplicate counts once, so it would take the place of a row that was dropped without it."""
        hashes = self.corpus.hashes
        self.drop(rows, reason)
        self.drop(np.flatnonzero(np.isin(hashes, hashes[rows]) & (hashes != 0)), "copy of a dropped row")

    def surviving(self, rows: Indices) -> Flags:
        """Whether each row, or a copy of it, is kept."""
        return np.bincount(self._text, self.kept)[self._text[rows]] > 0

    def rest(self, whole: Scored) -> Scored:
        return whole.within(self.surviving(whole.design.row), whole.result.dataset)

    def by_hand(self, rows: list[int]) -> None:
        name = self.corpus.dataset.name
        for row in rows:
            if not 1 <= row <= len(self.corpus):
                raise UserError(f"There is no row {row}: those of {name} run from 1 to {len(self.corpus)}.")
            if not self.kept[row - 1]:
                raise UserError(f"Row {row} is outside the slice {name}.")
        self.drop_with_copies(np.array(rows, np.int64) - 1, "by hand")

    def by_filter(self, typed: str) -> None:
        dataset = self.corpus.dataset
        column, equals, value = (piece.strip() for piece in typed.partition("="))
        if equals:
            rows = np.flatnonzero(rows_with(self.corpus, dataset.field_named(column), value))
        else:
            found = self.corpus.scan(prefilter([column] if column else []))
            if not len(rows := np.concatenate([rows for rows, _ in found])):
                raise UserError(f"No row of {dataset.name} holds “{column}” as whole words.")
        self.drop(rows, f"filter {typed}")

    def balance_column(self, typed: str, seed: int) -> None:
        """Keep as many random rows of each value as were asked for, or as the rarest has."""
        name, _, most = typed.rpartition(":")
        name, cap = (name, int(most)) if name and most.strip().isdecimal() else (typed, None)
        column = self.corpus.dataset.field_named(name.strip())
        _, value_of = column_values(self.corpus, column)
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(self.kept & (value_of >= 0)))
        rows = rows[np.argsort(value_of[rows], kind="stable")]
        _, starts, counts = np.unique(value_of[rows], return_index=True, return_counts=True)
        place = np.arange(len(rows)) - np.repeat(starts, counts)
        self.drop(rows[place >= (counts.min(initial=len(rows)) if cap is None else cap)], f"balance {column}")

    def balance_groups(self, whole: Scored, seed: int) -> None:
        """Drop random rows that mention only the larger group, until both groups have as many."""
        design = self.rest(whole).design
        if not min(design.rows):
            raise UserError(f"Cannot balance {whole.result.dimension}: one of its groups has no rows.")
        smaller, larger = sorted(
            (np.unique(design.row[side]) for side in (design.is_x, ~design.is_x)), key=len
        )
        rows = np.random.default_rng(seed).permutation(np.setdiff1d(larger, smaller))
        self.drop_with_copies(
            rows[: len(larger) - len(smaller)], f"balance the groups of {whole.result.dimension}"
        )


def _with_odds(part: Scored, a: Indices, b: Indices) -> Result:
    odds = part.design.log_odds(a, b) if part.design.testable else None
    if odds is None:
        return part.result
    return replace(part.result, log_odds=odds.estimate, log_odds_low=odds.ci_low, log_odds_high=odds.ci_high)


def _automatic(sieve: Sieve, wholes: dict[str, Scored], names: list[str], steps: Steps) -> Work[list[str]]:
    """Drop the chosen rows, and explain each goal that they do not reach."""
    now = {name: sieve.rest(whole) for name, whole in wholes.items()}
    for name in names:
        if too_few(now[name].result):
            why = describe.finding(replace(now[name].result, verdict="too_few"))
            raise UserError(
                f"Cannot choose rows for {name}{' after the other steps' * bool(sieve.dropped)}. {why}"
            )
    guards = [
        part for name, part in now.items() if steps.guard and name not in names and not too_few(part.result)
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

    def measurable(given: str) -> Dimension:
        if (dimension := plan.lexicon[given]).problem:
            raise UserError(f"{dimension.name} cannot be measured: {dimension.problem}.")
        return dimension

    goals = list(dict.fromkeys(measurable(given).name for given in steps.dimensions))
    balanced = measurable(steps.balance_groups).name if steps.balance_groups else None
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
        lists = plan.lexicon[dimension]
        a, b = (embedded[dimension].occurrences(own.words) for own in (lists.a, lists.b))
        rest, keep = sieve.rest(whole), sieve.surviving(whole.design.row)
        rest = replace(rest, result=rest.result.as_fitted()) if dimension in chose else rest
        before.append(_with_odds(whole, a, b))
        after.append(
            replace(_with_odds(rest, a[keep], b[keep]), rows_examined=distinct, rows_distinct=distinct)
        )
        changes.append(difference(whole, rest))
    fitted = [Chooser.of(plan.lexicon[own], settings.encoder) for own in wholes if own in chose]
    listed = [(row, reason) for reason, own in sieve.dropped.items() for row in own[:EXAMPLES]]
    found = Preview(
        name,
        dataset.content,
        steps,
        rows,
        sieve.dropped,
        [(row, reason, sieve.corpus.text(row - 1)[:LONGEST_EXAMPLE]) for row, reason in listed],
        judged(before, 0),
        judged(after, 0),
        judged_differences(changes),
        list(dict.fromkeys([*choosers(dataset), *fitted])),
        unreached,
    )
    if not second_encoder:
        return found
    other, seconds = second_plan(plan, second_encoder), []
    for pair in other.keys:
        if not too_few(wholes[pair[1]].result):
            seconds.append((yield from scored(materials, other, pair))[0])
    return replace(
        found,
        second_encoder=second_encoder,
        second_before=judged([whole.result for whole in seconds], 0),
        second_after=judged([sieve.rest(whole).result for whole in seconds], 0),
    )
