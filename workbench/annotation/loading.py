"""Adding tasks, ratings and imported answers to a session: each whole, or not at all."""

import dataclasses
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.annotation.answers import answer_cells, read_answers
from workbench.annotation.catalog import Catalog
from workbench.annotation.checking import checked, withholding
from workbench.annotation.columns import Columns, is_blank
from workbench.annotation.levels import given
from workbench.annotation.ratings import Files, read_ratings
from workbench.annotation.records import Answer, Attributes, Imported, TaskSummary
from workbench.annotation.scale import Scale
from workbench.annotation.tasks import BUILT_IN, Task, new_task
from workbench.display import well_formed
from workbench.errors import UserError, WouldReplace
from workbench.tables import folded


class Loading(Catalog):
    """The importing part of `Annotation`."""

    def save_task(self, task: Task) -> None:
        """Add or edit a task. Answers to its earlier prompts stay apart, under their own run."""
        with self.store.write():
            if off := set(self.tables.rating_values(task.name)) - set(task.scale.values):
                raise UserError(f"The human rating {min(off):g} is not on the scale {task.scale.span}.")
            if self.runs(task.name) and self.task(task.name).scale.values != task.scale.values:
                raise UserError(
                    f"{task.name!r} has answers on its present scale. Use a new task for another."
                )
            self.tables.save_task(task.name, task.definition())

    def load_ratings(
        self,
        file: str | Path,
        *,
        task: str | None = None,
        scale: str | None = None,
        items: str | Path | None = None,
        raters: str | Path | None = None,
        replace: bool = False,
        **columns: Any,
    ) -> tuple[TaskSummary, Columns]:
        """Load a table of ratings or of bare texts, or a preset. Gives what is stored, and the columns used.

        `columns` are the fields of `Columns`; those left out are guessed. `items` and `raters` are
        separate tables. The task is named after the rating column unless it is given.
        """
        lists: dict[str, Any] = {
            key: [value]
            for key in ("text", "attributes", "wide")
            if isinstance(value := columns.get(key), str)
        }
        read = read_ratings(Files(file, items, raters), Columns(**columns | lists))
        if not (name := task or read.columns.rating or (read.cells and Path(file).stem)):
            raise UserError(
                f"These texts have no ratings, so name their task: {', '.join(BUILT_IN)} or your own."
            )
        given = Scale.parse(scale) if scale else None
        summary = self._add(name, read.items, read.raters, read.cells, given, read.origin, replace)
        return summary, read.columns

    def add_ratings(
        self,
        task: str,
        items: Mapping[str, str],
        raters: Mapping[str, Attributes],
        ratings: Iterable[tuple[str, str, float]],
        scale: Scale | None = None,
        source: str = "",
        replace: bool = False,
    ) -> TaskSummary:
        """Store texts by item id, attributes by rater id, and (item, rater, rating) triples."""
        cells = [(item, rater, str(rating)) for item, rater, rating in ratings]
        texts = {item: well_formed(text) for item, text in items.items()}
        return self._add(task, texts, raters, cells, scale, source, replace)

    def _add(
        self,
        name: str,
        items: Mapping[str, str],
        raters: Mapping[str, Attributes],
        cells: Sequence[tuple[str, str, str]],
        scale: Scale | None,
        source: str,
        replacing: bool,
    ) -> TaskSummary:
        known = BUILT_IN | {stored: self.task(stored) for stored in self.tasks()}
        task = next((task for task in known.values() if folded(task.name) == folded(name)), None)
        task = task or new_task(name, scale or Scale.implied(c for _, _, c in cells if not is_blank(c)))
        if scale and (any(scale.labels) or scale.values != task.scale.values):
            task = dataclasses.replace(task, scale=scale)
        ratings, left_out = checked(items, cells, task.scale)
        names = dict.fromkeys(key for attributes in raters.values() for key in attributes)
        rated = dict.fromkeys(rater for _, rater, _ in ratings)
        raters = {
            rater: {key: given(key, raters.get(rater, {}).get(key)) for key in names} for rater in rated
        }
        left_out += withholding(raters, ratings)
        with self.store.write():
            old_items, old_raters = self.tables.items(task.name), self.tables.raters(task.name)
            for item, rater in self.tables.in_runs(task.name):
                if items.get(item) != old_items[item] or (rater and raters.get(rater) != old_raters[rater]):
                    raise UserError(
                        f"{task.name!r} has answers for item {item!r}, whose text or raters these ratings "
                        "would change. Load them under another task name."
                    )
            lost = old_items.items() - items.items() or set(self.tables.ratings(task.name)) - set(ratings)
            if lost and not replacing:
                raise WouldReplace(
                    f"{task.name!r} already holds other ratings or texts, which these would replace."
                )
            self.tables.replace_ratings(task.name, items, raters, ratings, map(dataclasses.astuple, left_out))
            self.save_task(task)
            self.tables.set_source(task.name, source)
        return self.summary(task.name)

    def load_answers(
        self,
        file: str | Path,
        *,
        model: str,
        item: str | None = None,
        rating: str | None = None,
        persona: Mapping[str, str] | None = None,
        task: str | None = None,
        wording: int = 0,
        repeat: int = 0,
        replace: bool = False,
    ) -> Imported:
        """Import a column of ratings that a model gave elsewhere, under one persona or none."""
        chosen = self.task(task or (rating if rating in self.tasks() else None))
        answers, columns = read_answers(
            file, item, rating, persona or {}, chosen, self.tables.raters(chosen.name)
        )
        answers = [dataclasses.replace(answer, wording=wording, repeat=repeat) for answer in answers]
        return dataclasses.replace(
            self.add_answers(chosen.name, model, answers, replace=replace), columns=columns
        )

    def add_answers(
        self,
        task: str,
        model: str,
        answers: Iterable[Answer],
        provider: str = "imported",
        replace: bool = False,
    ) -> Imported:
        """Store answers made elsewhere. Made-up ones take the provider `synthetic`."""
        if not model.strip():
            raise UserError("Name the model that gave the answers.")
        with self.store.write():
            chosen = self.task(task)
            texts, raters = self.tables.text_ids(chosen.name), self.tables.raters(chosen.name)
            cells, results, strays = answer_cells(answers, chosen, texts, raters)
            run = next((run for run in self.runs(chosen.name) if run.label == model), None)
            if run and run.provider != provider:
                raise UserError(
                    f"{model!r} already names a run on {run.provider}. Give these answers another name."
                )
            spec = json.dumps({"provider": provider, "name": model})
            run_id = run.id if run else self.run_tables.add_run(chosen.name, model, spec, "{}")
            if (changed := self.run_tables.save_imported(run_id, cells, results)) and not replace:
                raise WouldReplace(f"{model!r} already has other answers in {changed:,} of these cells.")
            self.run_tables.recount(run_id)
        off_scale = Counter(result.raw[:20] for result in results if result.outcome == "out_of_range")
        rated = sum(result.outcome == "rating" for result in results)
        return Imported(chosen.name, rated, len(results) - rated, strays, dict(off_scale.most_common(5)))
