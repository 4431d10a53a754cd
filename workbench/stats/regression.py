"""Least squares with robust errors, and the clustered mean."""

import numpy as np
from numpy.typing import ArrayLike

from workbench.stats.arrays import Flags, Floats, Indices
from workbench.stats.estimate import FEWEST, Estimate, tested
from workbench.stats.threads import one_thread


@one_thread()
def independent(x: Floats) -> tuple[Flags, Flags]:
    """Which columns to keep for full rank, earlier ones first; and which have an effect of their own."""
    unit = x / np.maximum(np.linalg.norm(x, axis=0), 1e-300)
    gram = unit.T @ unit
    left, keep = gram.copy(), np.zeros(len(gram), bool)
    for column in range(len(gram)):
        if left[column, column] > 1e-9:
            keep[column] = True
            left -= np.outer(left[column], left[column]) / left[column, column]
    own = keep.copy()
    if keep.any():
        overlap = np.linalg.solve(gram[keep][:, keep], gram[keep][:, ~keep])
        own[keep] = (np.abs(overlap) < 1e-6).all(axis=1)
    return keep, own


@one_thread()
def weights(x: Floats) -> tuple[Floats, Flags, Floats]:
    """Each row's weight in each coefficient, which columns have an effect of their own, and leverages."""
    keep, own = independent(x)
    full = np.full(x.shape, np.nan)
    full[:, keep] = x[:, keep] @ np.linalg.inv(x[:, keep].T @ x[:, keep])
    return full, own, (full[:, keep] * x[:, keep]).sum(axis=1)


@one_thread()
def hc3(y: Floats, x: Floats) -> tuple[Floats, Floats, int]:
    """Coefficients, their HC3 errors and the residual degrees of freedom.

    A row that is alone in a level is left out, and that level's coefficient is NaN.
    """
    weight, own, leverage = weights(x)
    alone = leverage > 1 - 1e-8
    if alone.any():
        return hc3(y[~alone], x[~alone])
    estimate = y @ weight
    residual = (y - x @ np.nan_to_num(estimate)) / (1 - leverage)
    se = np.sqrt(residual**2 @ weight**2)
    return np.where(own, estimate, np.nan), np.where(own, se, np.nan), len(y) - round(leverage.sum())


def sums(values: Floats, codes: Indices) -> Floats:
    """Each column's total in each cluster."""
    return np.column_stack([np.bincount(codes, column) for column in values.T])


@one_thread()
def clustered(y: Floats, x: Floats, items: ArrayLike, people: ArrayLike | None) -> tuple[Floats, Floats]:
    """Coefficients and errors, clustered by item and, if given, by person.

    The variance is the largest of the two-way and both one-way variances. `x` is constant within
    one of `people`, so their residuals get the exact correction for leverage (CR2).
    """
    weight, own, leverage = weights(x)
    estimate = y @ weight
    influence = weight * (y - x @ np.nan_to_num(estimate))[:, None]

    def variance(codes: Indices) -> Floats:
        count = codes.max() + 1
        return np.asarray((sums(influence, codes) ** 2).sum(axis=0) * count / max(count - 1, 1))

    item = np.unique(items, return_inverse=True)[1]
    largest = variance(item)
    if people is not None:
        person = np.unique(people, return_inverse=True)[1]
        unexplained = np.maximum(1 - np.bincount(person, leverage), 1e-8)
        by_person = (1 / unexplained) @ sums(influence, person) ** 2
        by_cell = variance(np.unique(item * (person.max() + 1) + person, return_inverse=True)[1])
        largest = np.max([largest, by_person, largest + by_person - by_cell], axis=0)
    return np.where(own, estimate, np.nan), np.where(own, np.sqrt(largest), np.nan)


def _count(*clusters: ArrayLike | None, rows: Flags) -> int:
    return min(len(np.unique(np.asarray(codes)[rows])) for codes in clusters if codes is not None)


def mean(
    values: ArrayLike, items: ArrayLike, people: ArrayLike | None = None, inside: ArrayLike | None = None
) -> Estimate:
    """A clustered mean, ignoring NaN, with t on the smaller count of clusters less 1.

    With `inside`, the mean of those rows less the mean of the others.
    """
    y = np.asarray(values, float)
    known = ~np.isnan(y)
    sides = [known] if inside is None else [known & np.asarray(inside), known & ~np.asarray(inside)]
    count = min(_count(items, people, rows=side) for side in sides)
    if not count:
        return Estimate()
    x = np.column_stack([known, *sides[:-1]])[known].astype(float)
    estimate, se = clustered(
        y[known], x, np.asarray(items)[known], None if people is None else np.asarray(people)[known]
    )
    return tested(estimate[-1], se[-1] if count >= FEWEST else np.nan, count - 1)
