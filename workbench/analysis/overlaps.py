"""Finding the attributes that repeat each other, as language and nationality may."""

import numpy as np
from numpy.typing import NDArray

from workbench.stats.arrays import Flags, Floats
from workbench.stats.regression import independent
from workbench.stats.threads import one_thread

ALWAYS_TOO_LITTLE = 0.1
LITTLE = 0.4
ENOUGH_RATERS = 200
"""A term is repeated if little of it is left, unless that still equals this many raters."""


@one_thread()
def overlapping(x: Floats, attributes: NDArray[np.str_], testable: Flags) -> dict[str, tuple[str, ...]]:
    """For each attribute that others repeat, those others. The outcome plays no part in this.

    `attributes` has the attribute of each column of `x`, and is empty for the intercept. Only `testable`
    columns count, so that a few raters who are alone in two levels change nothing for the rest.
    """
    names = list(dict.fromkeys(attributes[1:].tolist()))
    limit = max(ALWAYS_TOO_LITTLE, min(LITTLE, ENOUGH_RATERS / max(len(x), 1)))
    gram = x.T @ x

    def left(attribute: str, held: list[str]) -> Floats:
        """The variance of each of an attribute's testable terms that remains when `held` are fixed."""
        used = np.isin(attributes, ["", attribute, *held])
        wanted = (testable & (attributes == attribute))[used]
        return np.asarray(_unexplained(x[:, used], gram[used][:, used])[wanted])

    pairs = set()
    for attribute in dict.fromkeys(attributes[testable].tolist()):
        alone, held = left(attribute, []), [name for name in names if name != attribute]
        while held and (repeated := left(attribute, held) < limit * alone).any():
            shares = {name: (left(attribute, [name]) / alone)[repeated].min() for name in held}
            closest = min(held, key=shares.__getitem__)
            held.remove(closest)
            pairs |= {(attribute, closest), (closest, attribute)}
    found = {name: tuple(other for other in names if (name, other) in pairs) for name in names}
    return {name: others for name, others in found.items() if others}


def _unexplained(x: Floats, gram: Floats) -> Floats:
    """Each column's residual variance, when it is regressed on all the others."""
    keep, own = independent(x)
    squares = np.zeros(len(keep))
    squares[keep] = 1 / np.linalg.inv(gram[keep][:, keep]).diagonal()
    return np.asarray(np.where(own, squares, 0) / (len(x) - keep.sum() + 1))
