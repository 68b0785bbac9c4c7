"""Recurring times that are no single day: weekdays, months, seasons and parts of the day."""

from datetime import date
from functools import cache
from importlib.resources import files

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
# Three whole months each, as meteorologists count them. In the north winter starts in December.
SEASONS = ("winter", "spring", "summer", "autumn")
# Six hours each, from midnight.
DAYPARTS = ("night", "morning", "afternoon", "evening")
RHYTHMS = WEEKDAYS + MONTHS + SEASONS + DAYPARTS


def season_of(region: str, day: date) -> str:
    """The season's slug on that day, in the region's hemisphere. `global` follows the north."""
    northern = day.month % 12 // 3
    return SEASONS[(northern + 2) % 4 if _is_southern(region) else northern]


def month_number(day: date) -> int:
    """Months counted from the year 0, so that they can be added and subtracted."""
    return day.year * 12 + day.month - 1


def first_day(month: int) -> date:
    return date(month // 12, month % 12 + 1, 1)


def months_of(slug: str, region: str, year: int) -> range:
    """The months of a rhythm's occurrence. A weekday or a part of the day has the whole year."""
    if slug in MONTHS:
        start = year * 12 + MONTHS.index(slug)
        return range(start, start + 1)
    if slug in SEASONS:
        starts = (date(year, month, 1) for month in (3, 6, 9, 12))
        start = next(month_number(day) for day in starts if season_of(region, day) == slug)
        return range(start, start + 3)
    return range(year * 12, year * 12 + 12)


@cache
def _is_southern(region: str) -> bool:
    """Whether the cities that name the country's time zones lie, on average, below the equator."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines())
    # A position starts with its latitude, as a sign, degrees and minutes.
    return sum(int(row[1][:5]) for row in rows if row[0] == region) < 0
