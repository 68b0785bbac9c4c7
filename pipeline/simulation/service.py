"""What is simulated: a streaming service's size, period and regions."""

import zlib
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

TIMEZONES = {
    "global": ("UTC",),
    "US": ("America/New_York", "America/Chicago", "America/Los_Angeles"),
    "GB": ("Europe/London",),
    "DE": ("Europe/Berlin",),
    "AU": ("Australia/Sydney", "Australia/Perth"),
}
SOUTHERN_REGIONS = {"AU"}


@dataclass(frozen=True)
class Service:
    """Everything that decides the data. Equal services give equal files."""

    seed: int = 0
    first: date = date(2022, 1, 1)
    days: int = 425
    listens_a_day: int = 10_000
    listeners: int = 5_000
    tracks: int = 20_000
    regions: tuple[str, ...] = ("US",)
    timezone: str | None = None  # One zone for all listeners, in place of their regions' zones.
    # The spread of log popularity. This value fits Summers and Popp's Table 2.
    tail: float = 2.8

    def __post_init__(self) -> None:
        if unknown := set(self.regions) - TIMEZONES.keys():
            raise ValueError(f"{min(unknown)} is not simulated. Choose of {', '.join(TIMEZONES)}.")

    @property
    def last(self) -> date:
        return self.first + timedelta(self.days - 1)

    @property
    def dates(self) -> list[date]:
        return [self.first + timedelta(offset) for offset in range(self.days)]

    def timezones(self, region: str) -> tuple[str, ...]:
        return (self.timezone,) if self.timezone else TIMEZONES[region]

    def random(self, *purpose: object) -> np.random.Generator:
        """A stream of its own for each purpose, so that any day can be drawn alone."""
        words = [zlib.crc32(str(part).encode()) for part in purpose]
        return np.random.Generator(np.random.SFC64([self.seed, *words]))


# Summers and Popp, Table 1.
PAPER = Service(
    first=date(2012, 1, 1),
    days=425,
    listens_a_day=11_341_160,
    listeners=1_648_796,
    tracks=13_227_376,
    timezone="UTC",
)
