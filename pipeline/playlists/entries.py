"""An entry of a list, as a plain row: lists are short, and printing one needs no Polars."""

from collections.abc import Iterable
from typing import Any

# `track_id`, the other columns of `tracks` that are known, and whatever the list says about it.
Entry = dict[str, Any]

# The verdicts of the candidates that may go on air.
FIT_TO_PLAY = ("pinned", "approved", "selected", "seeded", "suggested")
# Stands in for a length that no input gave: about that of a single.
USUAL_DURATION_MS = 210_000


def caption(entry: Entry) -> str:
    """`Artist - Title`, or as much of it as is known."""
    title = entry.get("title") or entry["track_id"]
    return f"{entry['artist']} - {title}" if entry.get("artist") else title


def duration_ms(entry: Entry) -> int:
    return entry.get("duration_ms") or USUAL_DURATION_MS


def numbered(entries: Iterable[Entry]) -> list[Entry]:
    return [entry | {"position": position} for position, entry in enumerate(entries, 1)]
