"""What it does to a test over raters that the raters of one group share their items."""

import numpy as np
from scipy import sparse

from workbench.analysis.design import Design
from workbench.stats.arrays import Flags, Floats, Indices
from workbench.stats.regression import sums

APART = 0.1
"""The correlation of a term, between the raters of one item, above which its groups have their own items."""


def own_items(design: Design, rater: Indices, item: Indices) -> Flags:
    """For each column, whether its groups rated different items, as speakers of different languages do.

    The correlation is 1 where no item has raters from both, and about 0 where items are dealt at random.
    """
    rated = sparse.csr_array((np.ones(len(rater)), (item, rater)))
    weights = np.nan_to_num(design.weights) / np.bincount(rater)[:, None]
    squares, raters = rated @ weights**2, rated.sum(axis=1)
    products = ((rated @ weights) ** 2 - squares).sum(axis=0)
    return np.asarray(design.testable & (products > APART * ((raters - 1) @ squares)) & (raters.max() > 1))


def shared_variance(influence: Floats, item: Indices) -> Floats:
    """For each coefficient, the covariance of the ratings of one item, summed over items and at least 0.

    `influence` is each rating's part in the error of each coefficient.
    """
    return np.asarray(np.maximum((sums(influence, item) ** 2).sum(axis=0) - (influence**2).sum(axis=0), 0))
