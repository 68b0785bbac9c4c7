"""The manifest: the one file that says which parts make up a release."""

from datetime import date, datetime

import msgspec

FORMAT = 1


class Part(msgspec.Struct, frozen=True, omit_defaults=True):
    """An immutable Parquet file of one table."""

    file: str  # Relative to the home.
    rows: int
    days: tuple[date, ...] = ()  # The days it holds, sorted, for tables that are read by day.
    inputs: tuple[str, ...] = ()  # The sources or the parts it was made of, where that matters.

    def overlaps(self, first: date | None, last: date | None) -> bool:
        if first is None and last is None:
            return True
        return any((first or date.min) <= day <= (last or date.max) for day in self.days)


class Manifest(msgspec.Struct, frozen=True):
    """Parts by table and key, and a stamp for each piece of work that is up to date."""

    format: int = FORMAT
    number: int = 0
    published_at: datetime | None = None
    parts: dict[str, dict[str, Part]] = {}
    stamps: dict[str, str] = {}

    def files(self) -> set[str]:
        return {part.file for parts in self.parts.values() for part in parts.values()}
