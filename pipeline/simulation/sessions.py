"""Deals a day's plays out to listeners, in sessions that follow their tastes."""

from dataclasses import dataclass

import numpy as np

from pipeline.simulation.catalogue import GENRES, MOODS, ORDINARY, Catalogue

SESSION_LISTENS = 8  # On average.
TRACK_SECONDS = 215
STRAY_SHARE = 0.2  # Plays that land in a session of any kind of music.
OFF_TASTE_SHARE = 0.3  # Sessions outside the listener's favourite genre.
BINGE_SHARE = 0.02  # Plays by an account that has one track on repeat.
BINGE_LISTENS = 50  # On average.
MAX_BINGE = 300
DUPLICATE_SHARE = 0.01
DUPLICATE_SECONDS = 20

# Sessions that start in each hour of the local day.
_HOURS = np.array([3, 2, 1, 1, 1, 2, 4, 7, 9, 8, 8, 8, 9, 9, 9, 10, 11, 12, 12, 11, 10, 9, 7, 5])
_MORNING_HOURS = (6, 9.5)

# A play is packed into 64 bits as scene, lot and track, so that one sort shuffles every scene.
_SCENE_SHIFT, _LOT_SHIFT = 48, 28
_TRACK_MASK = (1 << _LOT_SHIFT) - 1
_SCENES_A_THEME = len(GENRES) * MOODS


@dataclass(frozen=True)
class Sessions:
    """A day's sessions in order of their start, and their plays one after another."""

    listener: np.ndarray  # A session's, counted from 0 in the region.
    length: np.ndarray  # A session's number of plays.
    track: np.ndarray  # A play's index into the catalogue.
    second: np.ndarray  # A play's start after local midnight. Late ones pass the day's length.


class Scenes:
    """A scene is a theme, a genre and a mood. A session mostly keeps to one."""

    def __init__(self, catalogue: Catalogue) -> None:
        energy, valence, _ = catalogue.sound
        theme = np.where(catalogue.is_all_year, ORDINARY, catalogue.theme).astype(np.int64)
        scene = theme * _SCENES_A_THEME + catalogue.genre * MOODS + (energy > 0.5) * 2
        self._keys = (scene + (valence > 0.5)) << _SCENE_SHIFT | np.arange(len(scene))
        self._morning = catalogue.themes.index("morning")

    def deal(self, plays: np.ndarray, listeners: int, random: np.random.Generator) -> Sessions:
        """Cuts each track's plays into sessions, and adds binges and rows logged twice."""
        keys = self._shuffled_by_scene(plays, random)
        total = len(keys)
        cuts = np.r_[0, random.geometric(1 / SESSION_LISTENS, total // 4).cumsum()]
        cuts = cuts[cuts < total]
        binged = random.choice(total, random.binomial(total, BINGE_SHARE / BINGE_LISTENS))
        binge_lengths = random.geometric(1 / BINGE_LISTENS, len(binged)).clip(max=MAX_BINGE)

        first = np.r_[cuts, binged]
        length = np.r_[np.diff(cuts, append=total), binge_lengths]
        step = np.arange(len(first)) < len(cuts)  # A binge does not move on to the next track.
        scene = keys[first] >> _SCENE_SHIFT
        start, listener = self._starts(scene, random), _fans(scene, listeners, random)

        # A duplicate is a session's first play, logged again a moment later.
        again = random.choice(len(first), random.binomial(total, DUPLICATE_SHARE))
        start = np.r_[start, start[again] + random.integers(DUPLICATE_SECONDS, size=len(again))]
        order = np.argsort((start // 60).astype(np.int16), kind="stable")
        source = np.r_[: len(first), again][order]
        length = np.r_[length, np.ones_like(again)][order]

        place = np.arange(length.sum(), dtype=np.int32)
        place -= _spread(length.cumsum() - length, length)
        second = _spread(start[order], length)
        second += place * TRACK_SECONDS
        place *= step[source].repeat(length)
        place += _spread(first[source], length)
        dealt = keys[place]
        second += (dealt >> _LOT_SHIFT).astype(np.uint8) % 64  # Tracks differ in length.
        dealt &= _TRACK_MASK
        return Sessions(listener[source], length, dealt, second)

    def _shuffled_by_scene(self, plays: np.ndarray, random: np.random.Generator) -> np.ndarray:
        keys = self._keys.repeat(plays)
        strays = np.flatnonzero(
            random.integers(256, size=len(keys), dtype=np.uint8) < 256 * STRAY_SHARE
        )
        stray_keys = keys[strays]
        scenes = random.permutation(stray_keys >> _SCENE_SHIFT)
        keys[strays] = scenes << _SCENE_SHIFT | stray_keys & _TRACK_MASK
        lots = random.integers(1 << (_SCENE_SHIFT - _LOT_SHIFT), size=len(keys))
        lots <<= _LOT_SHIFT
        keys |= lots
        keys.sort()
        return keys

    def _starts(self, scenes: np.ndarray, random: np.random.Generator) -> np.ndarray:
        hours = np.arange(24).repeat(_HOURS)
        starts = random.choice(hours, len(scenes)) + random.random(len(scenes))
        is_morning = scenes // _SCENES_A_THEME == self._morning
        starts[is_morning] = random.uniform(*_MORNING_HOURS, is_morning.sum())
        return (starts * 3600).astype(np.int32)


def _fans(scenes: np.ndarray, listeners: int, random: np.random.Generator) -> np.ndarray:
    """A listener for each session: mostly a fan of its genre, and some far oftener than others."""
    genre = scenes // MOODS
    is_off_taste = random.random(len(scenes)) < OFF_TASTE_SHARE
    genre += is_off_taste * random.normal(0, 3, len(scenes)).round().astype(int)
    fan = (random.random(len(scenes)) ** 1.6 * (listeners // len(GENRES))).astype(np.int32)
    return fan * len(GENRES) + (genre % len(GENRES)).astype(np.int32)


def _spread(values: np.ndarray, length: np.ndarray) -> np.ndarray:
    """Each session's value for each of its plays."""
    return values.astype(np.int32).repeat(length)
