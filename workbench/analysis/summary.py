"""A model's plain answers as a whole: how harsh they are, and whether they track the humans."""

import pandas as pd

from workbench.analysis.data import Model
from workbench.analysis.results import ModelSummary
from workbench.analysis.shifts import floors
from workbench.stats.estimate import corrected, finite
from workbench.stats.ordinal import rank_correlation
from workbench.stats.regression import mean


def summarise(model: Model) -> ModelSummary:
    """How harsh a model is, and whether it tracks the humans at all."""
    humans = model.data.ratings.groupby("item")["human"].mean()
    both = pd.concat({"model": model.item_means, "human": humans}, axis=1).dropna()
    correlation = rank_correlation(both["model"], both["human"])
    repeat, wording = floors(model)
    return ModelSummary(
        *model.key,
        partial=model.partial,
        synthetic=model.data.study.runs[model.name].synthetic,
        items=len(model.item_means),
        mean_rating=finite((both["model"] if len(both) else model.item_means).mean()),
        mean_human=finite(both["human"].mean()),
        signed_error=corrected([mean(both["model"] - both["human"], both.index)], model.withheld)[0],
        correlation=corrected([correlation], model.withheld)[0],
        tracks=(correlation.ci_low or 0) > 0,
        repeat_floor=finite(repeat.mean()),
        wording_floor=finite(wording.mean()),
    )
