"""Finding tracks: by their names, by their attributes, or as more for a playlist."""

from collections import defaultdict
from typing import Any

import polars as pl

from pipeline import resources
from pipeline.errors import AlmanacError
from pipeline.playlists.entries import Entry
from pipeline.report.templating import anchor
from pipeline.stages.pages.contents import Contents, Key
from pipeline.store.decisions import standing
from pipeline.store.release import Release
from pipeline.store.tables.playlists import SEASONAL_TRACKS
from pipeline.store.tables.sound import TRACK_ATTRIBUTES

MAX_CLASSES = 40
EXAMPLES = 12
BINS = 20
SUGGESTIONS = 25


def search_page(contents: Contents) -> dict[str, Any]:
    """The index: tracks that a page lists or that are seasonal, with their newest fate on each."""
    tracks: dict[str, Entry] = {}
    fates: dict[str, dict[tuple[str, str], tuple[int, str]]] = defaultdict(dict)
    newest = {key[:2]: number for number, key in enumerate(contents.pages)}
    for row in contents.release.scan(SEASONAL_TRACKS).collect().iter_rows(named=True):
        if (place := (row["region"], row["occasion"])) in newest:
            tracks[row["track_id"]] = row
            fates[row["track_id"]][place] = (newest[place], "seasonal")
    for number, key in enumerate(contents.pages):
        for row, fate in _fates(contents, key):
            tracks[row["track_id"]] = row
            fates[row["track_id"]][key[:2]] = (number, fate)
    words = _attributes(contents.release, list(tracks))
    has_regions = len(contents.regions) > 1
    index = {
        "pages": [
            [key.path, f"{page['name']} {key.year}" + has_regions * f" ({key.region})"]
            for key, page in contents.pages.items()
        ],
        "tracks": [
            [row["title"], row["artist"], id_, anchor(id_), words.get(id_), [*fates[id_].values()]]
            for id_, row in sorted(tracks.items())
        ],
    }
    return {"index": index}


def attributes_page(release: Release) -> dict[str, Any]:
    examples = defaultdict(list)
    for row in release.records(resources.sql("report/examples"), most=EXAMPLES):
        examples[row["attribute"], row["class"]].append(row)
    spreads: dict[str, list[int]] = defaultdict(lambda: [0] * BINS)
    for row in release.records(resources.sql("report/spread"), bins=BINS):
        spreads[row["attribute"]][row["bin"]] = row["tracks"]
    attributes = defaultdict(list)
    for word in release.records(resources.sql("report/words"), most=MAX_CLASSES):
        name = word["attribute"]
        attributes[name].append(
            word | {"examples": examples[name, word["value"]], "spread": spreads[name]}
        )
    return {"attributes": attributes}


def suggestions_page(release: Release, playlist: str | None) -> dict[str, Any]:
    """More for a loaded playlist, by default the first, and what was rated out of it."""
    from pipeline.stages.catalogue import described
    from pipeline.stages.expand import expand
    from pipeline.stages.ratings import RATINGS

    names = _loaded_playlists(release)
    playlist = loaded_playlist(release, playlist) if playlist else next(iter(names), None)
    page = {"names": names, "playlist": playlist, "suggestions": [], "bad": [], "problem": None}
    page["ratings"] = RATINGS
    if not playlist:
        return page
    bad = standing(release, "rating").filter(context=playlist, value="bad")["subject"]
    page["bad"] = described(release, bad).with_columns(rating=pl.lit("bad")).to_dicts()
    try:
        return page | {"suggestions": expand(release, playlist, SUGGESTIONS).entries}
    except AlmanacError as error:
        return page | {"problem": str(error)}


def loaded_playlist(release: Release, name: str) -> str:
    """The name, if it is a loaded playlist's. `expand` would take any other for a file."""
    if name not in _loaded_playlists(release):
        raise AlmanacError(f"No playlist called {name!r} is loaded. Choose one from the list.")
    return name


def _loaded_playlists(release: Release) -> list[str]:
    rows = release.records("select distinct playlist from playlist_entries order by playlist")
    return [row["playlist"] for row in rows]


def _fates(contents: Contents, key: Key) -> list[tuple[Entry, str]]:
    songs = contents.songs[key]
    return [
        *((row, f"no. {row['position']}") for row in songs.playlist),
        *((row, "in reserve") for row in songs.spare),
        *((row, "candidate") for row in songs.shortlist),
        *((row, row["verdict"]) for row in songs.vetoed),
        *((row, f"left out: {row['rival']}") for row in songs.left_out),
    ]


def _attributes(release: Release, track_ids: list[str]) -> dict[str, str]:
    """Each track's classes and numbers in a line."""
    number = pl.format("{} {}", "attribute", pl.col("score").round_sig_figs(2))
    is_class = pl.col("value").cast(pl.Float64, strict=False).is_null()
    lines = (
        release.scan(TRACK_ATTRIBUTES)
        .filter(pl.col("track_id").is_in(pl.Series(track_ids, dtype=pl.String).implode()))
        .sort(~is_class, "attribute", "value")
        .group_by("track_id")
        .agg(pl.when(is_class).then("value").otherwise(number).str.join(" · "))
    )
    return dict(lines.collect().rows())
