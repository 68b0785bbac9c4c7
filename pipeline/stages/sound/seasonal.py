"""Keeps out-of-season songs out of suggestions and searches."""

from collections.abc import Sequence

import polars as pl
from slugify import slugify

from pipeline.stages.programming.choices import find_occasion
from pipeline.stages.sound.seeds import of_tracks
from pipeline.store.release import Release
from pipeline.store.schema import Table
from pipeline.store.tables.listening import LABELS, TRACK_KEYS
from pipeline.store.tables.playlists import SEASONAL_TRACKS

# A playlist is for an occasion if this share of its tracks belong to it.
MIN_SHARE = 0.25


class Seasons:
    """The songs that belong to an occasion, in any region: by a table of them, or by a label."""

    def __init__(self, release: Release, table: Table) -> None:
        rows = release.scan(table).select("track_id", "occasion").unique().collect()
        labels = release.scan(LABELS).filter(pl.col("attribute") == "occasion").collect()
        if labels.height:
            slugs = {value: slugify(value) for value in labels["value"].unique()}
            named = release.scan(TRACK_KEYS).join(labels.lazy(), on="track").collect()
            rows = pl.concat(
                [rows, named.select("track_id", occasion=pl.col("value").replace(slugs))]
            )
        songs = of_tracks(release, rows["track_id"].to_list())["song_id"]
        self.rows = rows.select("occasion", song_id=songs).unique()

    def of(self, name: str, tracks: pl.DataFrame) -> list[str]:
        """The occasions that a playlist is for, by its name or by its tracks."""
        is_listed = pl.col("song_id").is_in(tracks["song_id"].implode())
        listed = self.rows.group_by("occasion").agg(is_listed.sum())
        words = "-" + slugify(name.replace("'", "")) + "-"
        return [
            occasion
            for occasion, count in listed.rows()
            if count >= MIN_SHARE * tracks["song_id"].n_unique()
            or f"-{occasion.removesuffix('-day')}-" in words
        ]

    def barred(self, occasions: Sequence[str]) -> pl.Series:
        """The seasonal songs that belong to none of those occasions."""
        is_allowed = pl.col("occasion").is_in(list(occasions)).any().over("song_id")
        return self.rows.filter(~is_allowed)["song_id"]


def find_slugs(release: Release, typed: Sequence[str]) -> list[str]:
    """The occasions that a person means. One that only labels name counts too."""
    labelled = set(Seasons(release, SEASONAL_TRACKS).rows["occasion"]) if typed else set()
    return [
        slugify(text) if slugify(text) in labelled else find_occasion(release, text)[0]["occasion"]
        for text in typed
    ]
