"""Gathers what the embeddings are made of: playlists, sampled sessions, audio and vectors."""

from collections.abc import Iterator
from datetime import date
from functools import cached_property
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

import polars as pl

from pipeline import resources
from pipeline.ingest.inputs import AUDIO_SUFFIXES
from pipeline.progress import log
from pipeline.sound import sessions
from pipeline.sound.arrays import to_lists
from pipeline.sound.labels import NOT_ATTRIBUTES
from pipeline.stages.loading.ignored import ignored_tracks
from pipeline.stages.loading.listens import read_listens
from pipeline.stages.sound.library import lead_artists
from pipeline.store.release import Release
from pipeline.store.songs import named_tracks
from pipeline.store.tables import listening as tables

_HEARD = pl.Schema(
    {"track": pl.Int32(), "listener": pl.Int32(), "time": pl.Int64(), "start": pl.Int64()}
)


class Evidence:
    """The inputs in a release. Only `stamp` is cheap, and nothing is read twice."""

    def __init__(self, release: Release) -> None:
        self.release = release
        totals = release.scan(tables.FRAGMENTS).group_by("day").agg(pl.sum("rows")).collect()
        self.listens = dict(totals.rows())
        self.days, self.share = sessions.sample_days(self.listens)

    @property
    def stamp(self) -> str:
        """Days outside the sample, and the tracks that only they name, leave it as it is."""
        days = set(self.days)
        fragments = self.release.parts(tables.FRAGMENTS).values()
        return resources.digest(
            [part.file for part in fragments if not days.isdisjoint(part.days)],
            self.days,
            self.release.fingerprint(tables.PLAYLIST_ENTRIES, tables.GIVEN_EMBEDDINGS),
            self.tracks.hash_rows().sum(),
            self._files.hash_rows().sum(),
        )

    @cached_property
    def tracks(self) -> pl.DataFrame:
        """`track, track_id, song_id, artist` of each track that may have a place."""
        counted = [
            self.release.scan(tables.DAY_COUNTS, first, last).select("track").unique()
            for first, last in self._spans()
        ]
        named = pl.concat([*counted, self._supplied, self._files.lazy().select("track")])
        numbers = named.unique().collect()["track"]
        ignored = pl.Series(ignored_tracks(self.release), dtype=pl.Int32)
        kept = numbers.filter(~numbers.is_in(ignored.implode()))
        rows = named_tracks(self.release).filter(pl.col("track").is_in(kept.implode()))
        return rows.select("track", "track_id", "song_id", "artist").collect()

    @cached_property
    def songs(self) -> pl.DataFrame:
        """`song_id, track_id, lead_artist, artist` by id, each under its most played version."""
        played = pl.concat([self._heard["track"], self._entries["track"]]).value_counts()
        supplied = self._supplied.unique().collect()["track"]
        is_used = pl.col("count").is_not_null() | pl.col("track").is_in(supplied.implode())
        # A file that a known track points at is that track, whatever its own tags say.
        claim = 2 * is_used + pl.col("artist").is_not_null()
        is_best_claim = pl.col("path").is_not_null() & (claim == claim.max().over("path"))
        songs = (
            self.tracks.join(played, on="track", how="left")
            .join(self._files.select("track", "path"), on="track", how="left")
            .filter(is_used | is_best_claim)
            .sort("song_id", "count", "track_id", descending=[False, True, False], nulls_last=True)
            .unique("song_id", keep="first", maintain_order=True)
        )
        # A song without an artist is its own, or all such songs would count as one artist's.
        artist = pl.coalesce("lead_artist", " " + pl.col("song_id")).rank("dense") - 1
        return songs.select(
            "song_id", "track_id", lead_artist=lead_artists(songs["artist"])
        ).with_columns(artist=artist.cast(pl.Int32))

    def sessions(self) -> sessions.Sessions:
        return sessions.gather(self._placed(self._entries), self._placed(self._heard))

    def segments(self) -> pl.DataFrame:
        """`song_id, segment, vector`: the user's vectors, unless audio files cover more songs.

        The two cannot be mixed, since they are different spaces.
        """
        given = self._given_vectors()
        files = self._placed(self._files).sort("place", "path").unique("place", keep="first")
        covered = given["song_id"].n_unique()
        if covered and files.height:
            log.warning(
                "Given vectors cover %d songs and audio files %d. Only the wider is used.",
                covered,
                files.height,
            )
        if len(missing := self._paths.filter(pl.col("version").is_null())["path"]):
            log.warning("%d audio files are not found, such as %s.", len(missing), missing.min())
        if files.height <= covered:
            return given
        return pl.concat([given.clear(), *self._decoded(files.sort("place"))])

    @property
    def _supplied(self) -> pl.LazyFrame:
        scan = self.release.scan
        labels = scan(tables.LABELS).filter(~pl.col("attribute").is_in(NOT_ATTRIBUTES))
        sources = (scan(tables.PLAYLIST_ENTRIES), labels, scan(tables.GIVEN_EMBEDDINGS))
        return pl.concat([rows.select("track") for rows in sources])

    @cached_property
    def _entries(self) -> pl.DataFrame:
        return self.release.scan(tables.PLAYLIST_ENTRIES).collect()

    @cached_property
    def _heard(self) -> pl.DataFrame:
        samples = [
            # A very large day comes in several frames, each of which holds part of a session.
            sessions.sample_sessions(pl.concat(frames), self.share)
            for span in self._spans()
            for _, frames in groupby(read_listens(self.release, *span), lambda x: x["day"].first())
        ]
        return pl.concat([pl.DataFrame(schema=_HEARD), *samples], how="vertical_relaxed")

    @cached_property
    def _paths(self) -> pl.DataFrame:
        """`track, path, version` of the audio files that tracks name. A missing one has none."""
        is_audio = pl.col("path").str.extract(r"(\.\w+)$").str.to_lowercase().is_in(AUDIO_SUFFIXES)
        details = self.release.scan(tables.TRACK_DETAILS).select("track", "path")
        rows = details.filter(is_audio).collect()
        versions = pl.Series([_version(Path(path)) for path in rows["path"]], dtype=pl.String)
        return rows.with_columns(version=versions)

    @cached_property
    def _files(self) -> pl.DataFrame:
        """Those that can be analysed here."""
        rows = self._paths.drop_nulls("version")
        if rows.height and find_spec("av") is None:
            log.warning(
                "Audio is not analysed. To analyse it, install Almanac with its audio extra."
            )
            return rows.clear()
        return rows

    def _spans(self) -> Iterator[tuple[date, date]]:
        """The sampled days, as runs of neighbours among the loaded ones."""
        for is_sampled, run in groupby(sorted(self.listens), set(self.days).__contains__):
            if is_sampled:
                days = list(run)
                yield days[0], days[-1]

    @cached_property
    def _places(self) -> pl.DataFrame:
        places = self.songs.select("song_id", place=pl.int_range(pl.len(), dtype=pl.Int32))
        return self.tracks.join(places, on="song_id").select("track", "place")

    def _placed(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.join(self._places, on="track")

    def _given_vectors(self) -> pl.DataFrame:
        """For each song one version's vectors from one source, by segment where it has them."""
        rows = self.release.scan(tables.GIVEN_EMBEDDINGS).collect().join(self.tracks, on="track")
        widths = rows["vector"].list.len()
        if widths.n_unique() > 1:
            width = widths.mode().max()
            log.warning(
                "The given vectors differ in length, so only those of %s numbers are used. "
                "Withdraw the files of all models but one.",
                width,
            )
            rows = rows.filter(widths == width)
        version = ["song_id", "is_whole", "track_id", "source_id"]
        rows = rows.with_columns(is_whole=pl.col("segment").is_null())
        chosen = rows.select(version).sort(version).unique("song_id", keep="first")
        rows = rows.join(chosen, on=version, how="semi", maintain_order="left")
        rows = rows.unique(["song_id", "segment"], keep="first", maintain_order=True)
        return rows.select("song_id", "segment", "vector").sort("song_id", "segment")

    def _decoded(self, files: pl.DataFrame) -> Iterator[pl.DataFrame]:
        from pipeline.sound.decoding import read_segments

        cache = self.release.home.folder("cache/audio")
        features = read_segments([Path(path) for path in files["path"]], cache)
        for song_id, vectors in zip(self.songs["song_id"][files["place"]], features, strict=True):
            if vectors is not None:
                segments = pl.int_range(len(vectors), dtype=pl.Int32, eager=True)
                yield pl.DataFrame(
                    {"song_id": song_id, "segment": segments, "vector": to_lists(vectors)}
                )


def _version(path: Path) -> str | None:
    try:
        stat = path.stat()
    except OSError:
        return None
    return f"{stat.st_size} {stat.st_mtime_ns}"
