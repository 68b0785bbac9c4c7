"""Regions as a column, and the offsets from UTC of their clocks."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache

import numpy as np
import polars as pl

from pipeline.settings.regions import find_region, main_zone, parse_region, regions

__all__ = ["DAY", "REGION", "main_zone", "parse_region", "to_regions", "utc_offsets"]

REGION = pl.Enum(regions())
DAY = 86_400
_SPAN = 128 * DAY


def to_regions(texts: pl.Series) -> pl.Series:
    """The region that each text spells, or null."""
    found = texts.cast(REGION, strict=False)
    if found.null_count() == texts.null_count():
        return found
    spellings = {text: find_region(text) for text in texts.drop_nulls().unique()}
    return texts.replace_strict(spellings, default=None, return_dtype=REGION)


def utc_offsets(
    seconds: pl.Series, zones: Sequence[tzinfo], choice: pl.Series | None, is_local: bool
) -> pl.Series | int:
    """How far ahead of UTC each row's clock is, or one number where all agree.

    `choice` is each row's index into `zones`, and is needed only if they are several. A local time
    that a change of the clocks skips or repeats takes the offset from before the change.
    """
    first, last = (int(edge) for edge in seconds.to_frame("s").select(_EDGES).row(0))
    changes = {
        moment + max(before, after) * is_local
        for zone in set(zones)
        for span in range((first - DAY) // _SPAN, (last + DAY) // _SPAN + 1)
        for moment, before, after in _changes(zone, span)
    }
    starts = [first, *sorted(change for change in changes if first < change <= last)]
    rows = {zone: [_offset(zone, start, is_local) for start in starts] for zone in set(zones)}
    table = np.array([rows[zone] for zone in zones], dtype=np.int32)
    if table.min() == table.max():
        return int(table[0, 0])
    stretch = np.searchsorted(starts[1:], seconds.to_numpy(), "right") if starts[1:] else 0
    return pl.Series(table[0 if choice is None else choice.to_numpy(), stretch])


_EDGES = (pl.col("s").min().alias("first"), pl.col("s").max().alias("last"))


def _offset(zone: tzinfo, second: int, is_local: bool = False) -> int:
    moment = datetime.fromtimestamp(second, UTC)
    moment = moment.replace(tzinfo=zone) if is_local else moment.astimezone(zone)
    return int(moment.replace(tzinfo=UTC).timestamp() - moment.timestamp())


@cache
def _changes(zone: tzinfo, span: int) -> list[tuple[int, int, int]]:
    """Each moment in a span of days at which the clocks change, and the offsets around it."""
    changes = []
    before = _offset(zone, span * _SPAN)
    for end in range(span * _SPAN + DAY, (span + 1) * _SPAN + 1, DAY):
        after = _offset(zone, end)
        if after != before:
            day = range(end - DAY, end + 1)
            index = bisect_left(day, True, key=lambda second: _offset(zone, second) == after)
            changes.append((day[index], before, after))
        before = after
    return changes
