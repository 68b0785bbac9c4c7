"""Makes valid rows of each kind from raw cells."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PureWindowsPath

import polars as pl

from pipeline.errors import InputError
from pipeline.ingest import cells
from pipeline.ingest.clocks import set_clocks, set_region
from pipeline.ingest.columns import CLASS_ATTRIBUTES, TRACK
from pipeline.ingest.duplicates import LISTEN_SECONDS
from pipeline.ingest.frames import Batch
from pipeline.ingest.layouts import Layout
from pipeline.ingest.readers.table import Chunk
from pipeline.ingest.regions import DAY
from pipeline.ingest.sieve import NO_PLAYS, SKIP, UNNAMED, Sieve
from pipeline.ingest.times import TimeReader, drop_implausible
from pipeline.settings.inputs import Inputs

# The roles of a table that has a column for each attribute start with this.
ATTRIBUTE = "attribute:"


@dataclass
class Interpreter:
    """Turns one file's chunks into batches."""

    layout: Layout
    options: Inputs
    folder: Path  # What the file's relative paths start from.
    day: date | None
    times: TimeReader
    rows_before: int = 0
    dimensions: int | None = None

    def batch(self, chunk: Chunk) -> Batch:
        rows = Sieve(chunk, self.layout.roles)
        for role in rows.roles:
            if role in ("track_id", "user_id"):
                rows[role] = cells.to_ids(rows[role])
            elif role in ("title", "artist", "album", "path", "isrc", "mbid", "spotify_uri"):
                rows[role] = cells.to_text(rows[role])
        _drop_blank_lines(rows)
        if self.layout.prepare:
            self.layout.prepare(rows)
        self._name_tracks(rows)
        return {
            "listens": self._listens,
            "counts": self._counts,
            "tracks": self._tracks,
            "playlists": self._playlists,
            "labels": self._labels,
            "embeddings": self._embeddings,
        }[self.layout.kind](rows)

    def _name_tracks(self, rows: Sieve) -> None:
        if "spotify_uri" in rows:
            is_id = self.layout.roles["spotify_uri"][0] == "spotifyid"
            rows["spotify_uri"] = _spotify_uris(rows["spotify_uri"], is_id)
        if "duration_ms" in rows:
            lengths = cells.to_integers(cells.without_missing(rows["duration_ms"]))
            rows["duration_ms"] = lengths.set((lengths <= 0).fill_null(False), None)
        if "released" in rows:
            rows["released"] = _release_dates(rows["released"], self.options)
        if self.layout.is_export:
            rows["title"] = rows["title"]
            rows.require("title", UNNAMED)
        if "track_id" in rows and not rows["track_id"].has_nulls():
            return
        rows["title"] = rows["title"]
        if rows["title"].has_nulls():
            self._name_by_links(rows)
            rows.drop(rows["track_id"].is_null() & rows["title"].is_null(), "no track is named")

    def _name_by_links(self, rows: Sieve) -> None:
        """Names a row that has neither id nor title by its Spotify URI, else by its audio file."""
        is_unnamed = rows["track_id"].is_null() & rows["title"].is_null()
        if (is_unnamed & rows["spotify_uri"].is_not_null()).any():
            rows["track_id"] = rows["spotify_uri"].zip_with(is_unnamed, rows["track_id"].cast(str))
        is_file = rows["track_id"].is_null() & rows["title"].is_null() & rows["path"].is_not_null()
        if is_file.any():
            from pipeline.ingest.readers.audio import name_of

            written = rows["path"].filter(is_file)
            paths = {path: os.path.normpath(self.folder / path) for path in written.unique()}
            names = {path: name_of(Path(PureWindowsPath(paths[path]).as_posix())) for path in paths}
            for index, role in enumerate(("title", "artist")):
                found = [names[path][index] for path in written]
                rows[role] = rows[role].scatter(is_file.arg_true(), pl.Series(found, dtype=str))
            rows["path"] = rows["path"].replace(paths)

    def _listens(self, rows: Sieve) -> Batch:
        if "ms_played" in rows:
            _read_integers(rows, "ms_played")
            rows.drop(rows["ms_played"] < LISTEN_SECONDS * 1000, SKIP)
        if "user_id" in self.layout.roles:
            rows["user_id"] = rows["user_id"]
            rows.require("user_id", "no user_id")
        else:
            rows.fill("user_id", self.options.listener, pl.String)
        set_clocks(rows, self.layout, self.options, self.times)
        return rows.batch([*TRACK, "user_id", "region", "local_second", "utc_offset"])

    def _counts(self, rows: Sieve) -> Batch:
        if self.layout.roles.keys() & {"day", "played_at"}:
            rows["day"] = (
                self.times.read(rows["day" if "day" in rows else "played_at"]).clock // DAY
            )
            rows.require("day", "no day, or one that cannot be read")
            drop_implausible(rows, "day", DAY)
            rows["day"] = rows["day"].cast(pl.Date)
        else:
            _drop_totals(rows)
            rows.fill("day", self.day, pl.Date)
        set_region(rows, self.options.region)
        for role in ("plays", "listeners", "position"):
            _read_integers(rows, role, is_count=True)
        signal = (
            rows["plays"].fill_null(rows["listeners"])
            if "listeners" in self.layout.roles
            else rows["plays"]
        )
        rows["signal"] = signal
        rows.require("signal", "no count")
        rows.drop(rows.take("signal") == 0, NO_PLAYS)
        if rows["listeners"].count():
            rows.drop(rows["listeners"] > rows["plays"], "more listeners than plays")
            rows["listeners"] = rows["listeners"].replace(0, None)
        return rows.batch([*TRACK, "day", "region", "plays", "listeners", "position"])

    def _tracks(self, rows: Sieve) -> Batch:
        return rows.batch(TRACK)

    def _playlists(self, rows: Sieve) -> Batch:
        rows["playlist"] = cells.to_text(rows["playlist"])
        rows.require("playlist", "no playlist")
        _read_integers(rows, "position", is_count=True)
        order = pl.int_range(1, rows.height + 1, eager=True) + self.rows_before
        self.rows_before += rows.height
        rows["position"] = rows["position"].fill_null(order)
        return rows.batch([*TRACK, "playlist", "position"])

    def _labels(self, rows: Sieve) -> Batch:
        rows["rater"] = cells.to_text(rows["rater"])
        if "attribute" not in self.layout.roles:
            return _wide_labels(rows)
        rows["attribute"] = cells.to_text(rows["attribute"])
        rows["value"] = _label_values(rows["value"])
        rows.require("attribute", "no attribute")
        rows.require("value", "no value")
        return rows.batch([*TRACK, "attribute", "value", "rater"])

    def _embeddings(self, rows: Sieve) -> Batch:
        rows["vector"] = cells.to_vectors(rows["vector"])
        rows.require("vector", "no vector of finite numbers")
        _read_integers(rows, "segment", is_count=True)
        rows.convert("segment", rows["segment"].cast(pl.Int32, strict=False), "no such segment")
        if rows.height:
            lengths = rows["vector"].list.len()
            self.dimensions = self.dimensions or lengths.mode().sort()[-1]
            rows.drop(lengths != self.dimensions, "a vector of another length than the rest")
        return rows.batch([*TRACK, "vector", "segment"])


def _drop_blank_lines(rows: Sieve) -> None:
    """Lines with nothing in any column that is read, which spreadsheets leave, are no rows."""
    names = [role for role in ("track_id", "title") if role in rows]
    if all(rows[role].has_nulls() for role in names) and rows.roles:
        columns = pl.DataFrame({role: _blanked(rows[role]) for role in rows.roles})
        rows.drop(columns.select(pl.all_horizontal(pl.all().is_null())).to_series(), None)


def _blanked(column: pl.Series) -> pl.Series:
    return cells.to_text(column) if column.dtype == pl.String else column


def _drop_totals(rows: Sieve) -> None:
    """With no date to give it away, a spreadsheet's sum would pass for the day's biggest hit."""
    if rows.height and not rows["artist"][-1]:
        last = {str(rows[role][-1]).lower() for role in ("track_id", "title")}
        if last & {"total", "totals", "sum", "grand total"}:
            rows.drop(rows.places == rows.places[-1], "a row of totals")


def _read_integers(rows: Sieve, role: str, is_count: bool = False) -> None:
    if role not in rows:
        rows[role] = pl.Series(dtype=pl.Int64).clear(rows.height)
        return
    rows[role] = cells.without_missing(rows[role])
    what = "a whole number from 0" if is_count else "a number"
    rows.convert(role, cells.to_integers(rows[role], is_count), f"{role} is not {what}")


def _spotify_uris(links: pl.Series, is_id: bool) -> pl.Series:
    prefix = r"(?:spotify:track:|open\.spotify\.com/(?:[\w-]+/)?track/)"
    return "spotify:track:" + links.str.extract(prefix + r"([0-9A-Za-z]+)").fill_null(
        links.str.extract("^([0-9A-Za-z]{22})$")
    )


def _release_dates(written: pl.Series, options: Inputs) -> pl.Series:
    """Catalogues often know only the year or month, which then stands for its first day."""
    if not written.dtype.is_temporal():
        written = cells.to_text(written).str.replace(r"^([0-9]{4})$", "${1}-01")
        written = written.str.replace(r"^([0-9]{4}-[0-9]{2})$", "${1}-01")
    days = TimeReader(options.date_order).read(written).clock // DAY
    return days.set(~days.is_between(-100_000, 100_000).fill_null(True), None).cast(pl.Date)


def _label_values(written: pl.Series) -> pl.Series:
    return cells.to_text(written).str.replace(r"^(-?[0-9]+),([0-9]+)$", "${1}.${2}")


def _wide_labels(rows: Sieve) -> Batch:
    """One label a cell, from the columns of known classes and those of numbers from 0 to 1."""
    attributes = list(_attributes(rows))
    is_labelled = [rows[role].is_not_null() for role in attributes]
    rows.drop(
        ~pl.select(pl.any_horizontal(pl.repeat(False, rows.height), *is_labelled)).to_series(),
        "no value",
    )
    batch = rows.batch([*TRACK, "rater", *attributes])
    if not attributes:
        raise InputError("none of its columns holds labels: classes, or numbers from 0 to 1.")
    index = [name for name in batch.rows.columns if name not in attributes]
    labels = batch.rows.unpivot(attributes, index=index, variable_name="attribute")
    named = labels.with_columns(pl.col("attribute").str.strip_prefix(ATTRIBUTE))
    return Batch(named.drop_nulls("value"), batch.set_aside)


def _attributes(rows: Sieve) -> Iterable[str]:
    for role in rows.roles:
        if role.startswith(ATTRIBUTE) and not rows[role].dtype.is_nested():
            rows[role] = _label_values(rows[role])
            is_share = rows[role].cast(pl.Float64, strict=False).is_between(0, 1)
            is_class = role.removeprefix(ATTRIBUTE) in CLASS_ATTRIBUTES
            if is_class or is_share.sum() * 2 > rows[role].count():
                yield role
