"""How often each track is played in a region on a day."""

from datetime import date, timedelta

import numpy as np

from pipeline.simulation.catalogue import Catalogue
from pipeline.simulation.holidays import Holiday
from pipeline.simulation.launches import Launches
from pipeline.simulation.service import SOUTHERN_REGIONS, Service

WEEKDAY_VOLUME = (0.96, 0.98, 0.99, 1.02, 1.12, 1.03, 0.9)
WEEKEND_MOOD = (-0.2, -0.2, -0.1, 0.0, 0.5, 0.6, -0.5)  # The pull towards energetic tracks.
FRIDAY_LIFT = (0.5, 0.5, 0.5, 0.7, 3.2, 1.1, 0.5)
MIDSUMMER = 200  # The day of the year, in the north.
SUMMER_DAYS = 35
SUMMER_LIFT = 6

# Spreads of a track's log plays around its popularity.
DAILY_SPREAD = 0.15
DRIFT_SPREAD = 0.3
REGIONAL_SPREAD = 0.4
DRIFT_DAYS = 90


class Demand:
    """Popularity, moved by drift, region, weekday, season, holidays and launches."""

    def __init__(
        self, service: Service, catalogue: Catalogue, holidays: list[Holiday], launches: Launches
    ) -> None:
        self._service, self._catalogue, self._launches = service, catalogue, launches
        random = service.random("demand")
        self._normals = random.standard_normal(2 * service.tracks, np.float32)
        self._liveliness = catalogue.sound[0] - np.float32(0.5)
        self._summer, self._friday = catalogue.of_theme("summer"), catalogue.of_theme("friday")
        self._seasons = [_Season(holiday, catalogue, random) for holiday in holidays]

    def plays(self, day: date, region: str, listens: float) -> np.ndarray:
        """Each track's plays, where an average day has `listens` in all."""
        weights = self._drifted(day, region)
        weights[self._friday] *= FRIDAY_LIFT[day.weekday()]
        weights[self._summer] *= _summer_lift(day, region)
        for season in self._seasons:
            season.apply(weights, day, region)
        self._launches.apply(weights, day)

        random = self._service.random("plays", day, region)
        volume = listens * WEEKDAY_VOLUME[day.weekday()] * random.lognormal(0, 0.03)
        weights *= np.float32(volume / weights.sum())
        return random.poisson(weights)

    def _drifted(self, day: date, region: str) -> np.ndarray:
        spell, passed = divmod(day.toordinal(), DRIFT_DAYS)
        turn = passed / DRIFT_DAYS * np.pi / 2
        logs = self._liveliness * np.float32(WEEKEND_MOOD[day.weekday()])
        logs += self._noise(DAILY_SPREAD, day, region)
        logs += self._noise(REGIONAL_SPREAD, region)
        logs += self._noise(DRIFT_SPREAD * np.cos(turn), spell)
        logs += self._noise(DRIFT_SPREAD * np.sin(turn), spell + 1)
        np.exp(logs, out=logs)
        logs *= self._catalogue.popularity
        return logs

    def _noise(self, spread: float, *purpose: object) -> np.ndarray:
        """A normal value a track. A slice of one long draw is far quicker than a new draw."""
        start = self._service.random("noise", *purpose).integers(self._service.tracks)
        return self._normals[start : start + self._service.tracks] * np.float32(spread)


class _Season:
    """A holiday's tracks, each with its own lift and its own sharpness of peak."""

    def __init__(self, holiday: Holiday, catalogue: Catalogue, random: np.random.Generator) -> None:
        self._holiday = holiday
        self._tracks = catalogue.of_theme(holiday.slug)
        _, song = np.unique(catalogue.original[self._tracks], return_inverse=True)
        count = len(song)
        self._sharpness = random.lognormal(0, 0.2, count)[song]
        self._lift = np.where(
            catalogue.is_all_year[self._tracks],
            random.uniform(2, 6, count)[song],
            holiday.lift * random.lognormal(0, 0.6, count)[song],
        )
        # Popularity is a year's listening, so a track that peaks high is low the rest of the time.
        year = [holiday.day(2001) + timedelta(offset) for offset in range(-182, 183)]
        self._off_season = 1 / (1 + self._lift * np.mean([holiday.interest(day) for day in year]))

    def apply(self, weights: np.ndarray, day: date, region: str) -> None:
        interest = self._holiday.interest(day) if region in self._holiday.regions else 0.0
        weights[self._tracks] *= self._off_season * (1 + self._lift * interest**self._sharpness)


def _summer_lift(day: date, region: str) -> float:
    peak = MIDSUMMER - 182 * (region in SOUTHERN_REGIONS)
    distance = (day.timetuple().tm_yday - peak + 182) % 365 - 182
    return 0.4 * (1 + SUMMER_LIFT * float(np.exp(-0.5 * (distance / SUMMER_DAYS) ** 2)))
