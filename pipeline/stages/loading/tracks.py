"""Keeps what is known of each track up to date: its names, its song and its totals."""

import polars as pl

from pipeline import resources
from pipeline.ingest import describing, names
from pipeline.progress import side_by_side
from pipeline.stages.loading.totals import write_totals
from pipeline.store.decisions import standing
from pipeline.store.draft import Draft
from pipeline.store.release import Release
from pipeline.store.tables.listening import (
    DESCRIPTIONS,
    MENTIONS,
    TRACK_DETAILS,
    TRACK_KEYS,
)

# Tracks described at a time, and in one part.
SHELF_TRACKS = 1 << 20
# Mentions merged at a time.
MERGE_ROWS = 2_000_000


def write_tracks(draft: Draft) -> None:
    """Takes in only the parts that are new since the last time, unless one has been withdrawn."""
    _write_descriptions(draft)
    _write_details(draft)
    write_totals(draft)


def shelves(release: Release) -> range:
    return range(release.rows(TRACK_KEYS) // SHELF_TRACKS + 1)


def current_descriptions(release: Release, shelf: int) -> pl.DataFrame:
    """The descriptions that the loaded mentions give a shelf of tracks, written yet or not."""
    merged = {file for part in release.parts(DESCRIPTIONS).values() for file in part.inputs}
    if not merged <= _description_inputs(release):
        release, merged = release.narrowed(DESCRIPTIONS, {}), set()
    no_keys = dict.fromkeys(describing.KEYS, pl.lit(None, pl.Int64))
    frames = [release.read(DESCRIPTIONS, str(shelf))]
    for key, part in release.parts(MENTIONS).items():
        if part.file not in merged:
            rows = release.narrowed(MENTIONS, {key: part}).scan(MENTIONS).filter(_is_on(shelf))
            frames.append(rows.with_columns(**no_keys).select(frames[0].columns).collect())
            if sum(frame.height for frame in frames[1:]) >= MERGE_ROWS:
                frames = [describing.best_descriptions(pl.concat(frames))]
    return describing.best_descriptions(pl.concat(frames)) if len(frames) > 1 else frames[0]


def _is_on(shelf: int) -> pl.Expr:
    return pl.col("track").is_between(shelf * SHELF_TRACKS, (shelf + 1) * SHELF_TRACKS, "left")


def _description_inputs(release: Release) -> set[str]:
    code = resources.code_version("pipeline/ingest/describing.py", "pipeline/ingest/names.py")
    return {code, *(part.file for part in release.parts(MENTIONS).values())}


def _write_descriptions(draft: Draft) -> None:
    release = draft.release
    inputs = _description_inputs(release)
    stamp = resources.digest(sorted(inputs))

    def write(shelf: int) -> None:
        draft.write(DESCRIPTIONS, current_descriptions(release, shelf), str(shelf), inputs=inputs)

    if not draft.is_fresh("descriptions", stamp):
        side_by_side(write, shelves(release), "Naming tracks")
        draft.set_stamp("descriptions", stamp)


def _write_details(draft: Draft) -> None:
    release = draft.release
    decisions = standing(release, "merge", "split")
    splits = decisions.filter(topic="split")["subject"].to_list()
    merges = decisions.filter(topic="merge")["subject", "value"].rows()
    stamp = resources.digest(release.fingerprint(DESCRIPTIONS), splits, merges)
    if draft.is_fresh("track_details", stamp):
        return
    songs = _songs(release, splits, merges)

    def write(shelf: int) -> None:
        described = describing.details(release.read(DESCRIPTIONS, str(shelf)))
        rows = songs.filter(_is_on(shelf))
        song_id = rows["song_id"].fill_null(names.hexadecimal(rows["digest"]))
        if rows["track"].equals(described["track"]):
            rows = described.with_columns(rows["song"], song_id)
        else:
            rows = rows.with_columns(song_id).join(
                described, "track", "left", maintain_order="left"
            )
        draft.write(TRACK_DETAILS, rows, str(shelf))

    side_by_side(write, shelves(release), "Grouping songs")
    draft.set_stamp("track_details", stamp)


def _songs(release: Release, splits: list[str], merges: list[tuple[str, ...]]) -> pl.DataFrame:
    """`track, song` for each track that is described or decided on, and a `song_id` or `digest`.

    Millions of digests are grouped quicker than their texts, so only the few others get a text.
    """
    keys = release.scan(DESCRIPTIONS).select("track", "precedence", *describing.KEYS)
    named = describing.details(keys.collect())
    named = named.select("track", digest=names.songs_of(named))
    is_decided = pl.col("track_id").is_in([*splits, *(track for pair in merges for track in pair)])
    ids = release.scan(TRACK_KEYS)
    decided = (ids if splits or merges else ids.clear()).filter(is_decided).collect()
    decided_songs = named.join(decided, "track", "semi")["digest"].implode()
    is_other = pl.col("digest").is_null() | pl.col("digest").is_in(decided_songs)
    songs = named.filter(~is_other).with_columns(
        song=pl.min("track").over("digest"), song_id=pl.lit(None, pl.String)
    )
    wanted = pl.concat([named.filter(is_other)["track"], decided["track"]])
    if wanted.is_empty():
        return songs
    others = ids.filter(pl.col("track").is_in(wanted.implode())).collect()
    others = others.join(named, "track", "left")
    others = others.with_columns(
        song_id=names.hexadecimal(others["digest"]).fill_null(others["track_id"])
    )
    own, joined = describing.decided_songs(others.filter(is_decided), splits, merges)
    song_id = pl.col("track").replace_strict(own, default=pl.col("song_id"), return_dtype=pl.String)
    others = others.with_columns(song_id=song_id.replace(joined))
    others = others.with_columns(song=pl.min("track").over("song_id"))
    return pl.concat([songs, others.select(songs.columns)]).sort("track")
