"""From the internal numbers of tracks to songs, ids and names."""

import numpy as np
import numpy.typing as npt
import polars as pl

from pipeline.store.release import Release
from pipeline.store.tables.listening import TRACK_DETAILS, TRACK_KEYS


def song_numbers(release: Release) -> npt.NDArray[np.int32]:
    """The `song` of every `track`, indexed by track."""
    songs = np.arange(release.rows(TRACK_KEYS), dtype=np.int32)
    details = release.scan(TRACK_DETAILS).select("track", "song").collect()
    songs[details["track"].to_numpy()] = details["song"].to_numpy()
    return songs


def named_tracks(release: Release, is_kept: npt.NDArray[np.bool_] | None = None) -> pl.LazyFrame:
    """`track`, `song` and the columns of `tracks`, for every track ever read or those in a mask."""
    keys, details = release.scan(TRACK_KEYS), release.scan(TRACK_DETAILS)
    if is_kept is not None:
        is_wanted = pl.col("track").map_batches(
            pl.Series(is_kept).gather, pl.Boolean, is_elementwise=True
        )
        keys, details = keys.filter(is_wanted), details.filter(is_wanted)
    return keys.join(details, on="track", how="left").with_columns(
        song=pl.coalesce("song", "track"), song_id=pl.coalesce("song_id", "track_id")
    )
