"""Computes something once for each distinct id, however many rows and batches hold it."""

from collections.abc import Callable
from typing import cast

import numpy as np
import numpy.typing as npt
import polars as pl

from pipeline.ingest.packing import CHUNK, differs, pooled

Numbers = npt.NDArray[np.int32]
UNKNOWN = -1

# Integer ids below this index an array of at most 340 MB. Any others are hashed.
_DIRECT_IDS = 1 << 26
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Memo:
    """Remembers a number for each id. Ids are text: 7 and "7" are one id, and "007" another."""

    def __init__(self) -> None:
        self._integers: _DirectTable | _HashTable = _DirectTable()
        # Polars numbers text for as long as a series of the categories lives.
        self._categories = pl.Series([""], dtype=pl.Categorical(pl.Categories.random()))
        self._texts = _DirectTable()

    def map(self, ids: pl.Series, compute: Callable[[pl.Series], Numbers]) -> Numbers:
        """Each id's number, asking `compute` for those of the distinct ids not seen before."""
        numbers = self.get(ids)
        unknown = np.flatnonzero(numbers == UNKNOWN)
        if unknown.size:
            unseen = ids if unknown.size == len(ids) else ids.gather(unknown)
            distinct = _distinct(unseen)
            self.set(distinct, compute(distinct))
            numbers[unknown] = self.get(unseen)
        return numbers

    def get(self, ids: pl.Series) -> Numbers:
        integers = _as_integers(ids)
        if not integers.null_count():
            return self._table_for(integers).get(integers)
        numbers = self._texts.get(self._codes(ids))
        if integers.count():
            numbers[integers.is_not_null().to_numpy()] = self.get(integers.drop_nulls())
        return numbers

    def set(self, ids: pl.Series, numbers: Numbers) -> None:
        """Remembers the numbers of distinct ids."""
        integers = _as_integers(ids)
        is_text = integers.is_null()
        self._table_for(integers).set(integers.drop_nulls(), numbers[~is_text.to_numpy()])
        self._texts.set(self._codes(ids.filter(is_text)), numbers[is_text.to_numpy()])

    def _codes(self, ids: pl.Series) -> pl.Series:
        return ids.cast(pl.String).cast(self._categories.dtype).to_physical()

    def _table_for(self, integers: pl.Series) -> "_DirectTable | _HashTable":
        table = self._integers
        if isinstance(table, _DirectTable) and _largest(integers) >= _DIRECT_IDS:
            self._integers = _HashTable()
            self._integers.set(*table.items())
        return self._integers


def _distinct(ids: pl.Series) -> pl.Series:
    if not ids.dtype.is_integer():
        return ids.unique(maintain_order=True)
    ordered = np.sort(ids.to_numpy())
    return pl.Series(ordered[differs(ordered)])


def _largest(integers: pl.Series) -> int:
    """The largest, counting a negative number as larger than any other."""
    return cast(int, integers.cast(pl.Int64).reinterpret(signed=False).max() or 0)


def _as_integers(ids: pl.Series) -> pl.Series:
    """The ids that are the plain spelling of a 64-bit integer, and null for the others."""
    integers = ids.cast(pl.Int64, strict=False)
    if ids.dtype.is_integer() or not integers.count():
        return integers
    return pl.select(pl.when(integers.cast(pl.String) == ids).then(integers)).to_series()


class _DirectTable:
    """An array indexed by the id, for ids that are small."""

    def __init__(self) -> None:
        self._numbers = np.full(1, UNKNOWN, np.int32)

    def get(self, ids: pl.Series) -> Numbers:
        numbers = pooled(len(ids), np.int32)
        for start in range(0, len(ids), CHUNK):
            # The last place is never set, and stands for every id beyond it.
            keys = ids.slice(start, CHUNK).to_numpy()
            self._numbers.take(keys, out=numbers[start : start + CHUNK], mode="clip")
        return numbers

    def set(self, ids: pl.Series, numbers: Numbers) -> None:
        if (size := _largest(ids) + 2) > self._numbers.size:
            room = size + size // 4 - self._numbers.size
            self._numbers = np.pad(self._numbers, (0, room), constant_values=UNKNOWN)
        self._numbers[ids.to_numpy()] = numbers

    def items(self) -> tuple[pl.Series, Numbers]:
        ids = np.flatnonzero(self._numbers != UNKNOWN)
        return pl.Series(ids), self._numbers[ids]


class _HashTable:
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
        numbers = pooled(len(ids), np.int32)
        for start in range(0, len(ids), CHUNK):
            keys = ids.slice(start, CHUNK).to_numpy().view(np.uint64)
            numbers[start : start + CHUNK] = self._numbers.take(self._entries(keys))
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
        for start in range(first, self._size + 1, CHUNK):
            entries = np.arange(start, min(start + CHUNK, self._size + 1), dtype=np.int32)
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
