"""Scans the days for unlisted occasions, and cuts the window of every occurrence."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cache

import numpy as np
import polars as pl

from pipeline import progress, resources
from pipeline.occasions import discovery
from pipeline.occasions.windows import Window, most
from pipeline.stages.ranking.history import History
from pipeline.stages.ranking.parts import remove_stale
from pipeline.stages.ranking.schedule import Schedule, histories
from pipeline.stages.scope import EVERYTHING, Scope
from pipeline.store.draft import Draft
from pipeline.store.release import Release
from pipeline.store.tables.seasons import SURGES, WINDOW_DAYS, WINDOWS

# A stored window keeps its most played songs, up to about this many rows. The counts model learns
# from those, and reads the long tail only for an occasion that proves to have music. The paper's
# model has room for every track above its 1,500-listen threshold.
MAX_ROWS = {"counts": 1_000_000, "gaussian": 6_000_000}
# A song of the day alone must not lose its place to steady ones, so the day counts for this many.
DAY_WORTH = 10
# Sums that slide from window to window may be this far from fresh ones.
_ROUNDING = 1e-6

_CODE = (
    "pipeline/occasions/windows.py",
    "pipeline/stages/ranking/history.py",
    "pipeline/stages/ranking/windows.py",
)


def write_windows(draft: Draft, scope: Scope = EVERYTHING) -> None:
    """Cuts the stale windows that the scope needs, those of earlier years included."""
    months, days = set(), set()
    for history in histories(draft.release, scope):
        if _has_discovery(draft, scope):
            months |= _write_surges(draft, history)
        schedule = Schedule(history, draft.release)
        needed = sorted({occurrence.day for occurrence in schedule.needed(scope)})
        keys = {day: f"{history.region}/{day}" for day in needed}
        days |= set(keys.values())
        stamps = {day: _stamp(schedule, day) for day in needed}
        stale = [day for day in needed if not draft.is_fresh(f"windows/{keys[day]}", stamps[day])]
        label = f"Cutting windows, {history.region}"
        for window in progress.track(_cut(history, stale), label, len(stale)):
            key = keys[window.day]
            place = {"region": pl.lit(history.region), "occurs": pl.lit(window.day)}
            draft.write(WINDOWS, window.rows.with_columns(**place), key)
            draft.write(WINDOW_DAYS, window.days.with_columns(**place), key)
            draft.set_stamp(f"windows/{key}", stamps[window.day])
    if scope == EVERYTHING:
        remove_stale(draft, [SURGES], lambda key: key not in months)
        remove_stale(draft, [WINDOWS, WINDOW_DAYS], lambda key: key not in days)


def read_window(release: Release, region: str, day: date) -> Window:
    """The stored window of the occasions on that day."""
    key = f"{region}/{day}"
    return Window(day, release.read(WINDOWS, key), release.read(WINDOW_DAYS, key))


def current_window(schedule: Schedule, day: date) -> Window:
    """The stored window, or a new one where the data or the settings have moved on."""
    release = schedule.release
    if release.stamp(f"windows/{schedule.region}/{day}") == _stamp(schedule, day):
        return read_window(release, schedule.region, day)
    return next(_cut(schedule.history, [day]))


def _stamp(schedule: Schedule, day: date) -> str:
    model = schedule.settings.model
    version = schedule.history.version(*schedule.span(day))
    return resources.digest(version, model, resources.code_version(*_CODE))


def _cut(history: History, days: list[date]) -> Iterator[Window]:
    """The windows of days that are in order: those that are whole, and then the others."""
    model = history.release.home.settings.model
    before, after, limit = model.days_before, model.days_after, MAX_ROWS[model.name]
    spans = {}
    for day in days:
        span = day - timedelta(before), day + timedelta(after)
        if history.days_in(*span)["tracks"].sum() <= limit:
            yield history.window(day, before, after)
        else:
            spans[day] = span
    songs, least = {}, {}
    for day, sums in zip(spans, history.sliding_sums(spans.values()), strict=True):
        listens = history.sums(day, day)
        listens *= DAY_WORTH
        np.maximum(listens, sums, out=listens)
        songs[day], least[day] = _most_played(listens, before + after + 1, limit)
    for window in history.windows(songs, before, after) if songs else ():
        yield replace(window, days=window.days.with_columns(min_listens=least[window.day]))


def _most_played(listens: np.ndarray, days: int, limit: int) -> tuple[np.ndarray, int]:
    """The songs whose rows fit in the limit, and the fewest listens that it takes to be one."""
    songs = np.flatnonzero(listens > days + _ROUNDING)
    if len(songs) * days <= limit:
        songs = np.flatnonzero(listens > _ROUNDING)
    listens = np.ceil(listens[songs] - _ROUNDING)
    is_kept = most(listens, np.minimum(listens, days), limit)
    return songs[is_kept], int(listens.max(initial=0, where=~is_kept)) + 1


def _has_discovery(draft: Draft, scope: Scope) -> bool:
    is_wanted = any(slug.startswith(discovery.PREFIX) for slug in scope.occasions)
    return draft.home.settings.model.name == "counts" and (is_wanted or not scope.occasions)


def _write_surges(draft: Draft, history: History) -> set[str]:
    """Scans the stale months, and returns the keys of all months."""
    reach = timedelta(discovery.REACH)
    code = resources.code_version("pipeline/occasions/discovery.py", *_CODE)
    months = history.days.group_by(month=pl.col("day").dt.month_start(), maintain_order=True)
    thin = pl.mean("signal") <= discovery.THIN_LISTENS
    spans = months.agg(first=pl.min("day"), last=pl.max("day"), is_thin=thin)

    @cache
    def returns() -> pl.DataFrame:
        return discovery.returns(history.counts(date.min, spans.filter("is_thin")["last"][-1]))

    for month, first, last, is_thin in progress.track(spans.rows(), f"Scanning, {history.region}"):
        key, around = f"{history.region}/{month:%Y-%m}", (first - reach, last + reach)
        stamp = resources.digest(
            history.version(date.min if is_thin else around[0], around[1]), code
        )
        if not draft.is_fresh(f"surges/{key}", stamp):
            counts, days = history.counts(*around), history.days_in(*around)
            surges = discovery.surges(counts, days, history.descriptions.artists)
            if is_thin:
                both = pl.col("surge") + pl.col("surge_right").fill_null(0)
                surges = surges.join(returns(), "day", "left").with_columns(surge=both)
            draft.write(SURGES, surges.filter(pl.col("day").is_between(first, last)), key)
            draft.set_stamp(f"surges/{key}", stamp)
    return {f"{history.region}/{month:%Y-%m}" for month in spans["month"]}
