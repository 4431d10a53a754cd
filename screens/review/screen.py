"""Stepping through disagreements, one card at a time."""

from typing import Any

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from screens.base import TABS, Tab, WorkScreen
from screens.questions import where_to_write
from screens.review import filters
from screens.review.view import BLIND, VEILED, CardView, mark
from widgets.dialogs import Ask, Choose, Continue, Read
from widgets.exchange import exchange_text
from widgets.hints import with_keys
from widgets.rows import Rows
from widgets.text import cell, safe
from workbench.analysis.query import Query
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.records import OUTCOMES
from workbench.errors import UserError
from workbench.review.cases import Card, Decision, Queue
from workbench.text.display import counted

MODES = {"blind": "blind", "veil": "texts hidden"}


def _key(name: str, keys: str, action: str, label: str, tooltip: str = "", show: bool = False) -> Binding:
    arrow = "right" in keys or "left" in keys
    return Binding(keys, action, label, show, tooltip=tooltip, id=f"review.{name}", priority=arrow)


class ReviewScreen(WorkScreen):
    HELP = """
    The queue holds a task's items, the largest disagreement first. A verdict is saved at once and turns
    to the next card. It is about the chosen model; your rating, tags, note and pin are about the item.

    Here the digits give your own rating. Leave with {review.leave} or {review.go}.
    """
    PANE_HELP = {
        "queue": "Move through the queue to turn to a card.",
        "text": "The item's text, as the raters and the model saw it.",
        "humans": "The raters' mean and their single ratings.",
        "answers": """
        A line of answers has one figure for each wording, then any repeat. ✗ is an answer without a rating.
        A matched persona has its own rater's rating beside it.
        """,
    }
    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "#answers"
    BINDINGS = [
        _key("next", "right,space", "turn(1)", "next", "next card", show=True),
        _key("previous", "left", "turn(-1)", "previous", "previous card"),
        _key("undecided", "full_stop", "undecided", "next undecided card"),
        _key("model", "m", "verdict('model')", "the model is right"),
        _key("humans", "h", "verdict('humans')", "the humans are right"),
        _key("both", "b", "verdict('both')", "both are defensible"),
        _key("bad", "x", "verdict('bad')", "the item is bad"),
        *(Binding(str(digit), f"rate('{digit}')", show=False) for digit in range(10)),
        _key("rate", "r", "rate('')", "type your own rating (or press its digit)"),
        _key("tag", "t", "write('tags')", "tag", show=True),
        _key("note", "n", "write('note')", "note", show=True),
        _key("pin", "p", "pin", "pin", "pin to the report", show=True),
        _key("undo", "u", "undo", "undo", show=True),
        _key("order", "o", "ranking", "order", "choose the disagreement to rank by", show=True),
        _key(
            "filter", "f", "filter", "filter", "filter by attribute, condition, model or verdict", show=True
        ),
        _key("export", "e", "export", "export", "export the decisions", show=True),
        _key("blind", "B", "toggle_mode('blind')", "blind mode: hide ratings until you give one"),
        _key("hide", "v", "toggle_mode('veil')", "hide texts until asked for"),
        _key("reveal", "s", "reveal", "show this hidden text"),
        _key("go", "g", "go", "go to another screen"),
        _key("leave", "escape", "app.switch_mode('personas')", "leave", "go to Personas", show=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.queue = Queue(Query(), empty="Ranking…")
        self.index = 0
        self.card: Card | None = None
        self._decisions: dict[str, Decision] = {}
        self._places: dict[str, int] = {}
        self._scale = Scale.parse("1-5")
        self._modes = dict.fromkeys(MODES, False)
        self._revealed: str | None = None
        self._in_dialog = False

    def body(self) -> ComposeResult:
        with Horizontal(id="main"):
            yield Rows(id="queue", classes="pane")
            yield CardView()

    def on_mount(self) -> None:
        for tab in self.query(Tab):
            tab.update(str(tab.name).title())
        self.query_one("#queue").border_title = "Queue"
        self._modes = self.session.store.get("review.modes", self._modes)
        queue, item = self.session.review.place()
        self._open(queue or self.queue, item)

    def on_screen_suspend(self) -> None:
        self._in_dialog = self in self.app.screen_stack

    def on_screen_resume(self) -> None:
        """Rank afresh on coming from another screen, but never under the reviewer's hands."""
        if self._in_dialog:
            return
        if query := self.session.review.requested():
            self._rank(query)
        elif not self.queue.items or self.queue.stamp != self.session.annotation.stamp():
            self._rank(self.queue.query, stay=True)

    @work(exclusive=True, group="rank")
    async def _rank(self, query: Query, stay: bool = False) -> None:
        if not stay:  # No key may decide on a card of the queue that is being replaced.
            self._open(Queue(query, empty="Ranking…"), None)
        try:
            queue = await self.jobs.call(self.session.review.rank, query)
        except UserError as error:  # Such as a saved filter that names a group which is gone.
            self.notify(str(error), severity="warning")
            queue = await self.jobs.call(self.session.review.rank, Query())
        self._open(queue, self.item)
        self.session.review.save_queue(queue, self.item)

    @property
    def item(self) -> str | None:
        return self.queue.items[self.index] if self.queue.items else None

    @property
    def _task_name(self) -> str:
        return self.queue.query.task or ""

    @property
    def _blind(self) -> bool:
        return self._modes["blind"] and self.card is not None and self.card.decision.rating is None

    @property
    def _veiled(self) -> bool:
        return self._modes["veil"] and self._revealed != self.item

    def _open(self, queue: Queue, item: str | None) -> None:
        self.queue, self._places = queue, {name: place for place, name in enumerate(queue.items)}
        if queue.items:
            self._scale = self.session.annotation.task(self._task_name).scale
            self._decisions = self.session.review.decided(self._task_name, queue.query.model)
        self.index = self._places.get(item or "", 0)
        self._show()

    def _show(self) -> None:
        view, queue = self.query_one(CardView), self.queue
        decided = sum(bool(each.verdict) and item in self._places for item, each in self._decisions.items())
        view.show_progress(queue, self.index, decided)
        self.query_one("#queue", Rows).show(len(queue.items), self._queue_line, cursor=self.index)
        self.set_status(" · ".join(words for mode, words in MODES.items() if self._modes[mode]))
        self.card = None
        if self.item is None:
            hint = with_keys(" Press {review.order} to rank by something else, or {review.filter} to filter.")
            view.say(queue.empty + (hint if queue.title else ""))
            return
        self.card = self.session.review.card(self._task_name, self.item, queue.query.model)
        view.show(self.card, queue, queue.score(self.index), self._scale, self._veiled, self._blind)

    def _queue_line(self, index: int, width: int) -> Text:
        item = self.queue.items[index]
        score = "" if self._modes["blind"] else f"{self.queue.score(index)} "
        text = f"item {item}" if self._modes["veil"] else self.session.review.text(self._task_name, item)
        return Text(f"{mark(self._decisions, item)} ").append(score, "dim") + cell(
            text, width - len(score) - 2
        )

    def _go(self, index: int) -> None:
        self.index, self._revealed = index, None
        self._show()
        self.session.review.save_place(self.item)

    @on(Rows.Highlighted, "#queue")
    def _picked(self, event: Rows.Highlighted) -> None:
        self._go(event.index)

    def action_turn(self, step: int) -> None:
        if 0 <= self.index + step < len(self.queue.items):
            self._go(self.index + step)
        elif self.card and step > 0:
            self.notify(
                with_keys("This is the last card. Press {review.undecided} for one that is undecided.")
            )

    def action_undecided(self) -> None:
        judged = {item for item, decision in self._decisions.items() if decision.verdict}
        order = [*range(self.index + 1, len(self.queue.items)), *range(self.index + 1)] if self.card else []
        index = next((place for place in order if self.queue.items[place] not in judged), None)
        if index is None:
            self.notify(with_keys("Every card has a verdict. Press {review.export} to export them."))
        else:
            self._go(index)

    def _decide(self, card: Card | None, **changes: Any) -> None:
        if card:
            about = card.decision
            self._decisions[about.item] = self.session.review.decide(
                about.task, about.item, about.model, **changes
            )
            self._show()

    def action_verdict(self, verdict: str) -> None:
        if self._blind and verdict != "bad":
            self.notify("Give your own rating first: the others are hidden.")
            return
        self._decide(self.card, verdict=verdict)
        self.action_turn(1)

    def action_pin(self) -> None:
        self._decide(self.card, pinned=not (self.card and self.card.decision.pinned))

    def action_rate(self, typed: str) -> None:
        card, blind = self.card, self._blind
        names = {f"{value:g}": value for value in self._scale.values}

        def wrong(text: str) -> str | None:
            return f"The scale is {', '.join(names)}." if text and text not in names else None

        def save(text: str | None) -> None:
            if text is not None:
                self._decide(card, rating=names.get(text), blind=blind and bool(text))

        if card and (not typed or any(len(name) > 1 for name in names)):
            self.app.push_screen(Continue("Your rating", typed, "Leave it empty for none.", wrong), save)
        elif card and (problem := wrong(typed)):
            self.notify(problem)
        else:
            save(typed)

    def action_write(self, field: str) -> None:
        if card := self.card:
            used = sorted({tag for decision in self._decisions.values() for tag in decision.tags})
            hint = "Separate tags by commas." + (f" Used so far: {', '.join(used)}" if used else "")
            texts = {"tags": (", ".join(card.decision.tags), hint), "note": (card.decision.note, "")}

            def save(text: str | None) -> None:
                if text is not None:
                    self._decide(card, **{field: text})

            self.app.push_screen(Continue(field.title(), *texts[field]), save)

    def action_undo(self) -> None:
        undone = self.session.review.undo()
        if undone is None:
            self.notify("There is nothing to undo.")
            return
        task, item, changes = undone
        self._open(self.queue, item if task == self._task_name and item in self._places else self.item)
        self.session.review.save_place(self.item)
        field = next(iter(changes)).replace("pinned", "pin")
        self.notify(f"Undid the {field} on item {item}.", timeout=2)

    def action_toggle_mode(self, mode: str) -> None:
        self._modes[mode], self._revealed = not self._modes[mode], None
        self.session.store.put("review.modes", self._modes)
        self._show()

    def action_reveal(self) -> None:
        self._revealed = self.item if self._veiled else None
        self._show()

    @on(Rows.Selected)
    def _exchanges(self) -> None:
        if self._blind or self._veiled:
            self.notify(BLIND if self._blind else with_keys(VEILED))
            return
        parts, answers = [], self.query_one(CardView).answers
        for answer in answers:
            exchange = self.session.annotation.exchange(answer.request)
            wording = f"Wording {answer.wording + 1}{', repeat' if answer.repeat else ''}"
            heading = " · ".join(filter(None, [wording, exchange.version, OUTCOMES[answer.outcome]]))
            parts.append(Text.assemble(safe(heading, "bold reverse"), "\n", exchange_text(exchange)))
        if answers:
            self.app.push_screen(Read(f"Prompt and reply: {answers[0].model}", Text("\n\n").join(parts)))

    @work
    async def action_ranking(self) -> None:
        if query := await filters.choose_ranking(self.app, self.queue):
            self._rank(query)

    @work
    async def action_filter(self) -> None:
        if query := await filters.choose_filter(self.app, self.queue, self.session.annotation.tasks()):
            self._rank(query)

    @work
    async def action_go(self) -> None:
        options = [(f"{digit} {mode.title()}", mode) for mode, digit in TABS.items() if mode != "review"]
        if mode := await self.app.push_screen_wait(Choose("Go to", options)):
            await self.app.run_action(f"switch_mode({mode!r})")

    @work
    async def action_export(self) -> None:
        ask = Ask("Export the decisions to", f"{self.session.name}-decisions.csv", "A .csv or .jsonl file.")
        if path := await where_to_write(self.app, ask):
            count = await self.jobs.call(self.session.review.export, path, overwrite=True)
            self.notify(f"Wrote {counted(count, 'decision')} to {path}.")
