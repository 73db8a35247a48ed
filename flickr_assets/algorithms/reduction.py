"""A group's relations with repeated rows and columns merged, in an order set by their content.

People upload and tag in batches, so many photos have the same row and many tags the same column.
Merging them changes neither J nor its minima, makes every later pass shorter, and takes away all
trace of the order in which the rows came.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.observations import Matrix, entries


@dataclass(frozen=True)
class Merged:
    """Where each original row or column went, and its share of the merged one (0 if empty)."""

    places: np.ndarray
    shares: np.ndarray

    def expand(self, values: np.ndarray) -> np.ndarray:
        """Share out the rows of `values` among the originals."""
        result = values.take(self.places, axis=0)
        result *= self.shares[:, None]
        return result


@dataclass(frozen=True)
class Reduction:
    matrices: dict[str, Matrix]
    """The relations that hold something, each scaled to sum to its weight."""
    scales: dict[str, float]
    """What each relation's entries were multiplied by."""
    rows: Merged
    columns: dict[str, Merged]


def reduce(relations: Mapping[str, Matrix], weights: Mapping[str, float]) -> Reduction:
    """Merge `checked` relations, each of which has a weight and an entry above 0."""
    prints = [_row_prints(matrix, salt) for salt, matrix in enumerate(relations.values())]
    lengths = sum(_row_lengths(matrix) for matrix in relations.values())
    kept_rows, row_counts, rows = _merge(np.sum(prints, axis=0), np.asarray(lengths))
    matrices, scales, columns = {}, {}, {}
    for name, whole in relations.items():
        matrix = whole[kept_rows]
        if sparse.issparse(matrix):
            across = matrix.T.tocsr()
            kept, counts, columns[name] = _merge(_row_prints(across, 0), _row_lengths(across))
            across = across[kept]
            across.data *= np.repeat(counts, _row_lengths(across)) * row_counts[across.indices]
            matrix = across.T.tocsr()
        else:
            matrix *= row_counts[:, None]
            columns[name] = Merged(np.arange(matrix.shape[1]), matrix.any(axis=0).astype(float))
        values = entries(matrix)
        scales[name] = float(weights[name] / values.sum())
        values *= scales[name]
        matrices[name] = matrix
    return Reduction(matrices, scales, rows, columns)


def _row_lengths(matrix: Matrix) -> np.ndarray:
    return np.diff(matrix.indptr) if sparse.issparse(matrix) else np.count_nonzero(matrix, axis=1)


def _row_prints(matrix: Matrix, salt: int) -> np.ndarray:
    """A 64-bit fingerprint of each row. Among a million rows, a clash has odds of 1 in 10^7."""
    column_prints = _scramble(np.arange(1, matrix.shape[1] + 1, dtype=np.uint64) + (salt << 40))
    if not sparse.issparse(matrix):
        return _scramble(matrix.view(np.uint64) ^ column_prints).sum(axis=1)
    running = np.zeros(matrix.nnz + 1, np.uint64)
    mixed = _scramble(matrix.data.view(np.uint64) ^ column_prints[matrix.indices])
    np.cumsum(mixed, out=running[1:])
    return np.diff(running[matrix.indptr])


def _scramble(bits: np.ndarray) -> np.ndarray:
    """SplitMix64's finaliser, in place."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> shift
        bits *= factor
    bits ^= bits >> 31
    return bits


def _merge(prints: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, Merged]:
    """One index for each distinct non-empty row, how many rows it stands for, and the way back."""
    _, kept, places, counts = np.unique(
        prints, return_index=True, return_inverse=True, return_counts=True
    )
    # Rows of one length together: the processor then predicts where each row's loop ends.
    order = np.argsort(lengths[kept], kind="stable")
    order = order[lengths[kept[order]] > 0]
    ranks = np.zeros(kept.size, np.intp)
    ranks[order] = np.arange(order.size)
    return kept[order], counts[order], Merged(ranks[places], (lengths > 0) / counts[places])
