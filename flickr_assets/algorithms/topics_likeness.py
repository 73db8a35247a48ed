"""How alike distributions over topics are: best matches, and places on a map."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

# Likenesses are computed this many at a time, so that memory does not grow with rows × columns.
_BLOCK_SIZE = 1 << 21
_MAP_ITERATIONS = 100
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def row_blocks(row_count: int, column_count: int) -> Iterator[slice]:
    """Slices of rows, each small enough to hold densely."""
    step = max(1, _BLOCK_SIZE // max(1, column_count))
    return (slice(start, start + step) for start in range(0, row_count, step))


def largest_in_rows(block: np.ndarray, count: int, floor: np.ndarray | float) -> sparse.coo_array:
    """Each row's `count` largest values that reach `floor`. Of equal values, the first win."""
    height, width = block.shape
    stripes = width // (8 * count)
    if stripes:
        # The largest of some maxima bound the largest of all from below, at less cost than a sort.
        maxima = block[:, : width // stripes * stripes].reshape(height, stripes, -1).max(axis=1)
        floor = np.maximum(floor, np.partition(maxima, -count, axis=1)[:, [-count]])
    rows, columns = np.divmod(np.flatnonzero(block >= floor), width)
    found = sparse.coo_array((block[rows, columns], (rows, columns)), shape=block.shape)
    return largest_entries(found, count)


def largest_entries(matrix: sparse.coo_array, count: int) -> sparse.coo_array:
    """Each row's `count` largest entries, of a matrix that is stored row by row."""
    lengths = np.bincount(matrix.row, minlength=matrix.shape[0])
    kept = lengths[matrix.row] <= count
    crowded = np.flatnonzero(~kept)
    rows = matrix.row[crowded]
    best_first = crowded[np.lexsort((-matrix.data[crowded], rows))]
    kept[best_first[np.arange(len(rows)) - np.searchsorted(rows, rows) < count]] = True
    return sparse.coo_array(
        (matrix.data[kept], (matrix.row[kept], matrix.col[kept])), shape=matrix.shape
    )


def group_directions(topic_given_group: np.ndarray, topic_overlap: np.ndarray) -> np.ndarray:
    """Unit vectors whose dot product is two groups' likeness, from 0 to 1.

    It is the Bhattacharyya coefficient of their topics, with credit for topics that share tags:
    without that, specialists in two neighbouring topics would have nothing in common.
    """
    spreads, axes = np.linalg.eigh(topic_overlap)
    directions = np.sqrt(topic_given_group) @ (axes * np.sqrt(np.maximum(spreads, 0)))
    return (directions / np.linalg.norm(directions, axis=1, keepdims=True)).astype(np.float32)


def place_topics(topic_overlap: np.ndarray) -> np.ndarray:
    """Topics × 2, in the unit square, with distances near the topics' Hellinger distances.

    Classical scaling alone heaps most topics together, so it only starts stress majorization.
    """
    count = len(topic_overlap)
    if count == 1:
        return np.full((1, 2), 0.5)
    wanted = np.sqrt(np.maximum(1 - topic_overlap, 0))
    centring = np.eye(count) - 1 / count
    axes = np.linalg.eigh(-centring @ wanted**2 @ centring)[1][:, :-3:-1]
    # An eigenvector's sign is arbitrary, and unrelated topics can start at one point.
    places = axes * np.where(axes[0] > 0, -1, 1) + 0.05 * _sunflower(np.arange(count), count)
    for _ in range(_MAP_ITERATIONS):
        pull = wanted / np.maximum(cdist(places, places), 1e-9)
        np.fill_diagonal(pull, 0)
        places = (pull.sum(axis=1, keepdims=True) * places - pull @ places) / count
    places -= (places.max(axis=0) + places.min(axis=0)) / 2
    return 0.5 + 0.4 * places / max(np.abs(places).max(), 1e-9)


def place_groups(topic_given_group: np.ndarray, topic_places: np.ndarray) -> np.ndarray:
    """Groups × 2: between their topics, and fanned out so that specialists do not coincide."""
    pull = topic_given_group.astype(float) ** 2
    places = pull / pull.sum(axis=1, keepdims=True) @ topic_places
    radius = min(0.1, 0.25 / np.sqrt(len(topic_places)))
    main_topics = pull.argmax(axis=1)
    for topic in np.unique(main_topics):
        members = np.flatnonzero(main_topics == topic)
        members = members[np.argsort(-pull[members, topic], kind="stable")]
        places[members] += radius * _sunflower(np.arange(len(members)), len(members))
    return places


def _sunflower(positions: np.ndarray, count: int) -> np.ndarray:
    """Evenly spread points in the unit disc, from the centre outwards."""
    angles = _GOLDEN_ANGLE * positions
    return np.sqrt((positions + 0.5) / count)[:, None] * np.c_[np.cos(angles), np.sin(angles)]
