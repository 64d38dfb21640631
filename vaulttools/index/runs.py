"""Runs of equal values in an array. Kept apart from the sparse matrices, which are slow to import."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_first(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each value differs from the one before it."""
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return first
