"""The `[sound]` section of `almanac.toml`."""

from pipeline.settings.section import Section


class Sound(Section, frozen=True):
    """Embeddings, attributes and expansion."""
