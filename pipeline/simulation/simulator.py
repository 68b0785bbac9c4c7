"""A simulated service's files, in the columns that Almanac reads, and the truth behind them."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from pipeline import progress
from pipeline.simulation import library
from pipeline.simulation.catalogue import ATTRIBUTES, GENRES, draw_catalogue
from pipeline.simulation.demand import Demand
from pipeline.simulation.holidays import draw_holidays
from pipeline.simulation.launches import draw_launches
from pipeline.simulation.names import draw_names
from pipeline.simulation.service import Service
from pipeline.simulation.sessions import BINGE_SHARE, DUPLICATE_SHARE, Scenes

DAYS_AT_ONCE = 2  # Each takes about a gigabyte at the paper's size.


class Simulator:
    """Draws the catalogue once. After that each method depends on its arguments alone."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.holidays = draw_holidays(service)
        self._catalogue = draw_catalogue(service, self.holidays)
        self._launches = draw_launches(service, self._catalogue, self.holidays)
        self._demand = Demand(service, self._catalogue, self.holidays, self._launches)
        self._scenes = Scenes(self._catalogue)
        user_ids = service.random("listeners").permutation(service.listeners) + 1
        self._user_ids = np.array_split(user_ids, len(service.regions))

    def listens(self, day: date) -> pl.DataFrame:
        """The listens of one local day: `user_id, played_at, track_id, region, timezone`."""
        return pl.concat(self._listens_in(region, day) for region in self.service.regions)

    def tracks(self) -> pl.DataFrame:
        """The catalogue: `track_id, title, artist, album, duration_ms`."""
        random = self.service.random("names")
        names = draw_names(self._catalogue, random)
        durations = random.integers(140_000, 290_000, len(names))[self._catalogue.original]
        return names.select(
            pl.Series("track_id", self._catalogue.track_id),
            pl.all(),
            pl.Series("duration_ms", durations),
        )

    def truth(self) -> pl.DataFrame:
        """What each track really is. `occasion` is a holiday's slug, a rhythm, or null."""
        catalogue, launches = self._catalogue, self._launches
        tracks = pl.DataFrame(
            {
                "track_id": catalogue.track_id,
                "original_id": catalogue.track_id[catalogue.original],
                "occasion": pl.Series(catalogue.themes).gather(catalogue.theme),
                "is_all_year": catalogue.is_all_year,
                "genre": pl.Series(GENRES).gather(catalogue.genre),
                **dict(zip(ATTRIBUTES, catalogue.sound, strict=True)),
            }
        )
        bursts = pl.DataFrame(
            {
                "track_id": catalogue.track_id[launches.track],
                "launched": launches.day,
                "is_new": launches.is_new,
                "is_holiday_launch": launches.is_on_holiday,
            }
        )
        joined = tracks.join(bursts, on="track_id", how="left", maintain_order="left")
        return joined.with_columns(pl.col(pl.Boolean).fill_null(False))

    def playlists(self, count: int = 300) -> pl.DataFrame:
        """`playlist, position, track_id`. Those named "Shuffle" have no theme."""
        return library.draw_playlists(self._catalogue, count, self.service.random("playlists"))

    def labels(self) -> pl.DataFrame:
        """`track_id, attribute, value`, for part of the catalogue."""
        return library.draw_labels(self._catalogue, self.service.random("labels"))

    def embeddings(self) -> pl.DataFrame:
        """`track_id, segment, vector`, for every track."""
        return library.draw_embeddings(self._catalogue, self.service.random("embeddings"))

    def write_listens(self, folder: Path, days: list[date] | None = None) -> list[Path]:
        """Writes `listens-<day>.parquet` for each of the days, by default all."""

        def write(day: date) -> Path:
            return _write(self.listens(day), folder / f"listens-{day}.parquet")

        days = self.service.dates if days is None else days
        with ThreadPoolExecutor(DAYS_AT_ONCE) as pool:
            return list(progress.track(pool.map(write, days), "Simulating", len(days)))

    def write_tracks(self, folder: Path) -> Path:
        return _write(self.tracks(), folder / "tracks.parquet")

    def write_library(self, folder: Path) -> list[Path]:
        """Writes the playlists, labels and embeddings."""
        return [
            _write(self.playlists(), folder / "playlists.parquet"),
            _write(self.labels(), folder / "labels.parquet"),
            _write(self.embeddings(), folder / "embeddings.parquet"),
        ]

    def _listens_in(self, region: str, day: date) -> pl.DataFrame:
        service = self.service
        user_ids = self._user_ids[service.regions.index(region)]
        listens = service.listens_a_day / len(service.regions) / (1 + BINGE_SHARE + DUPLICATE_SHARE)
        sessions = self._scenes.deal(
            self._demand.plays(day, region, listens),
            len(user_ids),
            service.random("sessions", day, region),
        )
        zones = service.timezones(region)
        zone = (sessions.listener % len(zones)).astype(np.uint8)
        midnights = _midnights(day, zones)
        day_length = int(min(_midnights(day + timedelta(1), zones) - midnights))
        microseconds = midnights[zone].repeat(sessions.length)
        microseconds += sessions.second % day_length
        microseconds *= 1_000_000
        every_zone = sorted({name for each in service.regions for name in service.timezones(each)})
        return pl.select(
            user_id=pl.Series(user_ids[sessions.listener].repeat(sessions.length)),
            played_at=pl.Series(microseconds).cast(pl.Datetime("us", "UTC")),
            track_id=pl.Series(self._catalogue.track_id[sessions.track]),
            region=pl.lit(region, pl.Enum(service.regions)),
            timezone=pl.Series(zones, dtype=pl.Enum(every_zone)).gather(
                zone.repeat(sessions.length)
            ),
        )


def _midnights(day: date, zones: tuple[str, ...]) -> np.ndarray:
    starts = [datetime.combine(day, time(), ZoneInfo(zone)).timestamp() for zone in zones]
    return np.array(starts, np.int64)


def _write(rows: pl.DataFrame, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    rows.write_parquet(path, compression="snappy")
    return path
