"""The simulated holidays: when they fall, who keeps them, and how listening rises for them."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from dateutil.easter import easter

from pipeline.simulation.service import Service

SATURDAY = 5
# No calendar of the simulated regions has a widely kept day in the two weeks from here.
QUIET_SPELL = date(2001, 9, 15)


@dataclass(frozen=True)
class Shape:
    """Interest in a holiday's music, as a share of that on the day itself."""

    run_up: float  # The height of the slow rise before the day.
    rise_days: float
    eve: float
    saturday: float  # Parties on the Saturday before.
    morrow: float
    fall_days: float

    def at(self, offset: int, weekday: int) -> float:
        if offset > 0:
            return self.morrow * float(np.exp((1 - offset) / self.fall_days))
        if offset == 0:
            return 1.0
        return max(
            self.run_up * float(np.exp(offset / self.rise_days)),
            self.eve * (offset == -1),
            self.saturday * (offset >= -6 and weekday == SATURDAY),
        )


@dataclass(frozen=True)
class Holiday:
    """A day with music of its own. Every other day of the calendar has none."""

    slug: str
    month_day: tuple[int, int] | None  # None moves with Easter.
    regions: tuple[str, ...]
    share: float  # Of the catalogue.
    lift: float  # A typical track's plays on the day over its plays out of season.
    shape: Shape

    def day(self, year: int) -> date:
        return date(year, *self.month_day) if self.month_day else easter(year)

    def interest(self, day: date) -> float:
        """The shape's height on a day, by the nearest occurrence."""
        offsets = ((day - self.day(day.year + step)).days for step in (-1, 0, 1))
        return self.shape.at(min(offsets, key=abs), day.weekday())


def draw_holidays(service: Service) -> list[Holiday]:
    """The holidays that the service's regions keep, with shapes that differ from seed to seed."""
    random = service.random("holidays")
    between = random.uniform

    def shape(**traits: float) -> Shape:
        one_day = {
            "run_up": between(0.02, 0.2),
            "rise_days": between(1, 4),
            "eve": between(0.05, 0.3),
            "saturday": 0.0,
            "morrow": between(0.03, 0.25),
            "fall_days": between(0.5, 2),
        }
        return Shape(**(one_day | traits))

    def among(*regions: str) -> tuple[str, ...]:
        return tuple(region for region in service.regions if region in regions)

    everywhere = service.regions
    advent = shape(run_up=between(0.4, 0.8), rise_days=between(7, 16), eve=between(0.8, 1.4))
    parties = shape(run_up=between(0.1, 0.4), rise_days=between(3, 8), saturday=between(0.3, 0.8))
    parades = shape(saturday=between(0.1, 0.6))
    long_weekend = shape(run_up=between(0.5, 0.9), morrow=between(0.3, 0.7))
    eve_and_day = shape(eve=between(0.4, 1.1))
    unlisted = QUIET_SPELL + timedelta(int(random.integers(14)))
    holidays = [
        Holiday("christmas", (12, 25), everywhere, 0.02, between(80, 250), advent),
        Holiday("halloween", (10, 31), everywhere, 0.005, between(25, 80), parties),
        Holiday("valentines-day", (2, 14), everywhere, 0.004, between(8, 20), shape()),
        Holiday("saint-patricks-day", (3, 17), among("US", "GB"), 0.004, between(20, 70), parades),
        Holiday("easter", None, everywhere, 0.003, between(10, 30), long_weekend),
        Holiday("us-independence-day", (7, 4), among("US"), 0.003, between(15, 40), shape()),
        Holiday(
            f"day-{unlisted:%m-%d}",
            (unlisted.month, unlisted.day),
            everywhere[-1:],
            0.003,
            between(25, 60),
            eve_and_day,
        ),
    ]
    return [holiday for holiday in holidays if holiday.regions]
