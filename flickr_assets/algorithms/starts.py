"""The stable start for EM, which decides the themes that it ends with.

It is a smooth function of the data wherever it can be. The leading spectrum places the photos on
a sphere, the best of many k-means runs puts K centres there, and each photo is shared softly
among the centres near it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.balanced_means import best_clusters
from flickr_assets.algorithms.observations import Matrix
from flickr_assets.algorithms.spectrum import leading_spectrum

# A direction is weighted by this power of its eigenvalue, and fades out over this share of the
# (K - 1)th eigenvalue: a sharp cut would flip whenever two eigenvalues changed places.
_POWER = 3
_FADE = 0.035
_CELLS_FOR_A_DIRECTION = 5
_RESTARTS = 24
_TRIAL_RESTARTS = 3
# J favours themes of equal size, and k-means does not. The pull towards them is this many times
# the scatter that plain k-means leaves, so that clearly separate themes keep their own sizes.
_BALANCE = 2.0
_REFINEMENTS = 3
_REFINING_TEMPERATURE = 0.07
_SHARING_TEMPERATURE = 0.2
_CHUNK = 4096


def direction_count(k: int) -> int:
    """The same for every K up to 20, so that they share one spectrum."""
    return 32 * -(-(k + 12) // 32)


class StableStart:
    """Starting memberships for every K that has this `direction_count`."""

    def __init__(
        self, matrices: Sequence[Matrix], row_masses: np.ndarray, directions: int, seed: int
    ) -> None:
        random = np.random.default_rng(seed)
        self.spectrum = leading_spectrum(matrices, row_masses, directions, random)
        self.masses = np.maximum(row_masses / row_masses.sum(), 1e-11).astype(np.float32)
        cell_count = _CELLS_FOR_A_DIRECTION * directions
        self.cells = _cells(self._sphere(directions), self.masses, cell_count, random)
        self.cell_masses = self.cells.sum(axis=1).astype(np.float64)
        self.draws = random.random((_RESTARTS, directions))

    def memberships(self, k: int) -> np.ndarray:
        """Rows × K."""
        points = self._sphere(k)
        centres = self._centres(points, k)
        for _ in range(_REFINEMENTS):
            shares = _shares(centres, points, _REFINING_TEMPERATURE) * self.masses
            centres = shares @ points.T / shares.sum(axis=1)[:, None]
        return np.ascontiguousarray(_shares(centres, points, _SHARING_TEMPERATURE).T)

    def _sphere(self, k: int) -> np.ndarray:
        """Directions × rows, each row at distance 1 from the origin."""
        values = self.spectrum.values
        cut = np.interp(k - 1.5, np.arange(values.size), values)
        weights = (1 + np.tanh((values / cut - 1) / (2 * _FADE))) * (values / values[0]) ** _POWER
        used = np.count_nonzero(weights > 1e-3 * weights[0])
        points = self.spectrum.vectors[:used] * weights[:used, None].astype(np.float32)
        points /= np.sqrt(np.einsum("dr,dr->r", points, points) + 1e-12)
        return points

    def _centres(self, points: np.ndarray, k: int) -> np.ndarray:
        masses = self.cell_masses
        means = (self.cells @ points.T) / masses[:, None]
        gram = means @ means.T
        _, scatter = best_clusters(gram, masses, k, self.draws[:_TRIAL_RESTARTS], 0.0)
        labels, _ = best_clusters(gram, masses, k, self.draws, _BALANCE * scatter)
        members = (labels == np.arange(k)[:, None]) * masses
        return (members @ means / (members.sum(axis=1)[:, None] + 1e-30)).astype(np.float32)


def _shares(centres: np.ndarray, points: np.ndarray, temperature: float) -> np.ndarray:
    """Centres × points: a softmax of minus half the squared distance."""
    scores = (centres / temperature) @ points
    scores -= _half_squares(centres)[:, None] / temperature
    scores -= scores.max(axis=0)
    np.exp(np.maximum(scores, -20, out=scores), out=scores)
    scores /= scores.sum(axis=0)
    return scores


def _half_squares(centres: np.ndarray) -> np.ndarray:
    return np.einsum("cd,cd->c", centres, centres) / 2


def _cells(
    points: np.ndarray, masses: np.ndarray, count: int, random: np.random.Generator
) -> sparse.csc_array:
    """Cells × rows, holding the rows' masses: neighbours pooled, so that restarts cost little."""
    size = masses.size

    def pooled(labels: np.ndarray) -> sparse.csc_array:
        numbers = np.cumsum(np.bincount(labels) > 0) - 1
        return sparse.csc_array((masses, numbers[labels], np.arange(size + 1)))

    if size <= count:
        return pooled(np.arange(size))
    # A sample by mass, without replacement.
    centres = points.T[np.argsort(random.exponential(size=size) / masses)[:count]]
    for _ in range(2):
        chunks = (points.T[at : at + _CHUNK] for at in range(0, size, _CHUNK))
        offsets = _half_squares(centres)
        nearest = [(chunk @ centres.T - offsets).argmax(axis=1) for chunk in chunks]
        cells = pooled(np.concatenate(nearest))
        centres = cells @ points.T / cells.sum(axis=1)[:, None]
    return cells
