"""The manifest: the one file that says which parts make up a release."""

from bisect import bisect_left, bisect_right
from datetime import date, datetime

import msgspec

FORMAT = 1


class Part(msgspec.Struct, frozen=True, omit_defaults=True):
    """An immutable Parquet file of one table."""

    file: str  # Relative to the home.
    rows: int
    days: tuple[date, ...] = ()  # The days it holds, sorted, for tables that are read by day.
    inputs: tuple[str, ...] = ()  # The sources or the parts it was made of, where that matters.
    versions: tuple[str, ...] = ()  # For a table that is restated by day: one for each day.
    last_track: int = 0  # For listens and counts: no track in it has a higher number.
    rules: str = ""  # For mentions that have song keys: the version of the code that made them.

    def span(self, first: date | None, last: date | None) -> slice:
        """The positions of its days from `first` to `last`."""
        return slice(
            bisect_left(self.days, first or date.min), bisect_right(self.days, last or date.max)
        )

    def overlaps(self, first: date | None, last: date | None) -> bool:
        return (first is None and last is None) or bool(self.days[self.span(first, last)])


class Manifest(msgspec.Struct, frozen=True):
    """Parts by table and key, and a stamp for each piece of work that is up to date."""

    format: int = FORMAT
    number: int = 0
    published_at: datetime | None = None
    parts: dict[str, dict[str, Part]] = {}
    stamps: dict[str, str] = {}

    def files(self) -> set[str]:
        return {part.file for parts in self.parts.values() for part in parts.values()}
