"""Summers and Popp's detector: a Gaussian over listen rates for a holiday's tracks, one for the rest."""

from typing import TYPE_CHECKING, Self

import numpy as np
import numpy.typing as npt

if TYPE_CHECKING:
    from sklearn.mixture import GaussianMixture

Floats = npt.NDArray[np.float64]
Flags = npt.NDArray[np.bool_]

# Section 4.1: a week either side, which suits holidays whose shape is not quite Christmas's.
RADIUS = 7
# Table 2: the least listens of a track over the whole data.
THRESHOLDS = (1500, 500, 200, 100, 10, 1)
# Fewer tracks than this have no spread to learn.
MIN_EXAMPLES = 3
# A full covariance is steady only with a few examples for each day of the window.
_EXAMPLES_A_DAY = 3


class GaussianDetector:
    """Two single-component mixtures with full covariance, and the share of each class."""

    holiday_: "GaussianMixture"
    others_: "GaussianMixture"
    log_prior_odds_: float

    def fit(self, rates: Floats, is_member: Flags) -> Self:
        self.holiday_ = _gaussian(rates[is_member])
        self.others_ = _gaussian(rates[~is_member])
        self.log_prior_odds_ = float(np.log(is_member.sum() / (~is_member).sum()))
        return self

    def log_likelihood(self, rates: Floats) -> Floats:
        """Summers and Popp, eq. 6."""
        return self.holiday_.score_samples(rates)

    def decision_function(self, rates: Floats) -> Floats:
        """Summers and Popp, eq. 7, as log odds: the probability itself rounds to 1 too soon."""
        return self.log_likelihood(rates) - self.others_.score_samples(rates) + self.log_prior_odds_


def can_fit(is_member: Flags) -> bool:
    return bool(min(is_member.sum(), (~is_member).sum()) >= MIN_EXAMPLES)


def fitting_threshold(listens: npt.NDArray[np.int64], is_member: Flags, days: int) -> int:
    """The paper's highest threshold that leaves enough of both classes, else the loosest needed."""
    kept = [
        min(np.sum(listens[rows] >= threshold) for rows in (is_member, ~is_member))
        for threshold in THRESHOLDS
    ]
    enough = min(_EXAMPLES_A_DAY * days, kept[-1])
    return next(threshold for threshold, n in zip(THRESHOLDS, kept, strict=True) if n >= enough)


def _gaussian(rates: Floats) -> "GaussianMixture":
    from sklearn.mixture import GaussianMixture

    # Rates sum to one, so the covariance is singular but for the mixture's own small ridge.
    # One component owns every row from the start, so no k-means is needed.
    return GaussianMixture(1, covariance_type="full", init_params="random", random_state=0).fit(
        rates
    )
