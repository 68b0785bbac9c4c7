"""Sparse counts, and the linear algebra that the embeddings and models share."""

from typing import TYPE_CHECKING

import numpy as np

from pipeline.sound.arrays import Floats, Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def principal_axes(rows: Floats, whiten: bool = False) -> Floats:
    """The directions in which the rows extend, as columns, the longest first."""
    squares, axes = np.linalg.eigh((rows.T @ rows).astype(np.float64))
    # Below this a direction is the rounding error of single precision.
    kept = np.flatnonzero(squares > 1e-6 * squares.max(initial=0))[::-1]
    return (axes[:, kept] / (np.sqrt(squares[kept]) if whiten else 1)).astype(np.float32)


def counts(
    rows: Integers, columns: Integers, shape: tuple[int, int], weights: Floats | None = None
) -> "csr_array":
    """How often each pair of row and column occurs."""
    from scipy.sparse import csr_array

    values = np.ones(len(rows), np.float32) if weights is None else weights
    return csr_array((values, (rows, columns)), shape)


def sum_by(groups: Integers, values: Floats) -> Floats:
    """The sum of the rows in each group."""
    shape = (int(groups.max(initial=-1)) + 1, len(groups))
    return counts(groups, np.arange(len(groups)), shape) @ values


def unit_rows(matrix: "csr_array") -> "csr_array":
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return (matrix / np.maximum(lengths, 1e-12)[:, None]).tocsr()
