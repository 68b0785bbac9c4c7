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


@cache
def _is_southern(region: str) -> bool:
    """Whether the cities that name the country's time zones lie, on average, below the equator."""
    table = files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = (line.split("\t") for line in table.splitlines())
    # A position starts with its latitude, as a sign, degrees and minutes.
    return sum(int(row[1][:5]) for row in rows if row[0] == region) < 0
