"""Evidence from the company that a song keeps: its sessions, its album and its artist."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit, logit

# Listens on either side that count as company, and the longest gap within a session.
REACH, SESSION_SECONDS = 3, 3600
# What the day as a whole is worth, in neighbours, when guessing how festive a session is.
DAY_NEIGHBOURS = 2.0
# Sessions matter for the long tail. A song with this many listens takes half their advice.
TAIL_LISTENS = 20
# So many songs in a row by one artist were one decision: an album or a concert.
RUN_LISTENS = 4
# How much of an album, or of an artist's work, can belong to the occasion.
GROUP_SHARES = np.array([0.0005, 0.005, 0.03, 0.15, 0.5, 0.95])
# Log odds: no company is proof.
MAX_SHIFT = 6


@dataclass(frozen=True)
class Sessions:
    """Listens in the order of each listener's day."""

    songs: np.ndarray  # An index into the songs that are being scored.
    days: np.ndarray  # Numbered from 0.
    is_company: list[np.ndarray]  # For each distance: whether a listen and that later one are.
    runs: np.ndarray  # The length of the run by one artist that a listen is part of.

    @classmethod
    def of(cls, listens: pl.DataFrame) -> "Sessions":
        """From `day, listener, second, song, artist` and a `tiebreak` that ignores load order."""
        moment = pl.col("day").cast(pl.Int64) * 86_400 + pl.col("second")
        listens = listens.with_columns(moment=pl.col("listener").cast(pl.Int64) * 2**32 + moment)
        listens = listens.sort("moment", "tiebreak")
        moments, songs, artists = (
            listens[name].to_numpy() for name in ("moment", "song", "artist")
        )
        is_company, is_run = [], []
        for step in range(1, REACH + 1):
            is_near = moments[step:] - moments[:-step] <= SESSION_SECONDS
            is_same = (artists[step:] == artists[:-step]) & (artists[step:] != 0)
            is_company.append(is_near & ~is_same & (songs[step:] != songs[:-step]))
            is_run.append(is_near & is_same)
        run = np.r_[0, np.cumsum(~is_run[0])][: len(songs)]
        days = listens["day"].cast(pl.Int32).to_numpy()
        return cls(songs, days - days.min(), is_company, np.bincount(run)[run])

    def independence(self, size: int) -> np.ndarray:
        """Near 0 for a song that was only heard because its album was played through, else 1."""
        listens = np.bincount(self.songs, minlength=size)
        choices = np.bincount(self.songs, np.where(self.runs < RUN_LISTENS, 1, 1 / self.runs), size)
        return np.where((listens == 0) | (listens > 2), 1, choices / np.maximum(listens, 1))

    def shifts(self, probabilities: np.ndarray) -> np.ndarray:
        """Each song's log odds from how much more festive its sessions are than their days."""
        festive = probabilities[self.songs]
        company, neighbours = np.zeros((2, len(festive)))
        for step, is_company in enumerate(self.is_company, start=1):
            company[step:] += is_company * festive[:-step]
            company[:-step] += is_company * festive[step:]
            neighbours[step:] += is_company
            neighbours[:-step] += is_company
        daily = np.bincount(self.days, festive) / np.maximum(np.bincount(self.days), 1)
        daily = daily.clip(0.001, 0.999)
        local = (company + DAY_NEIGHBOURS * daily[self.days]) / (neighbours + DAY_NEIGHBOURS)
        size = len(probabilities)
        shifts = np.bincount(self.songs, logit(local) - logit(daily)[self.days], size)
        listens = np.maximum(np.bincount(self.songs, minlength=size), 1)
        return (shifts / np.sqrt(listens) / (1 + listens / TAIL_LISTENS)).clip(
            -MAX_SHIFT, MAX_SHIFT
        )


class Groups:
    """Songs that share an album or an artist. A key of 0 is unknown."""

    def __init__(self, keys: np.ndarray) -> None:
        series = pl.Series(keys)
        self.is_member = (series.is_duplicated() & (series != 0)).to_numpy()
        self._group = series.filter(self.is_member).rank("dense").to_numpy().astype(np.intp) - 1

    def shifts(self, log_odds: np.ndarray, prior: float) -> np.ndarray:
        """Each song's log odds from the others of its group.

        How groups divide among `GROUP_SHARES` is learned, so where they say nothing, so does this.
        """
        shifts = np.zeros(len(log_odds))
        if not self._group.size:
            return shifts
        factors = np.exp((log_odds[self.is_member] - prior).clip(-30, 30))
        own = 1 - GROUP_SHARES[:, None] + GROUP_SHARES[:, None] * factors
        logs = np.array([np.bincount(self._group, np.log(row)) for row in own])
        likelihoods = np.exp(logs - logs.max(axis=0))
        weights = np.full(len(GROUP_SHARES), 1 / len(GROUP_SHARES))
        for _ in range(15):
            groups = weights * (likelihoods @ (1 / (weights @ likelihoods))) + 0.5
            weights = groups / groups.sum()
        others = likelihoods[:, self._group] / own
        share = (weights * GROUP_SHARES) @ others / (weights @ others)
        shifts[self.is_member] = logit(share) - logit(weights @ GROUP_SHARES)
        return shifts.clip(-MAX_SHIFT, MAX_SHIFT)


def with_company(
    log_odds: np.ndarray,
    prior: float,
    albums: np.ndarray,
    artists: np.ndarray,
    sessions: Sessions | None,
) -> np.ndarray:
    """The log odds once sessions and groups have each had the benefit of the other."""
    by_album, by_artist = Groups(albums), Groups(artists)

    def grouped(odds: np.ndarray) -> np.ndarray:
        shifts = by_album.shifts(odds, prior), by_artist.shifts(odds, prior)
        return odds + np.where(by_album.is_member, *shifts)

    scores = grouped(log_odds)
    if sessions:
        scores = grouped(log_odds + sessions.shifts(expit(scores)))
    return scores
