"""One pass over a region's history, a month at a time, that keeps only running sums."""

from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np
import polars as pl

from pipeline import progress
from pipeline.detection.habits import Habits
from pipeline.detection.recurrence import Evidence, Months, Tally
from pipeline.occasions import windows
from pipeline.occasions.rhythms import DAYPARTS, WEEKDAYS, first_day, month_number
from pipeline.stages.gaussian import total_listens
from pipeline.stages.history import History
from pipeline.store.tables.rhythms import DAYPART_COUNTS

# Fewer plays cannot show a rhythm twice.
MIN_PLAYS = 4
# Only about this many of the most played songs are followed, which bounds memory.
MAX_SONGS = 200_000
# A month's weeks start on its 1st, 8th, 15th and 22nd, so no weekday is always first.
_WEEKS = 4
_WEEK = ((pl.col("day").dt.day() - 1) // 7).clip(upper_bound=_WEEKS - 1)


@dataclass
class Scan:
    """What the pass found. Songs and tracks are rows, and months count from `first_month`."""

    songs: np.ndarray
    tracks: np.ndarray
    track_rows: np.ndarray  # The row of each track's song.
    first_month: int
    track_listens: np.ndarray  # Tracks by months.
    months: Months
    is_habit: np.ndarray  # Songs by months: a theme tune or one account's, as known by then.
    # For weekdays and parts of the day, by slug and year: the evidence at the end of the year.
    weekly: dict[tuple[str, int], Evidence] = field(default_factory=dict)


def scan(history: History, songs: np.ndarray) -> Scan:
    """Follows the given songs, which are in ascending order."""
    row_of_song = np.full(len(history.songs), -1, np.int32)
    row_of_song[songs] = np.arange(len(songs))
    rows = row_of_song[history.songs]
    tracks = np.flatnonzero(rows >= 0)
    places = np.cumsum(rows >= 0, dtype=np.int32) - 1
    first, last = month_number(history.days["day"][0]), month_number(history.days["day"][-1])
    count = last - first + 1
    months = Months.empty(len(songs), count)
    listens, is_habit = np.zeros((len(tracks), count)), np.zeros((len(songs), count), np.bool_)
    found = Scan(songs, tracks, rows[tracks], first, listens, months, is_habit)
    tallies = {times: Tally(len(songs), len(times)) for times in (WEEKDAYS, DAYPARTS)}
    habits = Habits(len(songs))
    for month in progress.track(range(count), f"Rhythms of {history.region}"):
        start = first_day(first + month)
        days = history.days_in(start, first_day(first + month + 1) - timedelta(1))
        if days.height:
            daily = _daily(history, days, rows)
            _add_weeks(tallies[WEEKDAYS], daily)
            months.counts[:, month] = np.bincount(daily.rows, daily.above_cut, len(songs))
            months.floors[month], months.totals[month] = daily.floors.sum(), daily.totals.sum()
            months.days[month] = days.height
            listens[:, month] = np.bincount(
                places[daily.counts["track"]], daily.signal, len(tracks)
            )
            habits.add_days(daily.rows, daily.counts["crowd"].to_numpy())
            if parts := _by_daypart(history, days, rows):
                _add_weeks(tallies[DAYPARTS], parts)
                alone = parts.counts.filter(~pl.col("is_crowd"))
                habits.add_starts(rows[alone["track"]], alone["second"].to_numpy())
        is_habit[:, month] = habits.found()
        if start.month == 12 or month == count - 1:
            for times, tally in tallies.items():
                found.weekly |= {
                    (slug, start.year): tally.evidence(time) for time, slug in enumerate(times)
                }
    return found


def followed_songs(history: History) -> np.ndarray:
    """The most played songs of the home. Songs that tie are in or out together."""
    plays = total_listens(history)
    cut = np.partition(plays, -MAX_SONGS)[-MAX_SONGS] if len(plays) > MAX_SONGS else 0
    return np.flatnonzero(plays >= max(cut, MIN_PLAYS))


@dataclass(frozen=True)
class _Month:
    """The followed songs' counts, each with its `week` and `time`, and sums by week and time."""

    counts: pl.DataFrame
    rows: np.ndarray
    totals: np.ndarray
    floors: np.ndarray

    @property
    def signal(self) -> np.ndarray:
        return self.counts["signal"].to_numpy()

    @property
    def above_cut(self) -> np.ndarray:
        return (self.signal - self.counts["cutoff"].to_numpy()).clip(min=0)


def _daily(history: History, days: pl.DataFrame, rows: np.ndarray) -> _Month:
    """A song that is absent from a chart counts as at its cut, so no lift is overstated."""
    cells = days.select(
        "day",
        "is_crowd",
        cutoff=windows.cutoffs(days),
        week=_WEEK,
        time=pl.col("day").dt.weekday() - 1,
    )
    kept, totals = [], []
    for counts in history.counts(days["day"][0], days["day"][-1]):
        totals.append(counts.group_by("day").agg(pl.col("signal").cast(pl.Float64).sum()))
        kept.append(counts.filter(rows[counts["track"]] >= 0))
    counts = (
        pl.concat(kept)
        .join(cells, "day")
        .with_columns(crowd=pl.when("is_crowd").then("listeners").otherwise(np.inf))
    )
    sums = pl.concat(totals).join(cells, "day")
    by_cell = [_cell_sums(sums, name, len(WEEKDAYS)) for name in ("signal", "cutoff")]
    return _Month(counts, rows[counts["track"]], *by_cell)


def _by_daypart(history: History, days: pl.DataFrame, rows: np.ndarray) -> _Month | None:
    if not history.release.parts(DAYPART_COUNTS, days["day"][0], days["day"][-1]):
        return None
    counts = (
        history.release.scan(DAYPART_COUNTS, days["day"][0], days["day"][-1])
        .filter(region=history.region)
        .join(days.lazy().select("day", "is_crowd", week=_WEEK), "day")
        .select(
            *("track", "second", "is_crowd", "week"),
            time="daypart",
            signal=windows.signal(pl.col("is_crowd")),
            cutoff=0.0,
        )
        .collect()
    )
    totals = _cell_sums(counts, "signal", len(DAYPARTS))
    counts = counts.filter(rows[counts["track"]] >= 0)
    return _Month(counts, rows[counts["track"]], totals, np.zeros_like(totals))


def _add_weeks(tally: Tally, month: _Month) -> None:
    weeks, times = month.counts["week"].to_numpy(), month.counts["time"].to_numpy()
    above_cut = month.above_cut
    for week in np.flatnonzero(month.totals.sum(axis=1)):
        inside = weeks == week
        tally.add_round(
            month.rows[inside],
            times[inside],
            above_cut[inside],
            month.floors[week],
            month.totals[week],
        )


def _cell_sums(rows: pl.DataFrame, column: str, times: int) -> np.ndarray:
    cells = rows["week"].to_numpy() * times + rows["time"].to_numpy()
    return np.bincount(cells, rows[column].to_numpy(), _WEEKS * times).reshape(_WEEKS, times)
