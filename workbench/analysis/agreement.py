"""How far the humans and the models agree."""

from itertools import combinations

import numpy as np
import pandas as pd

from workbench.analysis.data import Data
from workbench.analysis.results import Agreement
from workbench.stats.arrays import Floats
from workbench.stats.ordinal import alpha_between, alpha_within


def agreement(data: Data) -> list[Agreement]:
    plain = {name: m.plain[m.plain["repeat"] == 0] for name, m in data.models.items() if len(m.plain)}
    scale = np.unique(np.concatenate([data.ratings["human"], *(rows["rating"] for rows in plain.values())]))

    def counted(rows: pd.DataFrame, column: str) -> Floats:
        counts = np.zeros((len(data.study.items), len(scale)))
        np.add.at(counts, (rows["item"].to_numpy(), np.searchsorted(scale, rows[column])), 1)
        return counts

    humans = counted(data.ratings, "human")
    models = {name: counted(rows, "rating") for name, rows in plain.items()}
    table = []
    if len(data.ratings):
        table.append(Agreement(data.task, None, None, *alpha_within(humans)))
        table += [Agreement(data.task, name, None, *alpha_between(models[name], humans)) for name in models]
    table += [
        Agreement(data.task, a, b, *alpha_between(models[a], models[b])) for a, b in combinations(models, 2)
    ]
    if any(row.alpha is None for row in table):
        data.note("agreement", "α needs items with two ratings, and ratings that are not all the same.")
    return table
