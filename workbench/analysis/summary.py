"""A model's plain answers as a whole: how harsh they are, and whether they track the humans."""

from dataclasses import replace

import numpy as np
import pandas as pd

from workbench.analysis.data import Model
from workbench.analysis.estimates import FEWEST, finite, mean, tested
from workbench.analysis.results import ModelSummary
from workbench.analysis.shifts import floors
from workbench.stats.estimate import Estimate, corrected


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


def rank_correlation(first: "pd.Series[float]", second: "pd.Series[float]") -> Estimate:
    """Spearman's correlation, with an interval on Fisher's z scale."""
    if min(first.nunique(), second.nunique()) < 2:
        return Estimate()
    rho = first.rank().corr(second.rank())
    if len(first) < FEWEST:
        return Estimate(finite(rho))
    se = np.sqrt((1 + rho**2 / 2) / (len(first) - 3))
    z = tested(np.arctanh(np.clip(rho, -1 + 1e-12, 1 - 1e-12)), se, len(first) - 3)
    low, high = np.tanh([z.ci_low or 0, z.ci_high or 0]).tolist()
    return replace(z, value=finite(rho), se=finite(se * (1 - rho**2)), ci_low=low, ci_high=high)
