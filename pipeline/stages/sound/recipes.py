"""Recipes and order on a release: which tracks fit, what a playlist is, and how it should flow."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from pipeline.errors import AlmanacError
from pipeline.playlists import flow, recipes
from pipeline.playlists.entries import numbered
from pipeline.playlists.expansion import THEMATIC_SPREAD, spread
from pipeline.playlists.exports import Listing
from pipeline.sound.library import places
from pipeline.stages.sound.library import read_library
from pipeline.stages.sound.seeds import of_tracks, read_playlists
from pipeline.store.lookup import find_track
from pipeline.store.release import Release
from pipeline.store.tables.sound import ATTRIBUTES, TRACK_ATTRIBUTES

# Smoothing compares every pair of tracks.
MAX_ORDERED = 3000
# A description compares a playlist with an even sample of about this many rows.
_CATALOGUE_ROWS = 300_000


def vocabulary(release: Release) -> pl.DataFrame:
    """The `attributes` table. Raises if it is empty."""
    if not release.rows(ATTRIBUTES):
        raise AlmanacError(
            "This home has no attributes, and Almanac invents none. Give `almanac run` a table of "
            "labels: the track, `attribute` and `value`, such as genre, jazz or energy, 0.7."
        )
    return release.scan(ATTRIBUTES).collect()


def of_track(release: Release, name: str) -> pl.DataFrame:
    """The attributes of the track with that id or those words."""
    vocabulary(release)
    rows = _attributes_of(release, [find_track(release, name)])
    if rows.is_empty():
        raise AlmanacError(f"{name!r} has no attributes. Load labels, listens or audio for it.")
    return rows


def fitting(release: Release, recipe: str, track_ids: Sequence[str] | None = None) -> pl.DataFrame:
    """`track_id, fit` of the tracks that meet the recipe, among those given or among all."""
    terms = recipes.parse(recipe, vocabulary(release))
    rows = (
        release.scan(TRACK_ATTRIBUTES)
        if track_ids is None
        else _attributes_of(release, track_ids).lazy()
    )
    return recipes.fits(terms, rows)


def matching(release: Release, recipe: str, track_ids: Sequence[str]) -> list[str]:
    """Those of the tracks that meet the recipe, in their order."""
    met = set(fitting(release, recipe, track_ids)["track_id"])
    return [track_id for track_id in track_ids if track_id in met]


def describe(release: Release, source: str) -> pl.DataFrame:
    """For each playlist: its recipe, the share of its tracks that meet it, and its spread."""
    attributes, library = vocabulary(release), read_library(release)
    step = release.rows(TRACK_ATTRIBUTES) // _CATALOGUE_ROWS + 1
    sample = library.songs["track_id"].gather_every(step)
    playlists = {
        name: (tracks.height, np.setdiff1d(places(library.songs, tracks["song_id"]), -1))
        for name, tracks in read_playlists(release, source).items()
    }
    listed = library.songs["track_id"][np.concatenate([songs for _, songs in playlists.values()])]
    catalogue, known = _attributes_of(release, sample), _attributes_of(release, listed)
    rows = []
    for name, (size, songs) in playlists.items():
        own = known.filter(pl.col("track_id").is_in(library.songs["track_id"][songs].implode()))
        recipe = recipes.describe(own, catalogue, attributes)
        met = recipes.fits(recipes.parse(recipe, attributes), own.lazy()).height if recipe else None
        share = spread(library, songs)
        rows.append(
            {
                "playlist": name,
                "recipe": recipe or None,
                "tracks": size,
                "known": own["track_id"].n_unique(),
                "meet_it": met,
                "spread": share and round(share, 2),
                "is_thematic": None if share is None else share <= THEMATIC_SPREAD,
            }
        )
    return pl.DataFrame(rows, infer_schema_length=None)


def ordered(release: Release, track_ids: Sequence[str], order: str) -> list[str]:
    """The tracks in `smooth` steps, or along an `arc` of energy."""
    return in_order(release, of_tracks(release, track_ids), order)["track_id"].to_list()


def reordered(release: Release, source: str, order: str) -> Listing:
    """Each playlist in a file, or the loaded one of that name, in that order."""
    playlists = read_playlists(release, source)
    entries = [
        entry
        for tracks in playlists.values()
        for entry in numbered(in_order(release, tracks, order).to_dicts())
    ]
    columns = ("playlist", "position", "track_id", "title", "artist")
    return Listing(next(iter(playlists)) if len(playlists) == 1 else source, columns, entries)


def in_order(release: Release, tracks: pl.DataFrame, order: str) -> pl.DataFrame:
    """Like `ordered`, for rows with a `song_id`. A track that is unknown counts as average."""
    if tracks.height < 2:
        return tracks
    if tracks.height > MAX_ORDERED:
        raise AlmanacError(f"At most {MAX_ORDERED:,} tracks can be ordered. Split the list.")
    library = read_library(release)
    songs = places(library.songs, tracks["song_id"])
    if order == "arc":
        versions = library.songs["track_id"][songs.clip(0)].set(pl.Series(songs < 0), None)
        energies = _energies(release, tracks["track_id"]).fill_null(_energies(release, versions))
        if energies.is_null().all():
            raise AlmanacError(
                "No track's energy is known as a number. Load labels such as `energy, 0.7`, "
                "or order smooth."
            )
        return tracks[flow.arc(energies.fill_null(energies.median()).to_numpy())]
    points = library.sound(songs)
    if not points.any():
        raise AlmanacError("Nothing is known of how these tracks differ, so they have no order.")
    # Each unknown track is an artist of its own.
    artists = np.where(songs < 0, -1 - np.arange(len(songs)), library.artists[songs])
    return tracks[flow.smooth(points, artists)]


def _energies(release: Release, track_ids: pl.Series) -> pl.Series:
    """Where energy is labelled in classes, a score is a probability and orders nothing."""
    is_number = pl.col("value").cast(pl.Float64, strict=False).is_not_null()
    rows = (
        _attributes_of(release, track_ids).filter(is_number, attribute="energy").unique("track_id")
    )
    return track_ids.replace_strict(
        rows["track_id"], rows["score"], default=None, return_dtype=pl.Float64
    )


def _attributes_of(release: Release, track_ids: Sequence[str] | pl.Series) -> pl.DataFrame:
    wanted = pl.Series(track_ids, dtype=pl.String).implode()
    return release.scan(TRACK_ATTRIBUTES).filter(pl.col("track_id").is_in(wanted)).collect()
