"""Weighted k-means over a few hundred points, restarted often enough to find the best optimum.

It minimises the scatter plus `balance` × K × Σ size², which leans towards clusters of equal size.
Points are given by their inner products, so the number of dimensions costs nothing.
"""

import numpy as np

from flickr_assets.algorithms.kernel import compiled

_MOST_PASSES = 30
_NO_MASS = 1e-12


def best_clusters(
    gram: np.ndarray, masses: np.ndarray, k: int, draws: np.ndarray, balance: float
) -> tuple[np.ndarray, float]:
    """The labels and cost of the best of one run for each row of `draws`, uniform from 0 to 1."""
    labels, costs = np.zeros((len(draws), masses.size), np.int64), np.zeros(len(draws))
    squares = gram.diagonal().copy()
    _seed(gram, squares, masses, k, draws, np.empty(masses.size), labels)
    products, sizes, lengths = np.empty((k, masses.size)), np.empty(k), np.empty(k)
    _improve(gram, squares, masses, k * balance, products, sizes, lengths, labels, costs)
    return labels[costs.argmin()], float(costs.min() + masses @ squares)


@compiled
def _seed(
    gram: np.ndarray,
    squares: np.ndarray,
    masses: np.ndarray,
    k: int,
    draws: np.ndarray,
    distances: np.ndarray,
    labels: np.ndarray,
) -> None:
    """k-means++: draw each seed in proportion to its squared distance from the earlier ones."""
    size = masses.size
    for run in range(labels.shape[0]):
        for point in range(size):
            distances[point] = 1e6
        for cluster in range(k):
            remaining = 0.0
            for point in range(size):
                remaining += masses[point] * distances[point]
            remaining *= draws[run, cluster]
            seed = 0
            while seed < size - 1 and remaining >= masses[seed] * distances[seed]:
                remaining -= masses[seed] * distances[seed]
                seed += 1
            for point in range(size):
                distance = squares[point] + squares[seed] - 2 * gram[seed, point]
                is_nearer = distance < distances[point]
                labels[run, point] = cluster if is_nearer else labels[run, point]
                distances[point] = distance if is_nearer else distances[point]


@compiled
def _improve(
    gram: np.ndarray,
    squares: np.ndarray,
    masses: np.ndarray,
    penalty: float,
    products: np.ndarray,
    sizes: np.ndarray,
    lengths: np.ndarray,
    labels: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Move one point at a time (Hartigan), which stops in fewer poor optima than Lloyd's method.

    For each cluster it keeps the mass (`sizes`), the squared length of the weighted sum of its
    points (`lengths`), and that sum's inner product with every point (`products`).
    """
    k, size = products.shape
    for run in range(labels.shape[0]):
        for cluster in range(k):
            sizes[cluster], lengths[cluster] = _NO_MASS, 0.0
            for point in range(size):
                products[cluster, point] = 0.0
        for point in range(size):
            _add(gram, point, masses[point], labels[run, point], products, sizes, lengths)
        unmoved = 0
        for visit in range(_MOST_PASSES * size):
            point = visit % size
            mass, home = masses[point], labels[run, point]
            target, least = home, np.inf
            for cluster in range(k):
                held = sizes[cluster]
                changed = held - mass if cluster == home else held + mass
                spread = (squares[point] * held - 2 * products[cluster, point]) * held
                cost = (spread + lengths[cluster]) / (held * changed) + penalty * (held + changed)
                if cost < least:
                    target, least = cluster, cost
            unmoved += 1
            if target != home and sizes[home] - mass > 2 * _NO_MASS:
                _add(gram, point, -mass, home, products, sizes, lengths)
                _add(gram, point, mass, target, products, sizes, lengths)
                labels[run, point], unmoved = target, 0
            if unmoved == size:
                break
        for cluster in range(k):
            costs[run] += penalty * sizes[cluster] * sizes[cluster]
            costs[run] -= lengths[cluster] / sizes[cluster]


@compiled
def _add(
    gram: np.ndarray,
    point: int,
    mass: float,
    cluster: int,
    products: np.ndarray,
    sizes: np.ndarray,
    lengths: np.ndarray,
) -> None:
    sizes[cluster] += mass
    lengths[cluster] += mass * (2 * products[cluster, point] + mass * gram[point, point])
    for other in range(gram.shape[1]):
        products[cluster, other] += mass * gram[point, other]
