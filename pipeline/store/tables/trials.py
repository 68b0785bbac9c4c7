"""Playlists that were only tried."""

from pipeline.store.schema import Column, Table
from pipeline.store.tables.columns import ARTIST, OCCASION, POSITION, REGION, TITLE, TRACK_ID, YEAR

TRIALS = Table(
    "trials",
    "One row an entry of a playlist that `almanac_rank` made with other settings, unpublished.",
    (
        Column("trial", "varchar", "The id of the Airflow run."),
        Column("model", "varchar", "The model that ranked it."),
        Column("radius", "integer", "The window's radius in days."),
        Column("size", "integer", "The most tracks that it could have."),
        OCCASION,
        REGION,
        YEAR,
        POSITION,
        TRACK_ID,
        TITLE,
        ARTIST,
    ),
    key=("trial", "occasion", "region", "year", "position"),
)
