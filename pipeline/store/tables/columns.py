"""The columns that several subjects share: one name for one quantity."""

from pipeline.store.schema import Column

DAY = Column("day", "date", "The local day.")
REGION = Column("region", "varchar", "An ISO 3166 country code in capitals, or 'global'.")
TRACK = Column("track", "integer", "The internal number of a track.")
SONG = Column("song", "integer", "The internal number of a song: that of one of its tracks.")
TRACK_ID = Column(
    "track_id", "varchar", "The user's id, else a digest of the normalised title and artist."
)
SONG_ID = Column("song_id", "varchar", "Shared by the versions of one song, and by merged tracks.")
TITLE = Column("title", "varchar", "The track's title.", is_nullable=True)
ARTIST = Column("artist", "varchar", "The track's artist credit.", is_nullable=True)
ALBUM = Column("album", "varchar", "The track's album.", is_nullable=True)
PLAYS = Column(
    "plays", "bigint", "Listens (Summers and Popp, eq. 1). Null where unknown.", is_nullable=True
)
LISTENERS = Column(
    "listeners",
    "bigint",
    "Distinct listeners (Summers and Popp, eq. 4). Null where unknown.",
    is_nullable=True,
)
SOURCE_ID = Column("source_id", "varchar", "A digest of the input file's content.")
OCCASION = Column("occasion", "varchar", "The occasion's slug, such as 'halloween'.")
YEAR = Column("year", "integer", "The calendar year of the occasion's day.")
POSITION = Column("position", "integer", "The place in the list, from 1.")
PLAYLIST = Column("playlist", "varchar", "The playlist's name.")
ATTRIBUTE = Column("attribute", "varchar", "What is described, such as 'genre' or 'energy'.")
