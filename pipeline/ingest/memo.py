"""Computes something once for each distinct id, however many rows and batches hold it."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt
import polars as pl

Numbers = npt.NDArray[np.int32]
UNKNOWN = -1

# Rows handled at a time, so that the temporary arrays stay in the processor's cache.
_CHUNK = 1 << 17
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Memo:
    """Remembers a number for each id. Ids are text: 7 and "7" are one id, and "007" another."""

    def __init__(self) -> None:
        self._integers = _IntegerTable()
        # Polars numbers text for as long as a series of the categories lives.
        self._texts = pl.Series([""], dtype=pl.Categorical(pl.Categories.random()))
        self._by_text = np.empty(0, np.int32)

    def map(self, ids: pl.Series, compute: Callable[[pl.Series], Numbers]) -> Numbers:
        """Each id's number, asking `compute` for those of the distinct ids not seen before."""
        numbers = self.get(ids)
        unknown = np.flatnonzero(numbers == UNKNOWN)
        if unknown.size:
            unseen = ids.gather(unknown)
            distinct = unseen.unique()
            self.set(distinct, compute(distinct))
            numbers[unknown] = self.get(unseen)
        return numbers

    def get(self, ids: pl.Series) -> Numbers:
        integers = _as_integers(ids)
        if not integers.null_count():
            return self._integers.get(integers)
        codes = self._codes(ids)
        numbers = self._by_text[codes]
        if integers.count():
            numbers[integers.is_not_null().to_numpy()] = self._integers.get(integers.drop_nulls())
        return numbers

    def set(self, ids: pl.Series, numbers: Numbers) -> None:
        """Remembers the numbers of distinct ids."""
        integers = _as_integers(ids)
        is_text = integers.is_null()
        self._integers.set(integers.drop_nulls(), numbers[~is_text.to_numpy()])
        codes = self._codes(ids.filter(is_text))
        self._by_text[codes] = numbers[is_text.to_numpy()]

    def _codes(self, ids: pl.Series) -> npt.NDArray[np.uint32]:
        codes = ids.cast(pl.String).cast(self._texts.dtype).to_physical().to_numpy()
        if (size := int(codes.max(initial=0)) + 1) > self._by_text.size:
            room = 2 * size - self._by_text.size
            self._by_text = np.pad(self._by_text, (0, room), constant_values=UNKNOWN)
        return codes


def _as_integers(ids: pl.Series) -> pl.Series:
    """The ids that are the plain spelling of a 64-bit integer, and null for the others."""
    integers = ids.cast(pl.Int64, strict=False)
    if ids.dtype.is_integer() or not integers.count():
        return integers
    return pl.select(pl.when(integers.cast(pl.String) == ids).then(integers)).to_series()


class _IntegerTable:
    """A hash table with linear probing, whole arrays at a time.

    The libraries' joins build their table anew for each batch, which at 13 million tracks costs
    more than everything else in a day's intake.
    """

    def __init__(self) -> None:
        self._size = 0
        self._keys = np.empty(0, np.uint64)
        self._numbers = np.empty(0, np.int32)
        self._resize(1 << 10)

    def get(self, ids: pl.Series) -> Numbers:
        numbers = np.empty(len(ids), np.int32)
        for start in range(0, len(ids), _CHUNK):
            keys = ids.slice(start, _CHUNK).to_numpy().view(np.uint64)
            numbers[start : start + _CHUNK] = self._numbers.take(self._entries(keys))
        return numbers

    def set(self, ids: pl.Series, numbers: Numbers) -> None:
        is_new = self.get(ids) == UNKNOWN
        keys = ids.to_numpy().view(np.uint64)[is_new]
        if self._size + keys.size >= self._keys.size:
            self._resize(1 << (self._size + keys.size).bit_length())
        first, self._size = self._size + 1, self._size + keys.size
        self._keys[first : self._size + 1] = keys
        self._numbers[first : self._size + 1] = numbers[is_new]
        self._place(first)

    def _entries(self, keys: npt.NDArray[np.uint64]) -> Numbers:
        """Each key's entry. Entry 0 stands for an empty slot, and holds `UNKNOWN`."""
        slots = self._first_slots(keys)
        entries = self._slots.take(slots)
        rows = np.flatnonzero((self._keys.take(entries) != keys) & (entries != 0))
        slots = slots[rows]
        while rows.size:
            slots += 1
            entries[rows] = found = self._slots.take(slots, mode="wrap")
            is_other = (self._keys.take(found) != keys[rows]) & (found != 0)
            rows, slots = rows[is_other], slots[is_other]
        return entries

    def _place(self, first: int) -> None:
        for start in range(first, self._size + 1, _CHUNK):
            entries = np.arange(start, min(start + _CHUNK, self._size + 1), dtype=np.int32)
            slots = self._first_slots(self._keys[entries])
            while entries.size:
                is_free = self._slots[slots] == 0
                self._slots[slots[is_free]] = entries[is_free]
                has_lost = self._slots[slots] != entries
                entries, slots = entries[has_lost], (slots[has_lost] + 1) % self._slots.size

    def _first_slots(self, keys: npt.NDArray[np.uint64]) -> npt.NDArray[np.int64]:
        slots = keys * _GOLDEN_RATIO
        slots >>= np.uint64(65 - self._slots.size.bit_length())
        return slots.view(np.int64)

    def _resize(self, capacity: int) -> None:
        room = (0, capacity - self._keys.size)
        self._keys = np.pad(self._keys, room)
        self._numbers = np.pad(self._numbers, room, constant_values=UNKNOWN)
        self._slots: Numbers = np.zeros(2 * capacity, np.int32)
        self._place(1)
