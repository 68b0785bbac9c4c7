"""Expansion against its baselines on held-out playlists, and as curators rated it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from pipeline import progress
from pipeline.errors import AlmanacError
from pipeline.playlists.expansion import THEMATIC_SPREAD, Expander, Seed, spread
from pipeline.report.charts import Chart, Series
from pipeline.report.evaluations import Cell, Evaluation, Result
from pipeline.sound import holdout
from pipeline.sound.arrays import Flags, Floats, Integers, best
from pipeline.sound.baselines import RECOMMENDERS, Recommender
from pipeline.sound.colisten import counts
from pipeline.sound.library import Library
from pipeline.sound.measures import CUTOFF, ndcg
from pipeline.sound.sessions import Sessions
from pipeline.stages.library import read_library, read_segments, read_targets
from pipeline.stages.ratings import RATINGS
from pipeline.store.decisions import standing
from pipeline.store.release import Release

MIN_LISTS = 10
MIN_SONGS = 4
# EASE inverts a matrix of the training lists, and every method scores every song for each test.
MAX_TRAINING = 3000
MAX_TESTS = 200


@dataclass(frozen=True)
class _Trial:
    """Held-out lists, each split at random into the entries of half its songs, and the rest."""

    training: Sessions
    seeds: list[Integers]
    hidden: list[Integers]

    @classmethod
    def of(cls, sessions: Sessions, held_out: Integers, training: Integers) -> "_Trial":
        random, seeds, hidden = np.random.default_rng(0), [], []
        for entries in map(np.array, sessions[held_out].rows["songs"].to_list()):
            songs = random.permutation(np.unique(entries))
            hidden.append(songs[len(songs) // 2 :])
            seeds.append(entries[~np.isin(entries, hidden[-1])])
        return cls(sessions[np.sort(training)], seeds, hidden)

    def gains(self, scores: Iterable[Floats], is_candidate: Flags) -> Floats:
        gains = []
        for row, seed, hidden in zip(scores, self.seeds, self.hidden, strict=True):
            row = np.where(is_candidate, row, -np.inf)
            row[seed] = -np.inf
            gains.append(ndcg(best(row, CUTOFF), hidden))
        return np.array(gains)

    def baseline(self, recommender: Recommender, size: int) -> Floats:
        """Its gains. It sees only the songs that were played, since it can score no others."""
        played, columns = np.unique(self.training.songs, return_inverse=True)
        lists = counts(self.training.owners, columns, (len(self.training), len(played))).sign()
        seeds = sparse.csr_array([np.isin(played, seed) for seed in self.seeds], dtype=np.float32)
        is_played = np.isin(np.arange(size), played)
        rows = (np.bincount(played, row, size) for row in recommender(lists, seeds))
        return self.gains(rows, is_played)


def evaluate_expansion(release: Release) -> Evaluation:
    """A fifth of the playlists is held out, and half of each is to be found from the other half."""
    library = read_library(release)
    kind, tested, validated, training = _split(library.sessions)
    test = _Trial.of(library.sessions, tested, training)
    validation = _Trial.of(library.sessions, validated, np.setdiff1d(training, validated))
    gains, settings = {}, {}
    for name, choices in RECOMMENDERS.items():
        tried = {
            setting: validation.baseline(choices[setting], len(library)).mean()
            for setting in progress.track(list(choices), f"Tuning {name}")
        }
        settings[name] = max(tried, key=tried.__getitem__)
        gains[name] = test.baseline(choices[settings[name]], len(library))
    strongest = max(gains.values(), key=np.mean)
    targets, (_, segments) = (
        read_targets(release, library.songs),
        read_segments(release, library.songs),
    )
    dimensions = release.home.settings.sound.dimensions
    learned, _ = holdout.rebuilt(library, test.training, targets, segments, dimensions)
    gains |= _own_gains(test, learned)
    rows: list[list[Cell]] = [
        [name, _mean(found), *_lead(found, strongest), settings.get(name)]
        for name, found in gains.items()
    ]
    measure = f"NDCG@{CUTOFF}"
    means = Series(measure, list(gains), [_mean(found) for found in gains.values()])
    return Evaluation(
        "expansion",
        "Playlist expansion",
        [
            Result(
                "Finding the hidden half",
                ["method", measure, "% over best baseline", "standard error", "setting"],
                rows,
                "Each baseline's setting is the best on validation lists. The baselines can suggest "
                "only tracks that were played; Almanac also knows those with labels or audio.",
            ),
            _by_theme(test, learned, gains),
        ],
        [Chart("Expansion by method", "", measure, [means], "bars")],
        [
            f"{len(tested)} {kind} are held out. Every method learns from the same "
            f"{len(training):,} other lists."
        ],
    )


def evaluate_ratings(release: Release) -> Evaluation:
    """The poster's table of ratings. Each curator's rating of a suggestion counts once."""
    ratings = standing(release, "rating", per_person=True)
    if ratings.is_empty():
        raise AlmanacError(
            "No suggestion has been rated. Run `almanac expand`, then `almanac rate`."
        )
    shares = [(100 * (pl.col("value") == each).mean()).round(1).alias(each) for each in RATINGS]
    table = ratings.group_by("context").agg(*shares, pl.len()).sort("context")
    columns = ["playlist", *(f"% {rating}" for rating in RATINGS), "total"]
    result = Result("Curators' ratings", columns, [list(row) for row in table.rows()])
    return Evaluation("ratings", "Ratings of suggestions", [result])


def _split(sessions: Sessions) -> tuple[str, Integers, Integers, Integers]:
    """What is tested, then the lists for testing, for validation, and for training."""
    is_long = (sessions.rows["songs"].list.n_unique() >= MIN_SONGS).to_numpy()
    has_playlists = (is_long & sessions.is_playlist).sum() >= MIN_LISTS
    is_testable = is_long & sessions.is_playlist if has_playlists else is_long
    if is_testable.sum() < MIN_LISTS:
        raise AlmanacError(
            f"This needs {MIN_LISTS} playlists or listening sessions of {MIN_SONGS} songs or "
            f"more, and the home has {is_testable.sum()}. Load more."
        )
    testable = holdout.shuffled(sessions, np.flatnonzero(is_testable))
    others = holdout.shuffled(sessions, np.flatnonzero(~is_testable))
    size = min(len(testable) // holdout.FOLDS, MAX_TESTS)
    training = np.concatenate([testable[size:], others])[:MAX_TRAINING]
    kind = "playlists" if has_playlists else "listening sessions"
    return kind, testable[:size], training[:size], training


def _own_gains(test: _Trial, library: Library) -> dict[str, Floats]:
    """A song that only a held-out list names is not suggested: the home would not know of it."""
    is_played = np.bincount(library.sessions.songs, minlength=len(library)) > 0
    is_known = is_played | library.has_attributes | library.audio_vectors.any(axis=1)
    expander = Expander(library)
    seeds = [Seed(songs[is_known[songs]], library.artists[songs]) for songs in test.seeds]
    gains = {}
    if library.has_attributes.any():
        gains["the poster's method"] = test.gains(map(expander.by_attributes, seeds), is_known)
    if (is_known != is_played).any():
        gains["Almanac, played tracks only"] = test.gains(map(expander.joined, seeds), is_played)
    return gains | {"Almanac": test.gains(map(expander.joined, seeds), is_known)}


def _by_theme(test: _Trial, library: Library, gains: dict[str, Floats]) -> Result:
    is_mixed = np.array([(spread(library, seed) or 0) > THEMATIC_SPREAD for seed in test.seeds])
    rows: list[list[Cell]] = [
        [name, int(group.sum()), *(_mean(found[group]) for found in gains.values())]
        for name, group in (("thematic", ~is_mixed), ("not thematic", is_mixed))
        if group.any()
    ]
    return Result("By what `expand` says of the seed", ["seed", "lists", *gains], rows)


def _lead(gains: Floats, baseline: Floats) -> list[float | None]:
    """The lead in percent, and its standard error over the lists."""
    if not baseline.any():
        return [None, None]
    leads = 100 * (gains - baseline) / baseline.mean()
    return [round(float(x), 1) for x in (leads.mean(), leads.std(ddof=1) / np.sqrt(len(leads)))]


def _mean(gains: Floats) -> float:
    return round(float(gains.mean()), 4)
