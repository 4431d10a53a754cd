"""A local model's `mass`: the probability that it gives to the scale's values, where its rating is read."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from statistics import median
from typing import Any

NEGLIGIBLE = 1e-3
"""Below this the likeliest value is noise, and is never a rating."""
AMPLE = 0.5
"""From here on, the model would more likely than not have written a value."""


def fault(reply: Mapping[str, Any]) -> str:
    """Why a reply's rating cannot be used. Empty if it can."""
    if "rating" not in reply or reply["mass"] >= NEGLIGIBLE:
        return ""
    return (
        f"The model gives the scale a probability of only {reply['mass']:.1g}, which is no rating. "
        "Use a model that follows instructions, or a wording that asks for the rating alone."
    )


def mass_note(raws: Iterable[str | None]) -> dict[str, float]:
    """The median over a run's raw replies, as it is kept among the run's applied settings."""
    masses = []
    for raw in raws:
        with suppress(ValueError, LookupError, TypeError):
            masses.append(float(json.loads(raw or "")["mass"]))
    return {"median_mass": float(f"{median(masses):.3g}")} if masses else {}


def mass_sentence(mass: float) -> str:
    if mass >= AMPLE:
        return f"Median mass: {mass:.2g}, the probability that the model gave to the scale's values."
    return f"Median mass: {mass:.2g}. The model would mostly have written something other than a rating."
