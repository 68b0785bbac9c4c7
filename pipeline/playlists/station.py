"""Blends the occasions that are on air with the season and the steady favourites."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline import resources
from pipeline.playlists.entries import Entry
from pipeline.playlists.selection import SHORT_LIST, chosen, slots, spaced
from pipeline.settings.playlists import Playlists

# Of the air that the occasions leave, the season's music gets this and the favourites the rest.
SEASON_SHARE = 1 / 3
# A track this far down its list comes up half as often as the first.
HALF_AS_OFTEN = 30
# The far end of a long ranking is its least sure, so a day draws on this many times its length.
DEPTH, MIN_DEPTH = 3, 100
# On one occasion's own day, another that asks for less than this waits.
FAINT = 0.25
# Keeps a source that has no share in line behind the others, for when they run out.
_RESERVE = 1e-9


@dataclass(frozen=True)
class Source:
    """An occasion's tracks, best first, and the part of the station that it asks for."""

    entries: Sequence[Entry]
    share: float


def blend(
    occasions: Sequence[Source],
    season: Sequence[Entry],
    favourites: Sequence[Entry],
    rules: Playlists,
    seed: str,
    *,
    must_fill: bool = False,
) -> list[Entry]:
    """One day's station. It depends on the seed and the tracks' ids, and on no clock or state."""
    size = slots(rules)
    depth = max(round(DEPTH * size), MIN_DEPTH)
    if any(source.share >= 1 and source.entries for source in occasions):
        occasions = [source for source in occasions if source.share >= FAINT]
    asked = sum(source.share for source in occasions if source.entries)
    # A short list shrinks its share, or it would be heard whole from its first day to its last.
    sources = [
        Source(each.entries[:depth], each.share / max(1, asked) * min(1, len(each.entries) / size))
        for each in occasions
    ]
    # On its own day an occasion loops rather than be padded, if it has an hour of music.
    if asked >= 1 and not must_fill:
        alone = _mixed(sources, rules, seed)
        if len(alone) >= min(SHORT_LIST, size):
            return alone
    left = 1 - sum(source.share for source in sources)
    seasonal = left * SEASON_SHARE * min(1, len(season) / size)
    fillers = [Source(season[:depth], seasonal), Source(favourites, left - seasonal)]
    return _mixed([*sources, *fillers], rules, seed)


def _mixed(sources: Sequence[Source], rules: Playlists, seed: str) -> list[Entry]:
    turns = [
        (turn / max(source.share, _RESERVE), number, entry)
        for number, source in enumerate(sources)
        for turn, entry in enumerate(_shuffled(source.entries, seed), source.share <= _RESERVE)
    ]
    turns.sort(key=lambda each: each[:2])
    # The shares decide here, so no verdict may claim a place ahead of its turn.
    taken = chosen([entry | {"verdict": "", "source": n} for _, n, entry in turns], rules)
    groups = [[entry for entry in taken if entry["source"] == n] for n in range(len(sources))]
    spread = [(turn / len(group), entry) for group in groups for turn, entry in enumerate(group)]
    spread.sort(key=lambda each: each[0])
    return spaced([entry for _, entry in spread], rules.artist_gap)


def _shuffled(entries: Sequence[Entry], seed: str) -> list[Entry]:
    """Pins, then the rest, drawn without replacement and the better more often."""

    def wait(place: int) -> tuple[bool, float]:
        chance = (int(resources.digest(seed, entries[place]["track_id"]), 16) + 1) / 2**64
        is_pinned = entries[place].get("verdict") == "pinned"
        return not is_pinned, -math.log(chance) * (place + HALF_AS_OFTEN)

    return [entries[place] for place in sorted(range(len(entries)), key=wait)]
