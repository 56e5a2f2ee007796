"""Names for the array types that the package passes around, and one thing that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]


def interpolated(at: Floats, times: Floats, rows: Floats) -> Floats:
    """`np.interp` for each column of `rows`."""
    return np.column_stack([np.interp(at, times, column) for column in rows.T])
