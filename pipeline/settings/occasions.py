"""The `[occasions.<slug>]` sections of `almanac.toml`."""

from datetime import date, datetime
from typing import Annotated

import msgspec

from pipeline.settings.section import Section

# Slugs name files and folders, so they hold nothing that a path would read.
Slug = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*\Z", max_length=80)]
_Region = Annotated[str, msgspec.Meta(pattern=r"(?i)^([a-z]{2}|global)\Z")]
_Keyword = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Occasion(Section, frozen=True):
    """One of the user's own occasions, or a change to one in the calendar."""

    name: str | None = None
    day: str | None = None  # The same every year, as month and day: "10-31".
    dates: tuple[date, ...] = ()  # For a day that moves.
    regions: tuple[_Region, ...] = ()  # Where this section holds. Empty means everywhere.
    keywords: tuple[_Keyword, ...] | None = None  # Text in the titles and albums of its music.
    enabled: bool = True

    def __post_init__(self) -> None:
        if self.day is not None and self.dates:
            raise ValueError("give either `day` or `dates`, not both")
        if self.day is not None:
            try:
                _dated(self.day, year=2000)
            except ValueError:
                raise ValueError(
                    f'`day` is "{self.day}", and must be a month and a day, such as "10-31"'
                ) from None

    @property
    def is_dated(self) -> bool:
        return self.day is not None or bool(self.dates)

    def holds_in(self, region: str) -> bool:
        return not self.regions or region.upper() in map(str.upper, self.regions)

    def days_in(self, year: int) -> list[date]:
        """Its days in that year. 29 February has none in a common year."""
        if self.day is None:
            return sorted({day for day in self.dates if day.year == year})
        try:
            return [_dated(self.day, year)]
        except ValueError:
            return []


def _dated(month_and_day: str, year: int) -> date:
    return datetime.strptime(f"{year}-{month_and_day}", "%Y-%m-%d").date()
