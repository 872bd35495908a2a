"""Tables with a row for each state. Small or full ones are dense, since sparse ones cost more."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import block_diag, csr_array, hstack, issparse

from services.arrays import Floats, Mask, slices

# A NumPy array or a SciPy sparse array, used only through what the two have in common.
Matrix = Any
# Larger tables are worked on in blocks of rows, so that none is ever copied whole.
BLOCK_CELLS = 4_000_000
_SMALL_CELLS = 60_000


def by_state(holds: Mask) -> Matrix:
    """Ones and zeros, from flags that have a column for each state."""
    if _suits_dense(holds.size, np.count_nonzero(holds)):
        return holds.T.astype(float)
    columns, rows = np.divmod(np.flatnonzero(holds), holds.shape[1])
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=holds.T.shape)


def compact(matrix: Matrix) -> Matrix:
    full = issparse(matrix) and _suits_dense(matrix.shape[0] * matrix.shape[1], matrix.nnz)
    return matrix.toarray() if full else matrix


def _suits_dense(cells: int, filled: int | np.integer[Any]) -> bool:
    return bool(cells <= _SMALL_CELLS or filled > cells / 10)


def stored(matrix: Matrix) -> int:
    return int(matrix.nnz if issparse(matrix) else matrix.size)


def side_by_side(parts: Sequence[Matrix]) -> Matrix:
    if len(parts) == 1:
        return parts[0]
    return hstack(parts, format="csr") if issparse(parts[0]) else np.hstack(parts)


def block_diagonal(parts: Sequence[Matrix]) -> Matrix:
    rows, columns = np.array([part.shape for part in parts]).cumsum(axis=0).T.tolist()
    if rows[-1] * columns[-1] > _SMALL_CELLS or any(map(issparse, parts)):
        # SciPy would store the zeros of a dense block, but is slow to convert many small ones.
        blocks = [csr_array(part) if part.size > 1_000 else part for part in parts]
        return compact(csr_array(block_diag(blocks, format="csr")))
    whole = np.zeros((rows[-1], columns[-1]))
    for part, row, column in zip(parts, rows, columns, strict=True):
        whole[row - part.shape[0] : row, column - part.shape[1] : column] = part
    return whole


def gram(matrix: Matrix, weights: Floats) -> Floats:
    """Σ weight · row′ row, as a dense array. No weight may be negative."""
    if issparse(matrix):
        return np.asarray((matrix.T @ (matrix * weights[:, None]).tocsr()).toarray())
    total = np.zeros((matrix.shape[1],) * 2)
    for rows in slices(len(matrix), BLOCK_CELLS // max(matrix.shape[1], 1)):
        scaled = matrix[rows] * np.sqrt(weights[rows, None])
        total += scaled.T @ scaled
    return total


def work_of(matrix: Matrix) -> float:
    """What one product with a vector costs, in the values of `spend`."""
    return float(matrix.nnz / 5 + 2_000 if issparse(matrix) else matrix.size / 30)
