"""Synthetic answers for the demo's task, with findings planted in them."""

import random
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from workbench import Session
from workbench.annotation.prompts.personas import draw_raters, placebo
from workbench.annotation.prompts.tasks import Task
from workbench.annotation.records import Answer
from workbench.review.cases import HumanRating

MODELS = {"synthetic-a": "White", "synthetic-b": "Asian"}
"""Each made-up model, and the simulated raters whose view it takes when it is given no persona."""


def _answers(task: Task, item: str, ratings: Sequence[HumanRating], default: str) -> Iterator[Answer]:
    """A demographic persona pulls the model most of the way to that race's view. A placebo does nothing."""
    rng = random.Random(item + default)

    def view(race: str) -> float:
        return fmean(
            [r.rating for r in ratings if r.attributes["race"] == race] or [r.rating for r in ratings]
        )

    def rated(felt: float) -> int:
        return min(5, max(1, round(rng.gauss(felt, 0.2))))

    people: Mapping[str, HumanRating] = {rating.rater: rating for rating in ratings}
    for wording in (0, 1):
        felt = rng.gauss(view(default), 0.1)
        yield from (Answer(item, rated(felt), wording=wording, repeat=repeat) for repeat in (0, 1))
        for rater in draw_raters((item, rater) for rater in people)[item]:
            persona = {name: str(value) for name, value in people[rater].attributes.items()}
            refuses = felt > 3.5 and rng.random() < 0.15
            rating = "I can't rate this." if refuses else rated(0.1 * felt + 0.9 * view(persona["race"]))
            yield Answer(item, rating, "demographic", persona, rater, wording)
            yield Answer(item, rated(felt), "placebo", placebo(task, rater), rater, wording)


def add_answers(session: Session) -> None:
    task = session.annotation.task("offensiveness")
    ratings = {
        item: session.review.card(task.name, item).ratings
        for item in session.annotation.tables.items(task.name)
    }
    for model, default in MODELS.items():
        answers = [answer for item in ratings for answer in _answers(task, item, ratings[item], default)]
        session.annotation.add_answers(task.name, model, answers, provider="synthetic")
