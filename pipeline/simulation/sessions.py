"""Deals a day's plays out to listeners, in sessions that follow their tastes."""

from dataclasses import dataclass

import numpy as np

from pipeline.simulation.catalogue import GENRES, MOODS, ORDINARY, Catalogue

SESSION_LISTENS = 8  # On average.
TRACK_SECONDS = 215
STRAY_SHARE = 0.2  # Plays that land in a session of any kind of music.
OFF_TASTE_SHARE = 0.3  # Sessions outside the listener's favourite genre.
BINGE_SHARE = 0.02  # Plays by an account that has one track on repeat.
BINGE_LISTENS = 50
DUPLICATE_SHARE = 0.01
DUPLICATE_SECONDS = 20

# Sessions that start in each hour of the local day.
_HOURS = np.array([3, 2, 1, 1, 1, 2, 4, 7, 9, 8, 8, 8, 9, 9, 9, 10, 11, 12, 12, 11, 10, 9, 7, 5])
_MORNING_HOURS = (6, 9.5)

# A play is packed into 64 bits as scene, lot and track, so that one sort shuffles every scene.
_SCENE_SHIFT, _LOT_SHIFT = 48, 28
_SCENES_A_THEME = len(GENRES) * MOODS


@dataclass(frozen=True)
class Plays:
    """One element a play."""

    track: np.ndarray  # An index into the catalogue.
    listener: np.ndarray  # Counted from 0 in the region. Its remainder by 16 is their taste.
    second: np.ndarray  # Since local midnight. A late session runs past the day's length.


class Sessions:
    """A session keeps to one scene: a theme, a genre and a mood."""

    def __init__(self, catalogue: Catalogue) -> None:
        energy, valence, _ = catalogue.sound
        theme = np.where(catalogue.is_all_year, ORDINARY, catalogue.theme).astype(np.int64)
        scene = theme * _SCENES_A_THEME + catalogue.genre * MOODS + (energy > 0.5) * 2
        self._keys = (scene + (valence > 0.5)) << _SCENE_SHIFT | np.arange(len(scene))
        self._morning = catalogue.themes.index("morning")

    def deal(self, plays: np.ndarray, listeners: int, random: np.random.Generator) -> Plays:
        """Sessions in order of their start, then the binges, then rows that were logged twice."""
        keys = self._shuffled_by_scene(plays, random)
        total = len(keys)
        firsts = np.r_[0, random.geometric(1 / SESSION_LISTENS, total // 4).cumsum()]
        firsts = firsts[firsts < total]
        lengths = np.diff(firsts, append=total)
        scenes = keys[firsts] >> _SCENE_SHIFT

        binges = random.poisson(total * BINGE_SHARE / BINGE_LISTENS)
        binge_lengths = random.geometric(1 / BINGE_LISTENS, binges).clip(max=300)
        binged = keys[random.integers(max(total, 1), size=binges)]

        starts = self._starts(scenes, random)
        order = np.argsort(starts // 60, kind="stable")
        lengths = np.r_[lengths[order], binge_lengths]
        starts = np.r_[starts[order], self._starts(binged >> _SCENE_SHIFT, random)]
        listener = _fans(np.r_[scenes[order], binged >> _SCENE_SHIFT], listeners, random)

        rows = np.arange(lengths.sum(), dtype=np.int32)
        offsets = (lengths.cumsum() - lengths).astype(np.int32)
        dealt = (firsts[order] - offsets[: len(order)]).repeat(lengths[: len(order)]) + rows[:total]
        track = np.r_[keys[dealt], binged.repeat(binge_lengths)] & ((1 << _LOT_SHIFT) - 1)
        second = rows - offsets.repeat(lengths)
        second *= TRACK_SECONDS
        second += starts.repeat(lengths)
        second += random.integers(64, size=len(rows), dtype=np.uint8)
        return _with_duplicates(Plays(track, listener.repeat(lengths), second), random)

    def _shuffled_by_scene(self, plays: np.ndarray, random: np.random.Generator) -> np.ndarray:
        keys = self._keys.repeat(plays)
        strays = np.flatnonzero(random.random(len(keys), np.float32) < STRAY_SHARE)
        stray_keys = keys[strays]
        scenes = random.permutation(stray_keys >> _SCENE_SHIFT)
        keys[strays] = scenes << _SCENE_SHIFT | stray_keys & ((1 << _LOT_SHIFT) - 1)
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


def _with_duplicates(plays: Plays, random: np.random.Generator) -> Plays:
    total = len(plays.track)
    again = random.integers(max(total, 1), size=random.binomial(total, DUPLICATE_SHARE))
    delay = random.integers(DUPLICATE_SECONDS, size=len(again), dtype=np.int32)
    return Plays(
        np.r_[plays.track, plays.track[again]],
        np.r_[plays.listener, plays.listener[again]],
        np.r_[plays.second, plays.second[again] + delay],
    )
