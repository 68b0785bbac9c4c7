"""The `[model]` section of `almanac.toml`."""

from pipeline.settings.section import Section


class Model(Section, frozen=True):
    """How tracks are ranked."""

    name: str = "counts"
    radius: int | None = None
