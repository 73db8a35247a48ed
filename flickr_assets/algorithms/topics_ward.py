"""Ward's clustering of weighted points, which SciPy's cannot take."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def ward_merges(squared_distances: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(Points − 1) × 2: a point of each of two clusters that merge, the cheapest merge first."""
    weights = weights.astype(float)
    costs = squared_distances * (np.outer(weights, weights) / np.add.outer(weights, weights))
    costs = (costs + costs.T) / 2
    np.fill_diagonal(costs, np.inf)
    merges: list[tuple[float, int, int]] = []
    chain = [0]
    while len(merges) < len(weights) - 1:
        # Follow nearest neighbours until two are each other's.
        a = chain[-1]
        b = int(costs[a].argmin())
        if len(chain) < 2 or costs[a, b] < costs[a, chain[-2]]:
            chain.append(b)
            continue
        b = chain[-2]
        chain = chain[:-2] or [a]
        merges.append((costs[a, b], a, b))
        joined = (weights + weights[a]) * costs[a] + (weights + weights[b]) * costs[b]
        joined = (joined - weights * costs[a, b]) / (weights + (weights[a] + weights[b]))
        costs[a] = costs[:, a] = joined
        costs[:, b] = np.inf
        weights[a] += weights[b]
    return np.array([pair for _, *pair in sorted(merges)], int).reshape(-1, 2)


def clusters_after(merges: np.ndarray, count: int) -> np.ndarray:
    """Each point's cluster, from 0, once at most `count` are left."""
    size = len(merges) + 1
    made = merges[: max(size - count, 0)]
    links = sparse.coo_array((np.ones(len(made)), (made[:, 0], made[:, 1])), (size, size))
    return connected_components(links, directed=False)[1]
