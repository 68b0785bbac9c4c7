"""The `[occasions.<slug>]` sections of `almanac.toml`."""

from pipeline.settings.section import Section


class Occasion(Section, frozen=True):
    """One of the user's own occasions, or a change to one in the calendar."""
