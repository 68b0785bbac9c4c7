"""What the peers share: their arguments, their days, and the paper's detector."""

import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from benchmarks.shapes import SHAPES, ZONES, Shape

DAYS_AT_ONCE = 2  # One day alone leaves a core idle part of the time.
RADIUS = 7
OCCASIONS = {"christmas": date(2012, 12, 25), "new-years-eve": date(2012, 12, 31)}


@dataclass(frozen=True)
class Job:
    """`SHAPE INPUT OUTPUT [TITLES THRESHOLD]`. With titles, the job goes on to rankings."""

    shape: Shape
    input: Path
    output: Path
    titles: Path | None = None
    threshold: int = 1500  # The fewest listens of a ranked track.

    @classmethod
    def from_arguments(cls) -> "Job":
        shape, log, output, *more = sys.argv[1:]
        ranking = (Path(more[0]), int(more[1])) if more else ()
        return cls(SHAPES[shape], Path(log), Path(output), *ranking)

    def __post_init__(self) -> None:
        for name in ("listens", "engagement"):
            (self.output / name).mkdir(parents=True)

    @property
    def keys(self) -> list[str]:
        """What a day's listens are counted by."""
        return ["region"] * self.shape.has_regions + list(self.shape.track)

    def file(self, day: date) -> Path:
        return self.input / f"listens-{day}.{self.shape.suffix}"

    def days_of_files(self) -> list[date]:
        return sorted(date.fromisoformat(path.stem[-10:]) for path in self.input.iterdir())

    def days_between(self, first: date, last: date) -> list[date]:
        """The local days that those UTC days touch."""
        margin = self.shape.has_regions
        return [first + timedelta(n) for n in range(-margin, (last - first).days + 1 + margin)]


def local_days(day: date) -> list[tuple[str, datetime, datetime]]:
    """When the day starts and ends in each region. A join on this beats converting every row."""
    return [
        (region, midnight(day, zone), midnight(day + timedelta(1), zone))
        for region, zone in ZONES.items()
    ]


def midnight(day: date, zone: str = "UTC") -> datetime:
    return datetime.combine(day, time(), ZoneInfo(zone)).astimezone(UTC)


def rank(job: Job, rows: dict[str, np.ndarray]) -> None:
    """From `track_id, day, listeners, is_christmas` of popular tracks to a ranking an occasion."""
    from sklearn.mixture import GaussianMixture

    ids, first, track = np.unique(rows["track_id"], return_index=True, return_inverse=True)

    def window(day: date) -> tuple[np.ndarray, np.ndarray]:
        column = (rows["day"].astype("datetime64[D]") - np.datetime64(day)).astype(int) + RADIUS
        inside = (column >= 0) & (column <= 2 * RADIUS)
        counts = np.zeros((len(ids), 2 * RADIUS + 1))
        counts[track[inside], column[inside]] = rows["listeners"][inside]
        played = counts.sum(axis=1) > 0
        return played, counts[played] / counts[played].sum(axis=1, keepdims=True)

    played, rates = window(OCCASIONS["christmas"])
    is_christmas = rows["is_christmas"][first][played]
    holiday, others = (
        GaussianMixture(init_params="random").fit(rates[chosen])
        for chosen in (is_christmas, ~is_christmas)
    )
    prior = np.log(is_christmas.sum() / (~is_christmas).sum())
    for name, day in OCCASIONS.items():
        played, rates = window(day)
        score = holiday.score_samples(rates) - others.score_samples(rates) + prior
        np.save(job.output / f"{name}.npy", ids[played][np.argsort(-score)])
