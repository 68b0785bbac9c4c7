"""How much better a curve explains each song's counts than the rivals do.

Given a song's total, its counts are multinomial over the days, in proportion to each day's
listening times the curve. So its own level drops out. Dividing the log likelihood by the song's
dispersion lets one listen count in full, and keeps a million from proving every wobble.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from pipeline.detection import curves
from pipeline.detection.curves import Cells
from pipeline.occasions.windows import Window, cutoffs

# However popular a song is, a window of it weighs no more than this many independent listens.
MAX_LISTENS = 1000
# A song that follows no curve well weighs less: its misfit is worth this many degrees of freedom.
MISFIT_FREEDOM = 15
# The deviance a day that chance alone seldom exceeds.
CHANCE_MISFIT = 1.4
# Fewer listens cannot tell one rival from another, so the only rival is a steady share.
RIVAL_LISTENS = 3
# The default weights of the rivals count for this many songs.
PRIOR_SONGS = 30
# Log odds. Any song can have an odd year, so evidence against it grows slowly from here on.
ODD_YEAR = 3
# Log odds against a song that had this many listens in one year's window, and none in a later one.
GONE, GONE_LISTENS = 5, 20
# Songs come and go, so a year of listens outside the window weighs no more than this many.
REST_LISTENS = 8
# How far an ordinary song's odds of being played inside the window stray, and how often.
STRAY_ODDS, STRAY_WEIGHTS = np.array([0.3, 1, 4, 40]), np.array([0.15, 0.7, 0.12, 0.03])
# A song missing from a chart is put at this part of the cut, and nearer if it is seldom missing.
BELOW_CUT = 0.5
# A release is to be expected where this many songs by one artist start with this many listens.
ALBUM_SONGS, DEBUT_LISTENS = 3, 5
# Songs held against every rival at a time.
CHUNK = 2048
ROUNDS = 10


class Year:
    """One window's counts, held against the rivals."""

    def __init__(
        self, window: Window, cells: Cells, artists: np.ndarray, festive: np.ndarray | None
    ) -> None:
        """`festive` is the occasion's part of the listening in each cell, once that is known."""
        self.window = window
        self.cells = cells.of(window.offsets, window.day.weekday())
        self.volume = window.days["signal"].to_numpy()
        self.exposure = self.volume if festive is None else self.volume * (1 - festive[self.cells])
        self.heard = window.matrix("signal")
        self.cutoff = cutoff = cutoffs(window.days)
        self.is_chart = bool(cutoff.any())
        self.counts = _below_cut(self.heard, cutoff, self.exposure) if self.is_chart else self.heard
        self.listens = self.counts.sum(axis=1)
        self.dispersion = 1 + self.listens / MAX_LISTENS
        self.rival = np.zeros(len(self.listens))
        self.rival_kind = np.zeros(len(self.listens), np.int8)
        self._rivalled = np.flatnonzero(self.listens >= RIVAL_LISTENS)
        if self._rivalled.size:
            self._weigh_rivals(1 + 30 * cells.templates().T[self.cells], artists)

    def log_ratios(self, shapes: np.ndarray) -> np.ndarray:
        """For each song, and each curve in a column of `shapes`: the log odds against rivals."""
        ratios = self.counts @ self._log_shares(shapes)
        ratios /= self.dispersion[:, None]
        rivalled = ratios[self._rivalled] - self.rival[self._rivalled, None]
        excess = np.maximum(-ODD_YEAR - rivalled, 0)
        ratios[self._rivalled] = rivalled + excess - np.log1p(excess)
        return ratios

    def festive(self, members: np.ndarray) -> np.ndarray:
        """The part of each day's listening that ordinary songs lose, given who is not ordinary."""
        if not self.is_chart:
            return members @ self.heard / self.volume
        # Those that were pushed off the chart are still played, so go by those that stayed on it.
        present, exposure = (self.heard > 0).astype(float), self.volume
        for _ in range(5):
            levels = (1 - members) * self.heard.sum(axis=1) / (present @ exposure)
            exposure = ((1 - members) @ self.heard + 1) / (levels @ present + 1 / self.volume)
        return 1 - exposure / self.volume / (exposure / self.volume).max()

    def _log_shares(self, shapes: np.ndarray) -> np.ndarray:
        """The log of each day's probability under each curve, over that under a steady share."""
        return np.log(shapes * self.exposure.sum() / (self.exposure @ shapes))

    def _weigh_rivals(self, seasonal: np.ndarray, artists: np.ndarray) -> None:
        rivals = curves.rivals(tuple(self.window.offsets), self.window.day.weekday())
        log_shares = self._log_shares(np.hstack([rivals.curves, seasonal]))
        kinds = np.eye(len(curves.KINDS))[rivals.kind]
        release = list(curves.KINDS).index("release")
        is_album = self._is_new_album(artists)

        def likelihoods(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """The likelihoods over each song's best, and the log of that best."""
            counts, listens = self.counts[rows].toarray(), self.listens[rows]
            logs = counts @ log_shares
            steady = listens[:, None] * (self.exposure / self.exposure.sum())
            deviance = 2 * (xlogy(counts, counts / steady).sum(axis=1) - logs.max(axis=1))
            misfit = np.maximum(deviance - CHANCE_MISFIT * len(self.exposure), 0) / MISFIT_FREEDOM
            self.dispersion[rows] = 1 + listens / MAX_LISTENS + misfit
            logs = logs[:, : len(rivals.kind)] / self.dispersion[rows, None]
            best = logs.max(axis=1)
            logs -= best[:, None]
            return np.exp(logs, out=logs), best

        # The most played songs show the rivals best, and a cut by count keeps ties together.
        least = np.sort(self.listens[self._rivalled])[-CHUNK:][0]
        weights = _rival_weights(likelihoods(np.flatnonzero(self.listens >= least))[0], rivals)
        for rows in np.array_split(self._rivalled, -(-len(self._rivalled) // CHUNK)):
            relative, best = likelihoods(rows)
            by_kind = relative @ (kinds * weights[:, None])
            launched = np.flatnonzero(is_album[rows])
            by_kind[launched, release] += relative[launched][:, rivals.kind == release].max(axis=1)
            self.rival[rows] = best + np.log(by_kind.sum(axis=1))
            self.rival_kind[rows] = by_kind.argmax(axis=1)

    def _is_new_album(self, artists: np.ndarray) -> np.ndarray:
        """Whether a song burst out of silence on the same day as others by its artist."""
        firsts = self.heard.indptr[:-1]
        debuts = self.heard.indices[firsts]
        is_new = (debuts > 0) & (self.heard.data[firsts] >= DEBUT_LISTENS) & (artists != 0)
        albums = artists[is_new].astype(np.int64) * len(self.volume) + debuts[is_new]
        _, album, sizes = np.unique(albums, return_inverse=True, return_counts=True)
        is_new[is_new] = sizes[album] >= ALBUM_SONGS
        return is_new


def _rival_weights(likelihoods: np.ndarray, rivals: curves.Rivals) -> np.ndarray:
    """How common each rival is in this window, such as a release on a Friday.

    A curve's weight is that of its family times that of its weekday. Curves that peak on the
    occasion have no say, so they are taken to be as common as in the other weeks.
    """
    weights = prior = rivals.prior
    is_seen = ~rivals.is_own_day

    def scaled(expected: np.ndarray, songs: np.ndarray, groups: np.ndarray) -> np.ndarray:
        seen, due = (np.bincount(groups, each * is_seen) + 1e-9 for each in (songs, expected))
        return expected * (seen / due)[groups]

    for _ in range(ROUNDS):
        # Plain EM creeps where most songs say little, so each step down is taken twice.
        step = likelihoods.T @ (1 / (likelihoods @ weights)) / len(likelihoods)
        songs = len(likelihoods) * weights * step * np.minimum(step, 1) + PRIOR_SONGS * prior
        weights = scaled(scaled(prior * songs.sum(), songs, rivals.family), songs, rivals.slot)
        weights /= weights.sum()
    return weights


def _below_cut(
    heard: sparse.csr_array, cutoff: np.ndarray, exposure: np.ndarray
) -> sparse.csr_array:
    """Counts with each absence from a chart filled in. A flood of carols raises the cut only."""
    counts = heard.toarray()
    usual_cut = np.minimum(cutoff, exposure * np.median((cutoff / exposure)[cutoff > 0]))
    level = BELOW_CUT + (1 - BELOW_CUT) * (counts > 0).mean(axis=1, keepdims=True)
    return sparse.csr_array(np.where(counts > 0, counts, level * usual_cut))


@dataclass(frozen=True)
class Evidence:
    """An occasion's windows, oldest first, and all other listening up to the close of the last."""

    years: Sequence[Year]
    totals: np.ndarray  # The signal over all days, indexed by song.
    volume: float  # The sum of all days' signal.
    days: int  # The number of those days.

    @cached_property
    def songs(self) -> np.ndarray:
        """Every song of any window, in ascending order. Other arrays follow it."""
        songs = np.sort(np.concatenate([year.window.songs for year in self.years]))
        return songs[np.diff(songs, prepend=-1) > 0]

    @cached_property
    def rows(self) -> list[np.ndarray]:
        """For each year, where its songs stand in `songs`."""
        return [np.searchsorted(self.songs, year.window.songs) for year in self.years]

    @cached_property
    def listens(self) -> np.ndarray:
        return self.summed([year.heard.sum(axis=1) for year in self.years])

    @property
    def is_chart(self) -> bool:
        return self.years[-1].is_chart

    @property
    def has_rest(self) -> bool:
        """Whether other days say how a song is played out of season, which a chart's do not."""
        return self._rest >= 1 and not self.is_chart

    def summed(self, values: Sequence[np.ndarray]) -> np.ndarray:
        """Adds up each song's values, given as one array a year."""
        sums = np.zeros((len(self.songs), *values[0].shape[1:]))
        for rows, value in zip(self.rows, values, strict=True):
            sums[rows] += value
        return sums

    def latest(self, values: Sequence[np.ndarray]) -> np.ndarray:
        """Each song's value in the last year that has it."""
        latest = np.zeros(len(self.songs), values[0].dtype)
        for rows, value in zip(self.rows, values, strict=True):
            latest[rows] = value
        return latest

    def log_ratios(self, shapes: np.ndarray) -> np.ndarray:
        """Each song's log odds for each curve, given by cell, over all years and other days."""
        ratios = self.summed([year.log_ratios(shapes[year.cells]) for year in self.years])
        ratios -= GONE * self._years_gone[:, None]
        if self.has_rest:
            ratios += self._split_ratios(shapes, self._splits[0])[self._splits[1]]
        return ratios

    def unheard_ratios(self, shapes: np.ndarray, totals: np.ndarray) -> np.ndarray:
        """Like `log_ratios`, for songs with those totals and no listen in any window."""
        return self._split_ratios(shapes, self._tempered(0 * totals, totals))

    def _split_ratios(self, shapes: np.ndarray, splits: np.ndarray) -> np.ndarray:
        inside = sum(year.exposure @ shapes[year.cells] for year in self.years)
        steady = sum(year.exposure.sum() for year in self.years)
        ordinary = np.exp(_log_split(splits, STRAY_ODDS * steady / self._rest)) @ STRAY_WEIGHTS
        return _log_split(splits, inside / self._rest) - np.log(ordinary)[:, None]

    def _tempered(self, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        dispersion = 1 + np.maximum(inside + outside - 1, 0) / (REST_LISTENS * len(self.years))
        return np.column_stack([inside, outside]) / dispersion[:, None]

    @cached_property
    def _rest(self) -> float:
        return self.volume - sum(year.volume.sum() for year in self.years)

    @cached_property
    def _years_gone(self) -> np.ndarray:
        """For each song, the years that it missed after one in which it was widely heard."""
        gone, was_heard = np.zeros((2, len(self.songs)))
        for year, rows in zip(self.years, self.rows, strict=True):
            gone += was_heard
            gone[rows] -= was_heard[rows]
            was_heard[rows] = year.listens >= GONE_LISTENS * year.window.min_listens
        return gone

    @cached_property
    def _splits(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct pairs of effective listens inside and outside the windows, and each song's."""
        # Listens in one window come in bursts, where a return in another year is news.
        heard = [np.maximum(year.heard.sum(axis=1), 1) for year in self.years]
        inside = self.summed([1 + np.log(listens) / 2 for listens in heard])
        outside = np.maximum(self.totals[self.songs] - self.listens, 0)
        outside = outside * inside / self.summed(heard)
        pairs, pair = np.unique(inside + 1j * outside, return_inverse=True)
        return self._tempered(pairs.real, pairs.imag), pair


def _log_split(splits: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """The binomial log likelihood of each split at each odds, given a listen inside."""
    inside, outside = -np.log1p(1 / odds), -np.log1p(odds)
    never = splits.sum(axis=1, keepdims=True) * outside
    return splits @ np.array([inside, outside]) - np.log(-np.expm1(never))
