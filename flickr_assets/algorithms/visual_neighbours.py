"""Nearest neighbours among unit vectors, in time linear in their number."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.visual_space import unit_rows

# Up to this many points are searched exactly. Beyond it, a query sees about as many.
EXACT_UP_TO = 4096
POINTS_IN_CELL = 256
CELLS_SEARCHED = 16
_PAIRS_IN_BLOCK = 1 << 19


def nearest(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the indices of its nearest points and their cosines, best first.

    Both are queries × count. Where there are too few points, the rest are -1 and -inf.
    """
    found = np.full((len(queries), count), -1, np.int32)
    cosines = np.full((len(queries), count), -np.inf, np.float32)
    for askers, members in _pairings(queries, points):
        candidates = points[members].T
        rows_in_block = max(1, _PAIRS_IN_BLOCK // len(members))
        for start in range(0, len(askers), rows_in_block):
            rows = askers[start : start + rows_in_block]
            block = queries[rows] @ candidates
            improves = block.max(axis=1) > cosines[rows, -1]
            rows, block = rows[improves], block[improves]
            best, scores = _largest(block, count)
            best, scores = (
                np.hstack([found[rows], members[best]]),
                np.hstack([cosines[rows], scores]),
            )
            order = np.argsort(-scores, axis=1, kind="stable")[:, :count]
            found[rows] = np.take_along_axis(best, order, axis=1)
            cosines[rows] = np.take_along_axis(scores, order, axis=1)
    return found, cosines


def centres(points: np.ndarray, count: int, rounds: int) -> np.ndarray:
    """Spherical k-means, started from evenly spaced rows."""
    found = points[np.linspace(0, len(points) - 1, count).astype(int)]
    for _ in range(rounds):
        found = unit_rows(found + _members(nearest(points, found, 1)[0], count) @ points)
    return found


def _pairings(queries: np.ndarray, points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The indices of some queries, and of the points that they are compared with.

    Many points are split into cells. The cells near a query are found by the same search.
    """
    if len(points) <= EXACT_UP_TO:
        if len(points):
            yield np.arange(len(queries)), np.arange(len(points))
        return
    cells = centres(points, len(points) // POINTS_IN_CELL, rounds=2)
    members = _members(nearest(points, cells, 1)[0], len(cells))
    nearby = nearest(queries, cells, CELLS_SEARCHED)[0]
    # A query's own cell comes first, after which few others improve on it.
    for visited in (nearby[:, :1], nearby[:, 1:]):
        askers = _members(visited, len(cells))
        for asking, held in zip(_rows(askers), _rows(members), strict=True):
            if len(held):
                # Only copies of one picture can crowd a cell, and a share of them will do.
                yield asking, held[:: 1 + len(held) // EXACT_UP_TO]


def _members(cells: np.ndarray, cell_count: int) -> sparse.csr_array:
    """Cells × points, from the cells that each point is in."""
    point, place = np.nonzero(cells >= 0)
    ones = np.ones(len(point), np.float32)
    return sparse.csr_array((ones, (cells[point, place], point)), (cell_count, len(cells)))


def _rows(matrix: sparse.csr_array) -> list[np.ndarray]:
    return np.split(matrix.indices, matrix.indptr[1:-1])


def _largest(block: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's largest values and their columns, the first of ties first. Spoils the block."""
    rows = np.arange(len(block))
    columns = np.empty((len(block), min(count, block.shape[1])), np.intp)
    values = np.empty(columns.shape, np.float32)
    for rank in range(columns.shape[1]):
        best = columns[:, rank] = block.argmax(axis=1)
        values[:, rank] = block[rows, best]
        block[rows, best] = -np.inf
    return columns, values
