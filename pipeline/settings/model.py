"""The `[model]` section of `almanac.toml`."""

from typing import Annotated, Literal

import msgspec

from pipeline.settings.section import Section

ModelName = Literal["counts", "gaussian"]

# The counts model needs four weeks to see a run-up. The other is Summers and Popp's, section 4.1.
DEFAULT_RADIUS: dict[ModelName, int] = {"counts": 28, "gaussian": 7}
MODELS = tuple(DEFAULT_RADIUS)
MAX_RADIUS = 60
# Two weeks tell a release from a holiday, and nobody wants to wait longer for a final list.
MAX_DAYS_AFTER = 14


class Model(Section, frozen=True):
    """How tracks are ranked."""

    name: ModelName = "counts"
    radius: Annotated[int, msgspec.Meta(ge=1, le=MAX_RADIUS)] | None = None

    @property
    def days_before(self) -> int:
        """How long before an occasion its window opens."""
        return self.radius or DEFAULT_RADIUS[self.name]

    @property
    def days_after(self) -> int:
        """How long after an occasion its window closes."""
        is_symmetric = self.name == "gaussian"
        return self.days_before if is_symmetric else min(self.days_before, MAX_DAYS_AFTER)
