"""The kinds of NumPy array that pass between modules."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""Unit vectors, one to a row, or a single one."""
Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
"""Places in another array, or labels of clusters."""
Flags = NDArray[np.bool_]
