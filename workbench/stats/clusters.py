"""The standard error of an estimate whose observations are clustered in two ways."""

import numpy as np

from workbench.stats.arrays import Floats, Indices


def _numbered(keys: Indices) -> Indices:
    return np.unique(keys, return_inverse=True)[1]


class Clusters:
    """Variance clustered two ways, by row and by pattern, and never below that by row alone."""

    def __init__(self, row: Indices, pattern: Indices) -> None:
        self.row, self.pattern = _numbered(row), _numbered(pattern)
        self.both = _numbered(self.row * len(row) + self.pattern)

    def error(self, pull: Floats) -> float:
        """The standard error of an estimate, from each observation's pull on it."""

        def variance(clusters: Indices) -> float:
            sums = np.bincount(clusters, pull)
            return float(sums @ sums * len(sums) / max(len(sums) - 1, 1))

        return float(np.sqrt(variance(self.row) + max(variance(self.pattern) - variance(self.both), 0)))
