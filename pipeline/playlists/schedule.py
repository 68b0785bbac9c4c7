"""When an occasion's music is on air, and how much of the station it takes."""

from collections.abc import Mapping
from datetime import date, timedelta

from pipeline.settings.occasions import Occasion

# By days after the occasion: how much its music is played, with the peak at 1.
Shape = Mapping[int, float]

# For a list with no listening behind it: a week's run-up.
UNLEARNED: Shape = {-days: 0.7**days for days in range(8)}
# Near the peak the station is all the occasion's, so that an eve and its day sound alike.
FULL_FROM = 0.6
# A quiet day inside a season does not end it.
TRICKLE = 0.01
# Dates that the user sets open with the first share, and near the day reach the second.
OPENING_SHARE, CLOSING_SHARE = 0.1, 0.5
# A month and day this soon on the wrong side of a moving feast is still meant for that year.
_SLACK = timedelta(days=60)


def shares(day: date, shape: Shape, own: Occasion) -> dict[date, float]:
    """The station's share on each day that one occurrence is on air."""
    learned = {offset: min(1.0, weight / FULL_FROM) for offset, weight in shape.items()} | {0: 1.0}
    first = _offset(day, own.on_air_from, -1)
    last = _offset(day, own.on_air_until, 1)
    start = min(learned) if first is None else first
    end = max(learned) if last is None else last
    on_air = {}
    for offset in range(start, end + 1):
        edge = first if offset < 0 else last
        floor = CLOSING_SHARE - (CLOSING_SHARE - OPENING_SHARE) * offset / edge if edge else TRICKLE
        on_air[day + timedelta(days=offset)] = round(max(learned.get(offset, 0), floor), 4)
    return on_air


def _offset(day: date, given: str | int | None, side: int) -> int | None:
    """Days from the occasion to the user's date, which is on that side of it: -1 or 1."""
    if not isinstance(given, str):
        return None if given is None else side * given
    month, day_of_month = map(int, given.split("-"))
    years = range(day.year - 1, day.year + 2)
    dates = [date(year, month, 1) + timedelta(days=day_of_month - 1) for year in years]
    return side * min(
        (side * (each - day)).days for each in dates if side * (each - day) >= -_SLACK
    )
