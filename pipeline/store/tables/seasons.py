"""Occasions, and the tracks that belong to them."""

from pipeline.store.schema import Column, Table
from pipeline.store.tables.columns import DAY, OCCASION, REGION, TRACK_ID, YEAR

OCCASIONS = Table(
    "occasions",
    "One row an occurrence of an occasion in a region.",
    (
        OCCASION,
        REGION,
        YEAR,
        DAY,
        Column("name", "varchar", "The occasion's name."),
        Column("source", "varchar", "'calendar', 'user', 'discovered' or 'rhythm'."),
        Column(
            "status", "varchar", "'published', 'forecast', 'unfinished', 'no data', 'no music'."
        ),
        Column("reason", "varchar", "Why it has that status."),
    ),
    key=("occasion", "region", "day"),
)
RANKINGS = Table(
    "rankings",
    "One row a song ranked for an occasion, under the id of its most played version.",
    (
        OCCASION,
        REGION,
        YEAR,
        TRACK_ID,
        Column("rank", "integer", "The place by score, from 1."),
        Column("score", "double", "The log odds that it belongs to the occasion."),
        Column("probability", "double", "The probability that it belongs to the occasion."),
        Column("lift", "double", "Its share of listening on the occasion over its usual share."),
        Column("is_selected", "boolean", "Whether the evidence is enough for a playlist."),
        Column("reason", "varchar", "The evidence in a few words.", is_nullable=True),
    ),
    key=("occasion", "region", "year", "track_id"),
    exposure="linked",
)
TRACK_SEASONS = Table(
    "track_seasons",
    "One row a seasonal track's season for an occasion.",
    (
        TRACK_ID,
        REGION,
        OCCASION,
        Column("starts", "date", "The first day of its latest season."),
        Column("ends", "date", "The last day of its latest season."),
    ),
    key=("track_id", "region", "occasion"),
)
