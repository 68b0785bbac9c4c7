"""What a table's definition consists of."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Column:
    """A column with its DuckDB type and the comment that analysts read."""

    name: str
    type: str
    description: str
    is_nullable: bool = False

    def nullable(self) -> "Column":
        return replace(self, is_nullable=True)


@dataclass(frozen=True)
class Table:
    """Rows kept as immutable Parquet parts.

    In `almanac.duckdb` a `stored` table is a copy, a `linked` one is a view of the parts, and an
    `internal` one is absent: only those may hold the internal integers.
    """

    name: str
    description: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    exposure: Literal["stored", "linked", "internal"] = "stored"


@dataclass(frozen=True)
class View:
    """A published query over tables, written in `sql/views/<name>.sql`."""

    name: str
    description: str
    columns: tuple[Column, ...]
