"""Chooses among the ways that sources describe a track, and groups tracks into songs.

Each choice is a minimum, so it comes out the same in any order and in any number of steps.
"""

from collections.abc import Iterable

import polars as pl

from pipeline import resources
from pipeline.ingest import names
from pipeline.ingest.packing import differs
from pipeline.store.tables.listening import DETAILS

_NAME = ("title", "artist", "song_id")
_OTHERS = [column.name for column in DETAILS if column.name not in _NAME]


def best_descriptions(rows: pl.DataFrame) -> pl.DataFrame:
    """One row a track and precedence, with the `song_id` of its name filled in."""
    rows = rows.sort("track", "precedence", descending=[False, True])
    alone, shared = _by_company(rows, "track", "precedence")
    is_flat = [
        (pl.col(name) == pl.col(name).str.to_uppercase())
        | (pl.col(name) == pl.col(name).str.to_lowercase())
        for name in ("title", "artist")
    ]
    # "Last Christmas" is shown in preference to "LAST CHRISTMAS" and "last christmas".
    chosen = (
        shared.sort(*is_flat, *_NAME, nulls_last=True)
        .group_by("track", "precedence")
        .agg(pl.col(_NAME).first(), pl.col(_OTHERS).min())
    )
    rows = pl.concat([alone, chosen.select(alone.columns)])
    is_new = rows["song_id"].is_null() & rows["title"].is_not_null()
    new = rows.filter(is_new)
    new = new.with_columns(song_id=names.song_ids(new["title"], new["artist"]))
    return pl.concat([rows.filter(~is_new), new]).sort(
        "track", "precedence", descending=[False, True]
    )


def details(descriptions: pl.DataFrame) -> pl.DataFrame:
    """One row a track: each detail from the highest precedence that gives it."""
    alone, shared = _by_company(descriptions.drop("precedence"), "track")
    chosen = shared.group_by("track").agg(pl.all().drop_nulls().first())
    return pl.concat([alone, chosen]).sort("track")


def decided_songs(
    songs: pl.DataFrame, splits: Iterable[str], merges: Iterable[tuple[str, str]]
) -> tuple[dict[int, str], dict[str, str]]:
    """Applies the user's decisions to `track, track_id, song_id` rows of the tracks they name.

    Returns the song of each of those tracks, and the song that each merged song became part of.
    """
    song_of = dict(songs["track_id", "song_id"].rows())
    song_of |= {track: resources.digest("split", track) for track in splits if track in song_of}
    joined: dict[str, str] = {}
    for track, other in merges:
        if track in song_of and other in song_of:
            old, new = (joined.get(song_of[each], song_of[each]) for each in (track, other))
            joined = {song: new if into == old else into for song, into in joined.items()}
            joined[old] = new
    return {number: song_of[track] for number, track in songs["track", "track_id"].rows()}, joined


def _by_company(rows: pl.DataFrame, *key: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Rows sorted by a key: those alone with theirs, which need no choice, and the others."""
    is_first = pl.Series(differs(*(rows[name].to_numpy() for name in key)))
    is_alone = is_first & is_first.shift(-1, fill_value=True)
    return rows.filter(is_alone), rows.filter(~is_alone)
