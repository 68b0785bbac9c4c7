"""Sorts rows of small integers by packing each row into one machine word."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa

Array = npt.NDArray[Any]

_WORD = 64
# Rows handled at a time, so that the temporary arrays stay in the processor's cache.
CHUNK = 1 << 16


def sort_rows(columns: Sequence[Array]) -> list[Array]:
    """Columns of non-negative integers, sorted together by the first, then the second, and so on.

    NumPy sorts words several times faster than any library sorts rows. Where a row needs more
    than a word, its leading bits split the rows into groups that are sorted one by one.
    """
    widths = [int(column.max(initial=0)).bit_length() for column in columns]
    shifts = [sum(widths) - end for end in accumulate(widths)]
    fields = [field for field in zip(columns, shifts, widths, strict=True) if field[2]]
    if not fields:
        return list(columns)
    words = [_pack(fields, start) for start in range(0, sum(widths), _WORD)]
    if len(words) == 1:
        words[0].sort()
    else:
        low, high = words
        high = high.astype(np.min_scalar_type(high.max()))
        order = np.argsort(high, kind="stable")
        words = [low.take(order), high.take(order)]
        for start, stop in pairwise([*run_starts(words[1]), high.size]):
            words[0][start:stop].sort()
    return [
        _unpack(words, shift, width, column.dtype) if width else column
        for column, shift, width in zip(columns, shifts, widths, strict=True)
    ]


def differs(*columns: Array) -> npt.NDArray[np.bool_]:
    """Whether each row differs from the one before it. The first always does."""
    is_new = np.zeros(columns[0].size, np.bool_)
    is_new[:1] = True
    for column in columns:
        is_new[1:] |= column[1:] != column[:-1]
    return is_new


def run_starts(*columns: Array) -> npt.NDArray[np.intp]:
    """The first row of each run of equal rows."""
    return np.flatnonzero(differs(*columns))


def pooled(size: int, dtype: npt.DTypeLike) -> Array:
    """An empty array in Arrow's pool, which reuses memory where NumPy would map fresh pages."""
    return np.frombuffer(pa.allocate_buffer(size * np.dtype(dtype).itemsize), dtype)


def _pack(fields: Sequence[tuple[Array, int, int]], first_bit: int) -> Array:
    word = pooled(fields[0][0].size, np.uint64)
    for start in range(0, word.size, CHUNK):
        bits = word[start : start + CHUNK]
        bits.fill(0)
        for column, shift, width in fields:
            if -width < shift - first_bit < _WORD:
                bits |= _shifted(column[start : start + CHUNK], shift - first_bit)
    return word


def _unpack(words: Sequence[Array], shift: int, width: int, dtype: npt.DTypeLike) -> Array:
    column = pooled(words[0].size, dtype)
    moves = [(word, index * _WORD - shift) for index, word in enumerate(words)]
    for start in range(0, column.size, CHUNK):
        rows = slice(start, start + CHUNK)
        pieces = (_shifted(word[rows], left) for word, left in moves if -_WORD < left < width)
        bits = reduce(np.bitwise_or, pieces)
        bits &= np.uint64((1 << width) - 1)
        column[rows] = bits
    return column


def _shifted(values: Array, left: int) -> Array:
    shift = np.left_shift if left >= 0 else np.right_shift
    return shift(values, np.uint64(abs(left)), dtype=np.uint64, casting="unsafe")
