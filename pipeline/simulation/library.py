"""What a service knows beside its log: playlists, some labels, and an audio model's vectors."""

import numpy as np
import polars as pl

from pipeline.simulation.catalogue import ARTIST_TRACKS, ATTRIBUTES, GENRES, ORDINARY, Catalogue

LABELLED_SHARE = 0.4
CROSSOVER_SHARE = 0.25  # Artists who also belong to the next genre.
DIMENSIONS = 24
SEGMENTS = (4, 13)
PLAYLIST_TRACKS = (15, 45)
SHUFFLE_SHARE = 0.15  # Playlists with no theme.
OCCASION_SHARE = 0.1

# A mood's name, and the energy, valence and vocalness that it asks for.
_MOODS = {
    "Calm": (0.15, np.nan, np.nan),
    "Workout": (0.9, np.nan, np.nan),
    "Happy": (0.65, 0.85, np.nan),
    "Melancholy": (0.3, 0.15, np.nan),
    "Focus": (0.25, np.nan, 0.1),
    "Singalong": (np.nan, 0.75, 0.95),
}


def true_genres(catalogue: Catalogue) -> np.ndarray:
    """Whether each track (row) is in each genre (column)."""
    genres = np.eye(len(GENRES), dtype=bool)[catalogue.genre]
    is_crossover = catalogue.original // ARTIST_TRACKS % round(1 / CROSSOVER_SHARE) == 0
    return genres | np.roll(genres, 1, axis=1) & is_crossover[:, None]


def draw_labels(catalogue: Catalogue, random: np.random.Generator) -> pl.DataFrame:
    """Each attribute for its own part of the catalogue, as a rater would give it: nearly right."""

    def labelled(attribute: str, tracks: np.ndarray, values: pl.Series) -> pl.DataFrame:
        ids = pl.Series(catalogue.track_id[tracks])
        return pl.select(track_id=ids, attribute=pl.lit(attribute), value=values.cast(pl.String))

    def sample() -> np.ndarray:
        return np.flatnonzero(random.random(len(catalogue.track_id)) < LABELLED_SHARE)

    tracks = sample()
    rows, genres = np.nonzero(true_genres(catalogue)[tracks])
    frames = [labelled("genre", tracks[rows], pl.Series(GENRES).gather(genres))]
    for attribute, truth in zip(ATTRIBUTES, catalogue.sound, strict=True):
        tracks = sample()
        values = random.normal(truth[tracks], 0.05).clip(0, 1).round(2)
        frames.append(labelled(attribute, tracks, pl.Series(values)))
    return pl.concat(frames)


def draw_embeddings(catalogue: Catalogue, random: np.random.Generator) -> pl.DataFrame:
    """A vector a segment: a noisy mixture of genre, sound and artist. Tracks open quietly."""
    lengths = random.integers(*SEGMENTS, len(catalogue.track_id))
    track = np.arange(len(lengths)).repeat(lengths)
    segment = np.arange(len(track)) - (lengths.cumsum() - lengths)[track]
    sound = catalogue.sound.T[track] + random.normal(0, 0.06, (len(track), len(ATTRIBUTES)))
    sound[segment == 0] *= (0.5, 1, 0.3)

    def directions(count: int) -> np.ndarray:
        return random.standard_normal((count, DIMENSIONS), np.float32)

    artist = catalogue.original // ARTIST_TRACKS
    of_track = (
        0.6 * true_genres(catalogue) @ directions(len(GENRES))
        + 0.4 * directions(artist.max() + 1)[artist]
        + 0.5 * directions(len(lengths))[catalogue.original]
    )
    vectors = of_track[track] + 2 * (sound - 0.5) @ directions(len(ATTRIBUTES))
    vectors += 0.5 * directions(len(track))
    return pl.DataFrame(
        {
            "track_id": catalogue.track_id[track],
            "segment": segment,
            "vector": pl.Series(vectors.astype(np.float32)).arr.to_list(),
        }
    )


def draw_playlists(catalogue: Catalogue, count: int, random: np.random.Generator) -> pl.DataFrame:
    """Playlists of a mood in a genre or two, of an occasion, or, named "Shuffle", of anything."""
    fame = 0.5 * np.log(catalogue.popularity)
    frames = []
    for number in range(1, count + 1):
        name, fit = _draw_theme(catalogue, random)
        appeal = fame + fit + random.gumbel(size=len(fame))
        size = int(random.integers(*PLAYLIST_TRACKS))
        tracks = random.permutation(np.sort(np.argpartition(-appeal, size)[:size]))
        entries = {"position": np.arange(1, size + 1), "track_id": catalogue.track_id[tracks]}
        frames.append(pl.DataFrame({"playlist": f"{name} {number}", **entries}))
    return pl.concat(frames)


def _draw_theme(catalogue: Catalogue, random: np.random.Generator) -> tuple[str, np.ndarray]:
    """A playlist's name, and the log odds by which each track suits it."""
    is_everyday = (catalogue.theme == ORDINARY) | catalogue.is_all_year
    kind = random.random()
    if kind < SHUFFLE_SHARE:
        return "Shuffle", 4.0 * is_everyday
    if kind < SHUFFLE_SHARE + OCCASION_SHARE:
        theme = random.integers(1, len(catalogue.themes))
        name = str(catalogue.themes[theme]).replace("-", " ").capitalize()
        return name, 12.0 * (catalogue.theme == theme)
    mood = list(_MOODS)[random.integers(len(_MOODS))]
    misfit = np.nansum((catalogue.sound - np.array(_MOODS[mood])[:, None]) ** 2, axis=0)
    suits = 4.0 * is_everyday - 30 * misfit
    genre = catalogue.genre[np.argmax(suits + random.gumbel(size=len(suits)))]
    distance = np.abs(catalogue.genre.astype(int) - genre)
    return f"{mood} {GENRES[genre]}", suits - 3.0 * np.minimum(distance, 2)
