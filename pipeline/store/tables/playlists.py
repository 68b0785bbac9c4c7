"""What is published for people to play."""

from pipeline.store.schema import Column, Table
from pipeline.store.tables.columns import ARTIST, OCCASION, POSITION, REGION, TITLE, TRACK_ID, YEAR

PLAYLISTS = Table(
    "playlists",
    "One row an entry of an occasion's playlist.",
    (
        OCCASION,
        REGION,
        YEAR,
        POSITION,
        TRACK_ID,
        TITLE,
        ARTIST,
        Column("basis", "varchar", "'observed', 'forecast' or 'provisional'."),
    ),
    key=("occasion", "region", "year", "position"),
)
