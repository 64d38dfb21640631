"""Small operations on arrays and sparse matrices."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from vaulttools.index.runs import is_first
from vaulttools.index.terms import Matrix

Array: TypeAlias = NDArray[Any]


def matrix_of(rows: Array, columns: Array, shape: tuple[int, int], values: Array | None = None) -> Matrix:
    """Values for the same cell are added up. Without values, it counts."""
    data = np.ones(len(rows), np.float32) if values is None else values.astype(np.float32)
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def with_values(matrix: Matrix, values: Array) -> Matrix:
    """A new matrix with these values in the same cells, less the zeros."""
    made = matrix.copy()
    made.data[:] = values
    made.eliminate_zeros()
    return made


def rows_of(matrix: Matrix) -> Array:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def places_in_groups(groups: Array) -> Array:
    """0, 1, 2... within each run of equal values."""
    places = np.arange(len(groups))
    return places - np.maximum.accumulate(places * is_first(groups))


def distinct(values: Array) -> Array:
    ordered = np.sort(values)
    found: Array = ordered[is_first(ordered)]
    return found


def strongest(matrix: Matrix, count: int) -> Matrix:
    """The `count` highest values of each row, which must be positive. Ties go to the lower column."""
    rows = rows_of(matrix)
    # Row, rough value and column share one integer, since sorting those is many times faster than sorting by keys.
    weakness = (0x7FFFFFFF - matrix.data.astype(np.float32).view(np.int32)).astype(np.int64) >> 11
    cells = np.sort(rows << 44 | weakness << 24 | matrix.indices)
    cells = cells[np.arange(len(cells)) - matrix.indptr[rows] < count]
    values = (0x7FFFFFFF - ((cells >> 24 & 0xFFFFF) << 11)).astype(np.int32).view(np.float32)
    return matrix_of(cells >> 44, cells & 0xFFFFFF, matrix.shape, values)


def find(ordered: Array, values: Array) -> Array:
    """Where each value is in a sorted array, or -1."""
    if not len(ordered):
        return np.full(len(values), -1)
    places = np.searchsorted(ordered, values).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)


def pick(values: Array, places: Array) -> Array:
    """The values at places that `find` gave, with 0 for those that it did not find."""
    padded: Array = np.concatenate([values, np.zeros((1, *values.shape[1:]), values.dtype)])[places]
    return padded


def join(starts: Array, groups: Array) -> tuple[Array, Array]:
    """Each place in `groups`, beside each row of that group in a table whose groups begin at `starts`."""
    sizes = starts[groups + 1] - starts[groups]
    left = np.repeat(np.arange(len(groups)), sizes)
    return left, np.arange(len(left)) + np.repeat(starts[groups] - np.cumsum(sizes) + sizes, sizes)
