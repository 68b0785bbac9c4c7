"""Playlists and listening sessions: the songs that people put or played together."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from pipeline import resources
from pipeline.sound.arrays import Flags, Floats, Integers

# A pause this long between two starts ends a session. It leaves room for a long track.
GAP_SECONDS = 3600
# A radio or a shop never pauses, and what it plays hours apart has little in common.
MAX_LENGTH = 100
# No listener weighs more than this many median listeners.
LISTENER_CAP = 5
# These two bound the time and the memory, however long the log is.
MAX_LISTENS_READ = 24_000_000
MAX_LISTENS_KEPT = 4_000_000


@dataclass(frozen=True)
class Sessions:
    """`rows` has `playlist` (null for listening), `weight` and `songs`, a list of places."""

    rows: pl.DataFrame

    def __len__(self) -> int:
        return self.rows.height

    def __getitem__(self, chosen: Integers) -> "Sessions":
        return Sessions(self.rows[chosen])

    @cached_property
    def songs(self) -> Integers:
        """The song of every entry, session after session."""
        return self.rows["songs"].explode(empty_as_null=False).to_numpy()

    @cached_property
    def lengths(self) -> Integers:
        return self.rows["songs"].list.len().cast(pl.Int32).to_numpy()

    @cached_property
    def owners(self) -> Integers:
        """The session of every entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    @cached_property
    def weights(self) -> Floats:
        return self.rows["weight"].cast(pl.Float32).to_numpy()

    @property
    def is_playlist(self) -> Flags:
        return self.rows["playlist"].is_not_null().to_numpy()


def sample_days(listens: dict[date, int]) -> tuple[list[date], float]:
    """The days to read, and the share of their sessions to keep.

    Days are taken in the order of their digests, so one more day seldom changes the sample.
    """
    days, total = [], 0
    for day in sorted(listens, key=lambda day: resources.digest(day.isoformat())):
        if total < MAX_LISTENS_READ:
            days.append(day)
            total += listens[day]
    return sorted(days), min(1, MAX_LISTENS_KEPT / max(total, 1))


def sample_sessions(listens: pl.DataFrame, share: float) -> pl.DataFrame:
    """That share of the sessions in whole days of listens: `listener, start, time, track`.

    Its times alone decide whether a session is kept, since they do not depend on the load order.
    """
    time = pl.col("day").cast(pl.Int64) * 86_400 + pl.col("second")

    order = pl.col("listener").cast(pl.Int64) * 2**32 + time - time.min()
    rows = listens.select("track", "listener", "day", time=time)
    rows = rows[np.argsort(listens.select(order).to_series().to_numpy())]
    is_start = (
        (pl.col("listener").diff() != 0)
        | (pl.col("day") != pl.col("day").shift())
        | (pl.col("time").diff() > GAP_SECONDS)
    )
    starts = rows.select(is_start.fill_null(True).arg_true()).to_series().to_numpy().astype(int)
    times = rows["time"].to_numpy()
    lengths = np.diff(starts, append=len(times))
    is_kept = (lengths > 1) & (_scrambled(np.add.reduceat(times, starts)) < share)
    rows = rows.with_columns(start=np.repeat(times[starts], lengths))
    return rows.filter(np.repeat(is_kept, lengths)).drop("day")


def gather(playlists: pl.DataFrame, listens: pl.DataFrame) -> Sessions:
    """Sessions in an order that depends on their content alone.

    `playlists` has `playlist, source_id, position, place`; `listens` has `listener, start, time,
    place`.
    """
    curated = (
        playlists.sort("position", "place")
        .group_by("playlist", "source_id")
        .agg(songs="place")
        .select("playlist", weight=pl.lit(1.0), songs="songs")
        .unique()
    )
    entries = pl.col("songs").list.len().sum().over("listener")
    cap = LISTENER_CAP * entries.filter(pl.col("listener").is_first_distinct()).median()
    session = pl.struct("listener", "start").rle_id()
    row = pl.int_range(pl.len())
    first_row = pl.when(session.diff().fill_null(1) != 0).then(row).forward_fill()
    heard = (
        listens.sort("listener", "time", "place")
        .group_by("listener", piece=row - (row - first_row) % MAX_LENGTH)
        .agg(songs="place")
        .filter(pl.col("songs").list.min() != pl.col("songs").list.max())
        .select(playlist=pl.lit(None, pl.String), weight=(cap / entries).clip(0, 1), songs="songs")
    )
    rows = pl.concat([curated, heard], how="vertical_relaxed")
    return Sessions(rows.sort("playlist", "songs", "weight", nulls_last=True))


def _scrambled(numbers: Integers) -> Floats:
    """A number from 0 to 1 for each, evenly spread: Fibonacci hashing."""
    return numbers.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) / 2.0**64
