"""Where EM starts, which decides the themes that it ends with.

The stable start is a smooth function of the data wherever it can be: photos are placed on a
sphere by the leading spectrum, the best of many k-means runs puts K centres there, and each photo
is shared softly among the centres so that none begins much larger than the others.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

from flickr_assets.algorithms.kernel import compiled
from flickr_assets.algorithms.observations import Matrix
from flickr_assets.algorithms.spectrum import leading_spectrum

# Directions are weighted by this power of their eigenvalue, and fade out around the (K - 1)th
# over this share of its value: a sharp cut would flip whenever two eigenvalues change places.
_POWER = 3
_FADE = 0.035
_DIM = 1.0
_CONST = 0.0
_GAMMA = 0.3
_CELLS = 128
_RESTARTS = 32
_REFINEMENTS = 3
_TEMPERATURE = 0.2
_BALANCE = 1.0
_BALANCING_STEPS = 10
_CHUNK = 8192


def direction_count(k: int) -> int:
    """The same for every K up to 20, so that they share one spectrum."""
    return 32 * -(-(k + 12) // 32)


class StableStart:
    """Starting memberships for every K with this `direction_count`."""

    def __init__(
        self, matrices: Sequence[Matrix], row_masses: np.ndarray, directions: int, seed: int
    ) -> None:
        random = np.random.default_rng(seed)
        self.spectrum = leading_spectrum(matrices, row_masses, directions, random)
        self.masses = (row_masses / row_masses.sum()).astype(np.float32)
        self.cells = _cells(
            self._sphere(directions), self.masses, max(_CELLS, 4 * directions), random
        )
        self.cell_masses = self.cells.sum(axis=1).astype(np.float64)
        self.draws = random.random((_RESTARTS, directions))

    def memberships(self, k: int) -> np.ndarray:
        """Rows × K."""
        points = self._sphere(k)
        means = (self.cells @ points.T) / self.cell_masses[:, None]
        labels = _best_clusters(means @ means.T, self.cell_masses, self.draws, k, _GAMMA)
        in_cluster = (labels == np.arange(k)[:, None]) * self.cell_masses
        centres = (in_cluster @ means / (in_cluster.sum(axis=1)[:, None] + 1e-30)).astype("f4")
        for _ in range(_REFINEMENTS):
            shares = _affinities(centres, points, _TEMPERATURE / 3)
            shares *= self.masses / shares.sum(axis=0)
            centres = shares @ points.T / shares.sum(axis=1)[:, None]
        shares = _affinities(centres, points, _TEMPERATURE)
        # Sinkhorn's scaling towards equal sizes, which J favours and k-means does not.
        boosts = np.ones(k, np.float32)
        for _ in range(_BALANCING_STEPS):
            boosts = (k * shares @ (self.masses / (boosts @ shares))) ** -_BALANCE
        shares *= boosts[:, None]
        return np.ascontiguousarray((shares / shares.sum(axis=0)).T)

    def _sphere(self, k: int) -> np.ndarray:
        """Directions × rows, each row at distance 1 from the origin."""
        values = self.spectrum.values
        cut = np.interp(0.5 + (k - 2) * _DIM, np.arange(values.size), values)
        weights = special.expit((values / cut - 1) / _FADE) * (values / values[0]) ** _POWER
        used = np.count_nonzero(weights > 1e-3 * weights[0])
        points = self.spectrum.vectors[:used] * weights[:used, None].astype(np.float32)
        points /= np.sqrt(
            np.einsum("dr,dr->r", points, points) + 1e-12 + _CONST * float(weights @ weights)
        )
        return points


def _closeness(centres: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Centres × points: minus half the squared distance, up to a constant for each point."""
    return centres @ points - np.einsum("cd,cd->c", centres, centres)[:, None] / 2


def _affinities(centres: np.ndarray, points: np.ndarray, temperature: float) -> np.ndarray:
    scores = _closeness(centres, points)
    scores -= scores.max(axis=0)
    scores /= temperature
    return np.exp(np.maximum(scores, -20, out=scores), out=scores)


def _cells(
    points: np.ndarray, masses: np.ndarray, count: int, random: np.random.Generator
) -> sparse.csc_array:
    """Cells × rows, holding the rows' masses: neighbours pooled, so that restarts cost little."""
    size = masses.size

    def pooled(labels: np.ndarray) -> sparse.csc_array:
        numbers = np.cumsum(np.bincount(labels) > 0) - 1
        return sparse.csc_array((masses + np.float32(1e-30), numbers[labels], np.arange(size + 1)))

    if size <= count:
        return pooled(np.arange(size))
    # A weighted sample without replacement.
    centres = points.T[np.argsort(random.exponential(size=size) / (masses + 1e-30))[:count]]
    for _ in range(2):
        chunks = (points[:, at : at + _CHUNK] for at in range(0, size, _CHUNK))
        cells = pooled(np.concatenate([_closeness(centres, c).argmax(axis=0) for c in chunks]))
        centres = cells @ points.T / cells.sum(axis=1)[:, None]
    return cells


@compiled
def _best_clusters(
    gram: np.ndarray, masses: np.ndarray, draws: np.ndarray, k: int, gamma: float
) -> np.ndarray:
    """The best of one weighted k-means run for each row of `draws`, given the inner products.

    Seeds as k-means++ does, then moves one point at a time (Hartigan), which stops in far fewer
    poor optima than Lloyd's method.
    """
    size = masses.size
    best_labels, labels = np.empty(size, np.int64), np.empty(size, np.int64)
    distances, products = np.empty(size), np.empty((k, size))
    sizes, squares = np.empty(k), np.empty(k)
    best = -np.inf
    for run in range(draws.shape[0]):
        for point in range(size):
            distances[point] = 8.0
        for cluster in range(k):
            remaining = 0.0
            for point in range(size):
                remaining += masses[point] * distances[point]
            remaining *= draws[run, cluster]
            seed = 0
            while seed < size - 1 and remaining >= masses[seed] * distances[seed]:
                remaining -= masses[seed] * distances[seed]
                seed += 1
            sizes[cluster], squares[cluster] = 1e-12, 0.0
            for point in range(size):
                products[cluster, point] = 0.0
                distance = gram[point, point] + gram[seed, seed] - 2 * gram[seed, point]
                if distance < distances[point]:
                    distances[point], labels[point] = distance, cluster
        for point in range(size):
            _add(gram, point, masses[point], labels[point], products, sizes, squares)

        for _ in range(30):
            has_moved = False
            for point in range(size):
                mass, home = masses[point], labels[point]
                target, least = home, np.inf
                for cluster in range(k):
                    held = sizes[cluster]
                    others = held - mass if cluster == home else held + mass
                    spread = (gram[point, point] * held - 2 * products[cluster, point]) * held
                    cost = (spread + squares[cluster]) / (held * others) + gamma * k * (
                        held + others
                    )
                    if cluster == home and others < 1e-9:
                        cost = -np.inf
                    if cost < least:
                        target, least = cluster, cost
                if target != home:
                    _add(gram, point, -mass, home, products, sizes, squares)
                    _add(gram, point, mass, target, products, sizes, squares)
                    labels[point], has_moved = target, True
            if not has_moved:
                break

        score = 0.0
        for cluster in range(k):
            score += squares[cluster] / sizes[cluster] - gamma * k * sizes[cluster] ** 2
        if run == 0 or score > best:
            best, best_labels, labels = score, labels, best_labels
    return best_labels


@compiled
def _add(
    gram: np.ndarray,
    point: int,
    mass: float,
    cluster: int,
    products: np.ndarray,
    sizes: np.ndarray,
    squares: np.ndarray,
) -> None:
    """Add mass at a point to a cluster's size, its sum's square, and its sum's inner products."""
    sizes[cluster] += mass
    squares[cluster] += mass * (2 * products[cluster, point] + mass * gram[point, point])
    for other in range(gram.shape[1]):
        products[cluster, other] += mass * gram[point, other]
