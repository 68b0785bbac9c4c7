"""Invented titles, artists and albums. A title says little: only some name their holiday."""

import numpy as np
import polars as pl

from pipeline.simulation.catalogue import ALBUM_TRACKS, ARTIST_TRACKS, Catalogue

FOREIGN_SHARE = 0.2  # Artists who sing in an invented language.


def _words(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


# No fewer than an artist has tracks, so that no artist uses a title twice.
_ADJECTIVES = _words("""
    Golden Quiet Electric Distant Little Silver Restless Velvet Northern Hollow Bright Slow Last
    Secret Wild Paper Crimson Gentle Lonely Endless Faded Borrowed Amber Sweet Crooked Early
    Another Blue Tender Shining Forgotten Simple Perfect Old Strange Long Second""")
_NOUNS = _words("""
    River Highway Window Letters Engine Harbour Mirror Garden Signal Avenue Weather Horizon Radio
    Promise Satellite Staircase Compass Orchard Echo Station Thunder Photograph Island Daydream
    Bridges Rooftops Tide Motel Feathers Carousel Skyline Canyon Circles Postcard Meadow Wires""")
_THEME_NOUNS = {
    "christmas": "Christmas Christmas Christmas Christmas_Eve Sleigh_Ride Snowfall Carol Tinsel",
    "halloween": "Halloween Ghosts Pumpkin Graveyard Witches Cobwebs Skeleton Werewolf",
    "valentines-day": "Valentine Kisses Sweetheart Roses Love_Song Embrace",
    "saint-patricks-day": "Shamrock Jig Whiskey Fiddler Reel Clover",
    "easter": "Easter Alleluia Lilies Hymn Daffodils",
    "us-independence-day": "Fireworks Banner Liberty Parade Homeland",
    "summer": "Summer Beach Heatwave Lemonade Surf",
    "friday": "Weekend Dancefloor Payday Neon Disco",
    "morning": "Sunrise Coffee Daybreak Birdsong",
}
_UNLISTED_NOUNS = "Lanterns Lantern_Waltz Bonfire Procession Lamplight"
_FIRST_NAMES = _words("""
    Ada Bram Cleo Dario Edda Finn Greta Hugo Ines Jonah Kaia Leif Mira Nico Opal Pavel Quinn Rosa
    Silas Tove Uma Viggo Wren Xenia Yusuf Zora DJ The Sister Captain Young""")
_SYLLABLES = _words("""
    bel cor dra fen gal hol jas kel lum mar nor pel quil ros sal tor vel wyn zan bri cal dun fal
    gor lin mon nev ral sen tav var""")
_ENDINGS = _words("a o en is et ow ey um ari ova ine ek ard ell ith on ia")
_VERSIONS = [" - Remastered", " (Remastered)", " - 2011 Remaster"]


def draw_names(catalogue: Catalogue, random: np.random.Generator) -> pl.DataFrame:
    """`title`, `artist` and `album` for each track. No two songs share a title and an artist."""
    song = catalogue.original
    artist, album = song // ARTIST_TRACKS, song // ALBUM_TRACKS
    artists, albums = artist.max() + 1, album.max() + 1
    is_foreign = (random.random(artists) < FOREIGN_SHARE)[artist]

    def phrase(adjective: np.ndarray, noun: np.ndarray, theme: np.ndarray) -> pl.Series:
        return _phrases(catalogue.themes, adjective, noun, theme, is_foreign)

    def lots(count: int) -> np.ndarray:
        return random.integers(1 << 20, size=count)

    title_theme = catalogue.theme * ~catalogue.is_all_year
    title = phrase(lots(artists)[artist] + song, lots(len(song))[song], title_theme)
    album_theme = catalogue.theme * catalogue.is_on_themed_album
    album_title = phrase(lots(artists)[artist] + album, lots(albums)[album], album_theme)
    is_version = pl.Series(song != np.arange(len(song)))
    return pl.select(
        title=pl.when(is_version).then(title + _pick(_VERSIONS, song)).otherwise(title),
        artist=_artists(artists, random).gather(artist),
        album=pl.when(is_version).then(pl.lit("The Collection")).otherwise(album_title),
    )


def _phrases(
    themes: tuple[str | None, ...],
    adjective: np.ndarray,
    noun: np.ndarray,
    theme: np.ndarray,
    is_foreign: np.ndarray,
) -> pl.Series:
    foreign = [(stem + ending).title() for ending in ("é", "ija", "ør") for stem in _SYLLABLES]
    nouns = [_NOUNS, *(_words(_THEME_NOUNS.get(str(name), _UNLISTED_NOUNS)) for name in themes[1:])]
    nouns.append(foreign[len(_ADJECTIVES) :])
    sizes = np.array([len(words) for words in nouns])
    group = np.where(is_foreign, len(themes), theme)
    first = adjective % len(_ADJECTIVES) + is_foreign * len(_ADJECTIVES)
    second = (sizes.cumsum() - sizes)[group] + noun % sizes[group]
    every_noun = [word for words in nouns for word in words]
    return _pick(_ADJECTIVES + foreign, first) + " " + _pick(every_noun, second)


def _artists(count: int, random: np.random.Generator) -> pl.Series:
    parts = (_FIRST_NAMES, [stem.title() for stem in _SYLLABLES], _SYLLABLES, _ENDINGS)
    sizes = [len(words) for words in parts]
    digits = np.unravel_index(random.choice(np.prod(sizes), count, replace=False), sizes)
    first, stem, middle, ending = map(_pick, parts, digits)
    return first + " " + stem + middle + ending


def _pick(words: list[str], numbers: np.ndarray) -> pl.Series:
    return pl.Series(words).gather(numbers % len(words))
