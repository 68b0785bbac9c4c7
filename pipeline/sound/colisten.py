"""Co-listen embeddings: songs are close where they keep the same company."""

from typing import TYPE_CHECKING

import numpy as np

from pipeline.sound.arrays import Floats, Integers, unit
from pipeline.sound.matrices import counts, principal_axes, sum_by, unit_rows
from pipeline.sound.sessions import Sessions

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Songs this near in a session are also neighbours, which tells a station's shows apart.
REACH = 3
_ROUNDS = 3  # Of the power method.


def embed(sessions: Sessions, artists: Integers, dimensions: int) -> Floats:
    """A unit vector for each song in a session, and zeros for the others.

    It is the sum of two: the song's in a truncated SVD of sessions by songs, and the mean of its
    neighbours' artists, which steadies a song that was played once or twice.
    """
    if not len(sessions):
        return np.zeros((len(artists), 0), np.float32)
    plays = counts(sessions.owners, sessions.songs, (len(sessions), len(artists))).sign()
    popularity = np.maximum(sessions.weights @ plays, 1)
    scaled = unit_rows(plays * popularity**-0.5) * np.sqrt(sessions.weights)[:, None]
    own = unit(column_factors(scaled.tocsr(), dimensions))
    by_artist = unit(sum_by(artists, own))
    company = np.zeros_like(own)
    for step in range(1, REACH + 1):
        pairs = np.flatnonzero(sessions.owners[step:] == sessions.owners[:-step])
        songs = sessions.songs[np.concatenate([pairs, pairs + step])]
        others = sessions.songs[np.concatenate([pairs + step, pairs])]
        weights = np.tile(sessions.weights[sessions.owners[pairs]], 2)
        links = counts(songs, artists[others], (len(own), len(by_artist)), weights)
        company += links @ by_artist
    return unit(own + unit(company))


def column_factors(matrix: "csr_array", dimensions: int) -> Floats:
    """The columns in a randomised truncated SVD, as V times the singular values.

    Only the rows' side is made orthonormal, which is the shorter side by far.
    """
    random = np.random.default_rng(0)
    basis = random.standard_normal((matrix.shape[0], dimensions + 8), np.float32)
    transposed = matrix.T.tocsr()
    for _ in range(_ROUNDS):
        basis = matrix @ (transposed @ basis)
        basis = basis @ principal_axes(basis, whiten=True)
    factors = transposed @ basis
    return factors @ principal_axes(factors)[:, :dimensions]
