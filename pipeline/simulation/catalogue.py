"""The simulated tracks, as arrays with one element a track."""

from dataclasses import dataclass

import numpy as np

from pipeline.simulation.holidays import Holiday
from pipeline.simulation.service import Service

GENRES = (
    *("ambient", "classical", "jazz", "blues", "soul", "reggae", "latin", "hip hop"),
    *("electronic", "pop", "indie", "rock", "punk", "metal", "country", "folk"),
)
ATTRIBUTES = ("energy", "valence", "vocalness")
RHYTHMS = {"summer": 0.01, "friday": 0.006, "morning": 0.008}  # Shares of the catalogue.
ORDINARY = 0  # The theme of a track that belongs to no holiday or rhythm.
MOODS = 4  # Calm or lively, by sad or happy.

ALBUM_TRACKS = 10
ARTIST_TRACKS = 30
VERSION_SHARE = 0.02
MIN_THEME_TRACKS = 40  # So that a small catalogue still fills a playlist.
THEMED_ALBUM_SHARE = 0.6  # The rest of a theme's tracks stand alone on ordinary albums.
ALL_YEAR_SHARE = 0.3  # Of those that stand alone.
TOP_SHARE = 0.004  # About the most that one track takes of all listening.

# How a theme's sound differs from its genre's, in logits of each attribute.
_THEME_SOUNDS = {
    "christmas": (-0.6, 0.5, 0.0),
    "halloween": (0.6, -0.9, -0.3),
    "valentines-day": (-0.8, 0.4, 1.0),
    "summer": (0.6, 1.2, 0.5),
    "friday": (1.5, 0.6, 0.0),
    "morning": (-1.5, 0.5, -0.5),
}


@dataclass(frozen=True)
class Catalogue:
    """Tracks in album order. Re-released versions come last, and share their original's traits."""

    themes: tuple[str | None, ...]
    track_id: np.ndarray
    original: np.ndarray  # The track's own index, unless it is a version of another.
    popularity: np.ndarray
    theme: np.ndarray  # An index into `themes`.
    is_all_year: np.ndarray  # Played all year, and more on its holiday.
    is_on_themed_album: np.ndarray
    genre: np.ndarray
    sound: np.ndarray  # A row for each of `ATTRIBUTES`, from 0 to 1.

    def of_theme(self, name: str) -> np.ndarray:
        return np.flatnonzero(self.theme == self.themes.index(name))


def draw_catalogue(service: Service, holidays: list[Holiday]) -> Catalogue:
    random = service.random("catalogue")
    songs = int(service.tracks * (1 - VERSION_SHARE)) // ALBUM_TRACKS * ALBUM_TRACKS
    shares = {holiday.slug: holiday.share for holiday in holidays} | RHYTHMS
    theme, is_on_themed_album = _draw_themes(random, songs, list(shares.values()))
    is_holiday_single = (theme != ORDINARY) & (theme <= len(holidays)) & ~is_on_themed_album
    is_all_year = is_holiday_single & (random.random(songs) < ALL_YEAR_SHARE)

    def normal(run: int) -> np.ndarray:
        """Standard normal, and equal within each run of tracks."""
        return random.standard_normal(songs // run + 1, np.float32).repeat(run)[:songs]

    genre = random.integers(len(GENRES), size=songs // ARTIST_TRACKS + 1, dtype=np.uint8)
    genre = genre.repeat(ARTIST_TRACKS)[:songs]
    themes = (None, *shares)
    theme_sounds = np.array([_THEME_SOUNDS.get(name or "", (0, 0, 0)) for name in themes])
    logits = np.stack(
        [
            of_genre[genre] + of_theme[theme] + 0.5 * normal(ALBUM_TRACKS) + 0.7 * normal(1)
            for of_genre, of_theme in zip(
                _genre_sounds(), theme_sounds.T.astype(np.float32), strict=True
            )
        ]
    )
    fame = 0.48 * normal(ARTIST_TRACKS) + 0.36 * normal(ALBUM_TRACKS) + 0.8 * normal(1)
    fame[is_all_year] = np.abs(fame[is_all_year]) + 0.5

    original = np.r_[:songs, random.choice(songs, service.tracks - songs, replace=False)]
    popularity = np.exp(service.tail * fame)[original]
    popularity[songs:] *= 0.4
    ceiling = popularity.sum() * max(TOP_SHARE, 20 / service.tracks)
    return Catalogue(
        themes=themes,
        track_id=random.permutation(service.tracks) + 1,
        original=original,
        popularity=popularity / (1 + popularity / ceiling),
        theme=theme[original],
        is_all_year=is_all_year[original],
        is_on_themed_album=is_on_themed_album[original],
        genre=genre[original],
        sound=(1 / (1 + np.exp(-logits)))[:, original],
    )


def _draw_themes(
    random: np.random.Generator, songs: int, shares: list[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Each song's theme, and whether its whole album has that theme."""
    sizes = np.maximum(np.array(shares) * songs, MIN_THEME_TRACKS)
    numbers = np.arange(1, len(shares) + 1, dtype=np.uint8)

    albums = numbers.repeat((sizes * THEMED_ALBUM_SHARE / ALBUM_TRACKS).round().astype(int))
    of_album = np.full(songs // ALBUM_TRACKS, ORDINARY, np.uint8)
    of_album[random.choice(len(of_album), len(albums), replace=False)] = albums
    theme = of_album.repeat(ALBUM_TRACKS)
    is_on_themed_album = theme != ORDINARY

    singles = numbers.repeat((sizes * (1 - THEMED_ALBUM_SHARE)).astype(int))
    theme[random.choice(np.flatnonzero(~is_on_themed_album), len(singles), replace=False)] = singles
    return theme, is_on_themed_album


def _genre_sounds() -> np.ndarray:
    """Each attribute's mean logit in each genre."""
    energy = [-2, -1.5, -0.8, -0.4, -0.1, 0, 0.7, 0.6, 1.1, 0.5, 0.1, 0.9, 1.7, 2, 0, -1]
    valence = [-0.8, -0.5, 0.1, -0.5, 0.6, 1.2, 1.2, 0, 0.1, 0.7, -0.3, 0, 0.1, -1.2, 0.5, -0.2]
    vocalness = [-2.2, -1.8, -0.8, 1, 1.8, 1.4, 1.4, 2.4, -1, 2.2, 1.3, 1.3, 1.6, 0.7, 2, 1.3]
    return np.array([energy, valence, vocalness], np.float32)
