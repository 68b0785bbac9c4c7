"""The `[playlists]` section of `almanac.toml`."""

from pipeline.settings.section import Section


class Playlists(Section, frozen=True):
    """How rankings become playlists."""

    size: int = 100
