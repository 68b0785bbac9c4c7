"""The `[inputs]` section of `almanac.toml`."""

from pipeline.settings.section import Section


class Inputs(Section, frozen=True):
    """How to read rows that leave something unsaid. Command-line options override these."""

    region: str = "global"
    timezone: str | None = None
    listener: str = "me"
