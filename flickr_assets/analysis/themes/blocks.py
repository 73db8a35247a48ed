"""Counting and ranking in NumPy, one K at a time. Polars calls would cost more than a small fit."""

import numpy as np
import polars as pl


class Blocks:
    """The rows of one table."""

    def __init__(self) -> None:
        self._ks: list[int] = []
        self._blocks: list[dict[str, np.ndarray]] = []

    def add(self, k: int, **columns: np.ndarray) -> None:
        self._ks.append(k)
        self._blocks.append(columns)

    def frame(self, **labels: pl.Series) -> pl.DataFrame:
        """All the rows. A column named in `labels` is looked up by place in that series."""
        names = list(self._blocks[0])
        lengths = [len(block[names[0]]) for block in self._blocks]
        columns = {"k": pl.Series(np.repeat(np.array(self._ks, np.int32), lengths))}
        for name in names:
            values = np.concatenate([block.pop(name) for block in self._blocks])
            columns[name] = labels[name].gather(values) if name in labels else pl.Series(values)
        return pl.DataFrame(columns)


def cells(is_wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows and columns of the true cells: `np.nonzero`, but several times faster."""
    return np.divmod(is_wanted.ravel().nonzero()[0], is_wanted.shape[1])


def top_of_rows(
    scores: np.ndarray, count: int, floor: float = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row, column and rank of each row's highest scores above `floor`. Ties go to the first."""
    # Most scores are zero, and on such ties a full sort is faster than `np.partition`.
    least = np.sort(scores, axis=1)[:, -count:][:, :1]
    rows, columns = cells((scores >= least) & (scores > floor))
    return top_of_cells(rows, columns, scores[rows, columns], count)


def top_of_cells(
    rows: np.ndarray, columns: np.ndarray, scores: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The same for the scores of some `cells`."""
    order = np.lexsort((-scores, rows))
    ranks = places_in_runs(rows) + 1
    kept = ranks <= count
    return rows[kept], columns[order[kept]], ranks[kept]


def places_in_runs(keys: np.ndarray) -> np.ndarray:
    """For sorted keys, how many equal ones come before each."""
    return np.arange(len(keys)) - keys.searchsorted(keys)


def cross_count(
    rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> np.ndarray:
    """A table of how often each row meets each column, or of the weights with which it does."""
    places = rows.astype(np.intp) * shape[1] + columns
    return np.bincount(places, weights, shape[0] * shape[1]).reshape(shape)


def jaccard(shared: np.ndarray) -> np.ndarray:
    """Intersection over union for each pair of sets, from the cross count of two partitions."""
    union = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return shared / np.maximum(union, 1)
