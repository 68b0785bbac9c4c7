"""The `[airflow]` section of `almanac.toml`."""

from datetime import date
from typing import Annotated, Any

import msgspec

from pipeline.settings.section import Section

_Span = Annotated[float, msgspec.Meta(ge=0)]


class Airflow(Section, frozen=True):
    """What the DAGs read, and when they run."""

    # A drop folder, or a glob with the date such as `/logs/{day:%Y/%m/%d}/*.csv`. From the home.
    source: str = "drop"
    # A file counts as written once it has not changed for this long.
    settle_seconds: _Span = 30
    # How long after its end a day's file may take before the day is reported missing.
    wait_hours: _Span = 12
    # How far a scheduled run looks back for files that came later still.
    late_days: Annotated[int, msgspec.Meta(ge=0, le=3660)] = 30
    # Days that one task loads when a range is triggered.
    batch_days: Annotated[int, msgspec.Meta(ge=1)] = 100
    # How long before an occasion its list is published.
    ahead_days: Annotated[int, msgspec.Meta(ge=1, le=300)] = 60
    # The pause before a task is tried again, or looks again for what it waits for.
    retry_seconds: Annotated[float, msgspec.Meta(ge=1)] = 60
    # Airflow notifiers that hear of each failed task: the class's import path, and its arguments.
    notifiers: dict[str, dict[str, Any]] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            self.source.format(day=date.min)
        except (AttributeError, IndexError, KeyError, ValueError) as error:
            raise ValueError(
                "source may hold {day} or a form such as {day:%Y%m%d}, and no other braces"
            ) from error
