"""What an order would send, where to, and for how much."""

import json
from dataclasses import dataclass, replace

from sessions.annotation import AnnotationTables
from sessions.runs import RunTables
from workbench.annotation.orders import Order
from workbench.annotation.plan import plan, unsent
from workbench.annotation.prices import Pricing
from workbench.annotation.records import Run
from workbench.annotation.tasks import Task, prompt
from workbench.display import counted, dollars

LEAST_DEFAULT_BUDGET = 5.0


@dataclass(frozen=True)
class Quote:
    """What an order would send, where to, and for how much. `order` has its budget filled in."""

    order: Order
    planned: int
    to_send: int
    estimate_usd: float | None
    measured_on: int
    host: str
    attributes: tuple[str, ...]
    question: str
    example: str

    def __str__(self) -> str:
        order = self.order
        part = f", of {self.planned:,} in the run" if self.to_send != self.planned else ""
        lines = [f"{counted(self.to_send, 'request')} to {order.model.name} on {order.task}{part}."]
        if order.pilot:
            lines.append(f"The pilot sends the first {order.pilot}, then pauses.")
        lines.append(f"The question: {self.question}")
        if not self.host:
            return (
                "\n".join(lines) + "\nThe model is downloaded once, and runs here. No text is sent anywhere."
            )
        about = f" and the raters' {', '.join(self.attributes)}" if self.attributes else ""
        lines.append(f"{self.host} will get the texts{about}.")
        if self.estimate_usd is None:
            return "\n".join(
                [*lines, "Cost: unknown, as there is no price for this model. No budget applies."]
            )
        basis = f"from {self.measured_on:,} real replies"
        basis = basis if self.measured_on else "more if the model reasons first; a pilot measures it"
        how = " in a batch" if order.batch else ""
        lines.append(f"Estimated cost: {dollars(self.estimate_usd)}{how} ({basis}).")
        return "\n".join([*lines, f"The run stops at a total of {dollars(order.budget)}."])


def quote(tables: AnnotationTables, runs: RunTables, task: Task, order: Order, run: Run | None) -> Quote:
    cells = plan(tables, task, order)
    planned, waiting = unsent(runs, order, cells)
    items, pricing = tables.items(task.name), Pricing(order, runs)
    lengths = [sum(map(len, cell.frame or ())) + len(items[cell.item]) for cell in waiting]
    estimate = pricing.expected(sum(lengths), len(lengths), order.batch)
    if estimate is not None and order.budget is None:
        spent = run.cost_usd or 0 if run else 0
        order = replace(order, budget=round(spent + max(2 * estimate, LEAST_DEFAULT_BUDGET), 2))
    personas = {cell.persona for cell in waiting if cell.rater and cell.condition == "demographic"}
    names = {name: None for persona in personas if persona for name in json.loads(persona[2])}
    shown = next((cell for cell in cells if cell.persona), cells[0])
    example = prompt(shown.frame or ("", ""), items[shown.item])
    return Quote(
        order,
        planned,
        len(waiting),
        estimate,
        pricing.measured_on,
        order.model.host,
        tuple(names),
        task.question,
        example,
    )
