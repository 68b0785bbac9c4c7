"""The base of every section of `almanac.toml`."""

import msgspec


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """Frozen, and strict about names so that a typo is an error."""
