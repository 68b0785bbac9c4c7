"""Learns an occasion's shape, and how many songs follow it, by expectation maximisation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import msgspec
import numpy as np
from scipy.special import expit

from pipeline.detection.curves import Cells
from pipeline.detection.evidence import Evidence

# A song follows the shape with a lift of its own, and with a broader or sharper peak.
LIFTS, POWERS = np.array(list(product((1.5, 4, 12, 40, 150, 1000), (0.6, 1, 1.7)))).T
# The lifts at which templates are tried.
TRIAL_LIFTS = np.array([2, 10, 100])
# Log likelihood gained over "no song belongs here": enough to learn a shape, and to publish.
PROMISING_GAIN, MIN_GAIN = 3, 6
MIN_SONGS = 3
# A day that is full of songs heard only once has a different presenter, not a repertoire.
MIN_LISTENS = 2
# What the template is worth in listens on each day, and the even spread of lifts in songs.
PRIOR_LISTENS, PRIOR_SONGS = 10, 6
# The least weight that the day or its eve has in a shape that is the occasion's.
OWN_WEIGHT = 0.4
MAX_NEIGHBOURS = 2
ROUNDS = 6


class Season(msgspec.Struct, frozen=True):
    """Songs that rise and fall together."""

    shape: list[float]  # By cell, with the peak at 1.
    weights: list[float]  # How common each pair of `LIFTS` and `POWERS` is.
    log_odds: float  # That a song played in the window is one of them.

    @property
    def curves(self) -> np.ndarray:
        return 1 + LIFTS * np.array(self.shape)[:, None] ** POWERS

    def evidence(self, evidence: Evidence) -> np.ndarray:
        """Each song's log Bayes factor for this season against the rivals."""
        return _mixed(evidence.log_ratios(self.curves), np.array(self.weights))[0]


class Fit(msgspec.Struct, frozen=True):
    """What is learned of an occasion from its windows up to one year."""

    season: Season
    has_music: bool
    is_recurring: bool  # Whether the same songs were found in two years or more.
    gain: float
    neighbours: list[Season]  # Seasons in the window that peak on other days.
    festive: list[float] | None  # The part of each cell's listening that goes to any season.

    def background(self, evidence: Evidence) -> np.ndarray:
        """How much better each song is explained once it may belong to a neighbour."""
        background = np.zeros(len(evidence.songs))
        for season in self.neighbours:
            background += _gains(season.evidence(evidence) - background, season.log_odds)
        return background


@dataclass(frozen=True)
class Clues:
    """What is known beside the counts. The arrays follow `Evidence.songs`."""

    hints: np.ndarray  # Log odds from labels and keywords.
    artists: np.ndarray  # Equal for one artist, and 0 where unknown.
    other_days: Sequence[int]  # The offsets of the calendar's other occasions.


def fit(evidence: Evidence, cells: Cells, clues: Clues) -> Fit:
    """Finds the strongest season. While that peaks on another day, sets it aside and goes on."""
    templates = cells.templates()
    trial = np.hstack([1 + TRIAL_LIFTS * template[:, None] for template in templates])
    used = np.flatnonzero(evidence.listens >= MIN_LISTENS)
    ratios = evidence.log_ratios(trial)[used].reshape(len(used), len(templates), len(TRIAL_LIFTS))
    tried = np.log(np.exp(ratios.clip(max=500)).mean(axis=2))
    hints, artists = clues.hints[used], clues.artists[used]
    even = np.full(len(LIFTS), 1 / len(LIFTS)).tolist()
    background = np.zeros(len(used))
    neighbours: list[Season] = []
    claimed = np.zeros(len(evidence.songs))

    while True:
        trials = [_prevalence(column - background, hints, artists) for column in tried.T]
        best = int(np.argmax([gain for _, gain in trials]))
        log_odds, gain = trials[best]
        if gain < PROMISING_GAIN or len(neighbours) > MAX_NEIGHBOURS:
            season, has_music = Season(templates[0].tolist(), even, trials[0][0]), False
            break
        season = Season(templates[best].tolist(), even, log_odds)
        season = _learn(evidence, season, used, hints - background, hints)
        factors = season.evidence(evidence)[used] - background
        log_odds, gain = _prevalence(factors, hints, artists)
        season = msgspec.structs.replace(season, log_odds=log_odds)
        members = expit(factors + hints + log_odds)
        has_music = bool(gain >= MIN_GAIN and (members > 0.5).sum() >= MIN_SONGS)
        if has_music:
            claimed[used] += (1 - claimed[used]) * members
        if is_own(np.array(season.shape), cells, clues.other_days):
            break
        neighbours.append(season)
        background += _gains(factors, log_odds)
    festive = _festive(evidence, claimed, len(season.shape)) if claimed.any() else None
    is_recurring = has_music and _recurs(evidence, season, used[members > 0.5])
    return Fit(season, has_music, is_recurring, gain, neighbours, festive)


def is_own(shape: np.ndarray, cells: Cells, other_days: Sequence[int]) -> bool:
    """Whether the shape peaks on the occasion. A day between two occasions is the later's eve."""
    if shape[cells.before - 1 : cells.before + 1].max() < OWN_WEIGHT:
        return False
    peak = peak_of(shape, cells)
    return abs(peak) <= 2 and min([0, *other_days], key=lambda day: (abs(day - peak), -day)) == 0


def peak_of(shape: np.ndarray, cells: Cells) -> int:
    """The offset of the highest day, the Saturday before aside."""
    return int(cells.offsets[shape[: cells.saturday].argmax()])


def _learn(
    evidence: Evidence, start: Season, used: np.ndarray, shifts: np.ndarray, hints: np.ndarray
) -> Season:
    season = start
    for _ in range(ROUNDS):
        factors, within = _mixed(evidence.log_ratios(season.curves)[used], np.array(season.weights))
        log_odds = _log_odds(factors + shifts - hints, hints)
        members = np.zeros((len(evidence.songs), len(LIFTS)))
        members[used] = within * expit(factors + shifts + log_odds)[:, None]
        weights = members.sum(axis=0) + PRIOR_SONGS / len(LIFTS)
        shape = _reshaped(evidence, season, members, np.array(start.shape))
        season = Season(shape.tolist(), (weights / weights.sum()).tolist(), log_odds)
    return season


def _reshaped(
    evidence: Evidence, season: Season, members: np.ndarray, template: np.ndarray
) -> np.ndarray:
    """One Newton step towards the shape at which the members' expected listens are those seen."""
    surplus, slope, usual = np.zeros((3, len(template)))
    for year, rows in zip(evidence.years, evidence.rows, strict=True):
        weights = members[rows] / year.dispersion[:, None]
        curves = season.curves[year.cells]
        levels = (year.listens @ weights) / (year.exposure @ curves)
        expected = year.exposure * (curves @ levels)
        surplus[year.cells] += weights.sum(axis=1) @ year.counts - expected
        slope[year.cells] += year.exposure * (LIFTS @ levels)
        usual[year.cells] += year.exposure * levels.sum()
    seen = slope * np.array(season.shape) + surplus
    shape = np.maximum(seen + PRIOR_LISTENS * template, 0) / (slope + PRIOR_LISTENS)
    return shape / shape.max() if shape.any() else template


def _mixed(ratios: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of each row's weighted mean likelihood, and each curve's part in it."""
    best = ratios.max(axis=1, keepdims=True)
    parts = np.exp(ratios - best) * weights
    totals = parts.sum(axis=1, keepdims=True)
    return (best + np.log(totals))[:, 0], parts / totals


def _log_odds(factors: np.ndarray, hints: np.ndarray) -> float:
    """The prior at which as many songs are expected to belong as then do, and half a song more."""
    odds, prior_odds = np.exp((factors + hints).clip(max=500)), np.exp(hints)
    base = 0.02
    for _ in range(12):
        found, expected = (base * each / (1 + base * each) for each in (odds, prior_odds))
        base = min(base * (found.sum() + 0.5) / (expected.sum() + 0.5), 1)
    return float(np.log(base))


def _prevalence(factors: np.ndarray, hints: np.ndarray, artists: np.ndarray) -> tuple[float, float]:
    """The prior log odds, and the gain. An artist's songs are not independent witnesses."""
    log_odds = _log_odds(factors, hints)
    gains = _gains(factors, log_odds + hints)
    witnesses = np.flatnonzero((gains > 1) & (artists != 0))
    _, artist, songs = np.unique(artists[witnesses], return_inverse=True, return_counts=True)
    gains[witnesses] /= np.sqrt(songs[artist])
    return log_odds, float(gains.sum())


def _gains(factors: np.ndarray, log_odds: np.ndarray | float) -> np.ndarray:
    return np.logaddexp(0, factors + log_odds) - np.logaddexp(0, log_odds)


def _recurs(evidence: Evidence, season: Season, members: np.ndarray) -> bool:
    weights = np.array(season.weights)
    ratios = [year.log_ratios(season.curves[year.cells]) for year in evidence.years]
    years = evidence.summed([_mixed(each, weights)[0] > 0 for each in ratios])
    return bool((years[members] > 1).sum() >= MIN_SONGS)


def _festive(evidence: Evidence, members: np.ndarray, cells: int) -> list[float]:
    festive, volume = np.zeros((2, cells))
    for year, rows in zip(evidence.years, evidence.rows, strict=True):
        festive[year.cells] += members[rows] @ year.heard
        volume[year.cells] += year.volume
    return np.minimum(festive / np.maximum(volume, 1), 0.9).tolist()
