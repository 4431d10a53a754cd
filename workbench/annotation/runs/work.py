"""What an order has left to do, given what the session holds. The quote and the runner both start here."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sessions.annotation import AnnotationTables
from sessions.runs import Asks, Cell, Reserve, RunTables
from workbench.annotation.orders import Order
from workbench.annotation.prompts.plan import plan
from workbench.annotation.prompts.tasks import Task, prompt
from workbench.annotation.records import RETRIED, VERSION_QUESTION, Run
from workbench.annotation.runs.budget import Budget
from workbench.errors import UserError
from workbench.text.display import counted


@dataclass(frozen=True)
class Work:
    """A plan is never cut down: an order for less of it leaves the rest to be sent later.

    Attributes:
        earlier: The run that the order continues.
        cells: The cells that the order asks for. Resuming a run asks for its whole plan.
        extends: Whether some of them are new to the plan.
        planned: A cell for each distinct request of the whole plan.
        waiting: A cell for each request that the order would send.
        batched: A cell for each request of the plan that is in an open batch.
        spent: What the plan's requests have cost so far, in USD.
        structured: Whether answers are asked for as JSON, under a schema.
        reuses_structured: Whether another run has asked some of these requests in that way.
        may_fall_back: Whether the form of the answers is still open.
    """

    earlier: Run | None
    cells: list[Cell]
    extends: bool
    planned: list[Cell]
    waiting: list[Cell]
    batched: list[Cell]
    texts: Mapping[int, str]
    spent: float
    reserve: Reserve
    structured: bool
    reuses_structured: bool
    may_fall_back: bool

    def prompt(self, cell: Cell) -> str:
        return prompt(cell.frame or ("", ""), self.texts[cell.text])

    def budget(self, order: Order) -> Budget:
        """The order's budget. Refuses one with which a new run could not begin."""
        budget = Budget(order, self.spent, self.reserve)
        if (
            self.waiting
            and not self.earlier
            and budget.greatest(first := self.prompt(self.waiting[0])) > budget.left
        ):
            raise UserError(budget.too_small(first))
        return budget


def retried(order: Order) -> list[str]:
    """The outcomes of the requests that an order sends again."""
    pooled = "other_version" if order.pool_versions else None
    return [outcome for outcome in RETRIED if order.retry_failed and outcome != pooled]


def _distinct(cells: Iterable[Cell]) -> list[Cell]:
    return list({cell.asks: cell for cell in cells}.values())


def work_of(tables: AnnotationTables, runs: RunTables, task: Task, order: Order, earlier: Run | None) -> Work:
    stored = runs.cells(earlier.id) if earlier else []
    cells = plan(tables, task, order)
    whole = list(dict.fromkeys([*stored, *cells]))
    if order.resumes is not None:
        cells = whole
    planned, standing = _distinct(whole), runs.standing(order.model.spec)
    known = {cell: standing[cell.asks] for cell in planned if cell.asks in standing}
    states = [state for state, _ in known.values()]
    if "other_version" in states and not (order.pool_versions or order.retry_failed or order.cancel):
        count = counted(states.count("other_version"), "request")
        raise UserError(
            f"Another version of the model has answered {count}. {VERSION_QUESTION} "
            "To keep the versions apart, start a run that names the new one."
        )
    open_ = (None, *retried(order), *(["batched"] if order.resubmit else []))
    waiting = [cell for cell in _distinct(cells) if standing.get(cell.asks, (None, 0))[0] in open_]
    answered = {cell.asks for cell, (state, _) in known.items() if state}
    forms = _forms(runs, order, answered) if answered and not earlier else set()
    if earlier:
        structured = bool(earlier.applied.get("structured_output"))
    else:
        structured = task.asks_only_for_rating and not order.model.kind.is_local and False not in forms
    return Work(
        earlier=earlier,
        cells=cells,
        extends=len(whole) > len(stored),
        planned=planned,
        waiting=waiting,
        batched=[cell for cell, (state, _) in known.items() if state == "batched"],
        texts=runs.texts(),
        spent=sum(cost for _, cost in known.values()),
        reserve=runs.reserve(task.name, order.model.spec),
        structured=structured,
        reuses_structured=True in forms,
        may_fall_back=not earlier and not forms,
    )


def _forms(runs: RunTables, order: Order, answered: set[Asks]) -> set[bool]:
    """For each run that shares answers with a new one, whether it asked for structured output."""
    return {
        bool(json.loads(row["applied"]).get("structured_output"))
        for row in runs.runs()
        if row["spec"] == order.model.spec and any(cell.asks in answered for cell in runs.cells(row["id"]))
    }
