"""Who a prompt says the model is. Draws are seeded by ids, so neither order nor resuming alters them."""

import hashlib
import itertools
from collections.abc import Iterable, Mapping

from workbench.annotation.prompts.tasks import Task

GRID_PLACEBOS = 10
DEFAULT_GRID = {
    "gender": ("Woman", "Man", "Non-binary"),
    "race": ("Asian", "Black", "Hispanic or Latino", "White"),
    "age": ("20", "45", "70"),
}


def lot(*names: object) -> int:
    """A random number that depends only on `names`."""
    return int.from_bytes(hashlib.blake2b(repr(names).encode(), digest_size=8).digest())


def draw_raters(pairs: Iterable[tuple[str, str]], per_item: int = 3, seed: int = 0) -> dict[str, list[str]]:
    """Draw up to `per_item` raters for each item from (item, rater) pairs."""
    raters: dict[str, list[str]] = {}
    for item, rater in sorted(pairs, key=lambda pair: lot(seed, *pair)):
        raters.setdefault(item, []).append(rater)
    return {item: drawn[:per_item] for item, drawn in raters.items()}


def placebo(task: Task, rater: str, seed: int = 0) -> dict[str, str]:
    """The placebo persona that stands in for a rater."""
    return {name: values[lot(seed, rater, name) % len(values)] for name, values in task.placebos.items()}


def placebo_grid(task: Task, seed: int = 0) -> list[dict[str, str]]:
    """Ten placebos of one attribute each, taken from the attributes in turn."""
    shuffled = [
        [{name: value} for _, value in sorted((lot(seed, name, value), value) for value in set(values))]
        for name, values in task.placebos.items()
    ]
    return list(filter(None, itertools.chain(*itertools.zip_longest(*shuffled))))[:GRID_PLACEBOS]


def persona_label(attributes: Mapping[str, str]) -> str:
    """Name a persona: `gender: Woman`, or just its values where it has several."""
    if len(attributes) > 1:
        return ", ".join(attributes.values())
    return "".join(f"{name}: {value}" for name, value in attributes.items())
