"""The `[sound]` section of `almanac.toml`."""

from typing import Annotated

import msgspec

from pipeline.settings.section import Section


class Sound(Section, frozen=True):
    """Embeddings, attributes and expansion."""

    # The length of a co-listen embedding.
    dimensions: Annotated[int, msgspec.Meta(ge=2, le=256)] = 64
    # How many of the commonest genres, or classes of any other attribute, get a model.
    classes: Annotated[int, msgspec.Meta(ge=2, le=256)] = 16
