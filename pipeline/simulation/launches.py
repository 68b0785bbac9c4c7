"""Bursts of listening that belong to no holiday: new albums, and one-off pushes of old ones."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from pipeline.simulation.catalogue import ALBUM_TRACKS, ORDINARY, Catalogue
from pipeline.simulation.holidays import Holiday
from pipeline.simulation.service import Service

ALBUMS_A_YEAR = 0.05  # Of all albums, the share that is launched or pushed in a year.
PUSH_SHARE = 0.2
HOLIDAY_LAUNCH_CHANCE = 0.6
HOLIDAY_LAUNCH_SHARE = 0.04  # Of the day's listening, about.


@dataclass(frozen=True)
class Launches:
    """One element a track that bursts."""

    track: np.ndarray
    day: np.ndarray
    height: np.ndarray  # In units of popularity, on the first day.
    fade_days: np.ndarray
    is_new: np.ndarray  # Unheard before its day, where a pushed track was there all along.
    is_on_holiday: np.ndarray

    def apply(self, weights: np.ndarray, day: date) -> None:
        age = (np.datetime64(day) - self.day).astype(np.float32)
        weights[self.track] += (age >= 0) * self.height * np.exp(-np.abs(age) / self.fade_days)
        weights[self.track[self.is_new & (age < 0)]] = 0


def draw_launches(service: Service, catalogue: Catalogue, holidays: list[Holiday]) -> Launches:
    """Most albums come out on a Friday, and some big ones on a holiday."""
    random = service.random("launches")
    on_holidays = [
        day
        for holiday in holidays
        for year in range(service.first.year, service.last.year + 1)
        if service.first <= (day := holiday.day(year)) <= service.last
        and random.random() < HOLIDAY_LAUNCH_CHANCE
    ]
    is_version = catalogue.original != np.arange(service.tracks)
    is_taken = catalogue.theme != ORDINARY
    is_taken[catalogue.original[is_version]] = True
    free = np.flatnonzero(~is_taken[~is_version].reshape(-1, ALBUM_TRACKS).any(axis=1))
    usual = round(service.tracks / ALBUM_TRACKS * ALBUMS_A_YEAR * service.days / 365)
    albums = random.permutation(free)[: len(on_holidays) + usual]
    count = len(albums)

    is_on_holiday = np.arange(count) < len(on_holidays)
    is_new = random.random(count) > PUSH_SHARE
    days = np.datetime64(service.first) + random.integers(service.days, size=count)
    days[is_new] = np.busday_offset(days[is_new], 0, roll="forward", weekmask="Fri")
    days[is_on_holiday] = on_holidays[:count]
    fade_days = np.where(is_new, random.uniform(2, 14, count), random.uniform(0.7, 4, count))

    tracks = albums[:, None] * ALBUM_TRACKS + np.arange(ALBUM_TRACKS)
    # A launch lifts the whole album, its weak tracks included.
    level = catalogue.popularity[tracks].mean(axis=1) * random.uniform(2, 12, count)
    level[is_on_holiday] = catalogue.popularity.sum() * HOLIDAY_LAUNCH_SHARE / ALBUM_TRACKS
    height = level[:, None] * random.lognormal(-0.2, 0.6, tracks.shape)
    return Launches(
        track=tracks.ravel(),
        day=days.repeat(ALBUM_TRACKS),
        height=height.ravel(),
        fade_days=fade_days.repeat(ALBUM_TRACKS),
        is_new=is_new.repeat(ALBUM_TRACKS),
        is_on_holiday=is_on_holiday.repeat(ALBUM_TRACKS),
    )
