"""Relations as the kernel reads them: checked, stacked side by side, and packed in float32."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.kernel import GROUP
from flickr_assets.algorithms.lanes import aligned_zeros, padded

# What `checked` returns: a CSR array without repeated entries or stored zeros, or a NumPy array.
Matrix = Any

# A relation is held dense when it is this full, and big enough to repay a pass of its own.
_DENSE_SHARE = 0.4
_DENSE_ENTRIES = 50_000
_DENSE_COLUMNS = 32


def checked(name: str, matrix: Any) -> Matrix:
    """Any SciPy or NumPy matrix in the form that suits its fullness. The input is not changed."""
    if not sparse.issparse(matrix):
        matrix = np.asarray(matrix)
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ValueError(
            f"{name!r} must be a two-dimensional SciPy or NumPy matrix of real numbers, "
            f"but has shape {matrix.shape} and type {matrix.dtype}."
        )
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix.astype(np.float64, copy=False))
        if not (matrix.has_canonical_format and matrix.data.all()):
            matrix = matrix.copy()
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
    values = entries(matrix)
    if not np.isfinite(values.max(initial=0)) or values.min(initial=0) < 0:
        raise ValueError(
            f"{name!r} holds negative, NaN or infinite values. "
            "Give counts or weights of 0 or more, with 0 for what is unknown."
        )
    rows, columns = matrix.shape
    least = max(_DENSE_SHARE * rows * columns, _DENSE_ENTRIES)
    if columns >= _DENSE_COLUMNS and values.size >= least and np.count_nonzero(values) >= least:
        return np.ascontiguousarray(
            matrix.toarray() if sparse.issparse(matrix) else matrix, np.float64
        )
    return matrix if sparse.issparse(matrix) else sparse.csr_array(matrix.astype(np.float64))


def checked_weights(weights: Mapping[str, float], names: Collection[str]) -> dict[str, float]:
    """A weight for each relation: 1 where none is given."""
    for name, weight in weights.items():
        if name not in names:
            raise ValueError(
                f"There is a weight for {name!r}, but the relations are {list(names)}."
            )
        if not 0 <= weight < np.inf:
            raise ValueError(f"The weight of {name!r} must be 0 or more, not {weight}.")
    return {name: weights.get(name, 1.0) for name in names}


def entries(matrix: Matrix) -> np.ndarray:
    return matrix.data if sparse.issparse(matrix) else matrix


def with_entries(matrix: Matrix, values: np.ndarray) -> Matrix:
    """A float32 matrix of the same pattern that holds `values`."""
    values = values.astype(np.float32)
    if not sparse.issparse(matrix):
        return values
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def shared_row_count(relations: dict[str, Matrix]) -> int:
    counts = {name: matrix.shape[0] for name, matrix in relations.items()}
    if len(set(counts.values())) != 1:
        raise ValueError(
            f"Give one or more relations, each with one row a photo; the row counts are {counts}."
        )
    return max(counts.values())


@dataclass(frozen=True)
class Observations:
    """Relations that share their rows. Their columns are numbered in one run, in order."""

    row_masses: np.ndarray
    """Each row's total over all relations."""
    relation_starts: np.ndarray
    row_starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    """With `row_starts` and `columns`, the sparse relations as CSR in groups of four entries."""
    dense: list[tuple[slice, np.ndarray]]
    """Each dense relation's columns and its padded values."""
    unit: float
    """What a packed 1 stands for. Packed values are near 1 whatever the scale of the input."""
    baseline: float
    """The divergence is this, less the log-likelihood."""

    @property
    def row_count(self) -> int:
        return self.row_masses.size

    @property
    def column_count(self) -> int:
        return int(self.relation_starts[-1])

    @property
    def entry_count(self) -> int:
        return self.values.size + sum(values.size for _, values in self.dense)


def pack(matrices: Sequence[Matrix]) -> Observations:
    """Pack `checked` matrices at the scale given: a relation's total is its weight in J."""
    row_count = matrices[0].shape[0]
    height = -(-row_count // GROUP) * GROUP
    starts = np.cumsum([0, *(matrix.shape[1] for matrix in matrices)])
    row_sums = [matrix @ np.ones(matrix.shape[1]) for matrix in matrices]
    row_masses = np.sum(row_sums, axis=0)
    totals = np.array([sums.sum() for sums in row_sums])
    unit = float(totals.sum() / max(1, sum(entries(matrix).size for matrix in matrices))) or 1.0
    baseline = sum(sum_x_log_x(entries(matrix)) for matrix in matrices)
    baseline += sum_x_log_x(totals.sum(keepdims=True))
    baseline -= sum_x_log_x(row_masses) + sum_x_log_x(totals)

    sparse_parts, dense = [], []
    for matrix, start in zip(matrices, starts.tolist(), strict=False):
        if sparse.issparse(matrix):
            sparse_parts.append((start, matrix))
        else:
            values = aligned_zeros(height, padded(matrix.shape[1]))
            np.divide(matrix, unit, out=values[:row_count, : matrix.shape[1]])
            dense.append((slice(start, start + matrix.shape[1]), values))
    grouped = _in_groups(sparse_parts, row_count, height, unit)
    return Observations(row_masses, starts, *grouped, dense, unit, baseline)


def sum_x_log_x(values: np.ndarray) -> float:
    return float(np.sum(values * np.log(np.maximum(values, np.finfo(np.float64).tiny))))


def _in_groups(
    parts: list[tuple[int, Matrix]], row_count: int, height: int, unit: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lengths = np.zeros(height, np.int64)
    for _, matrix in parts:
        lengths[:row_count] += np.diff(matrix.indptr)
    row_starts = np.concatenate([[0], np.cumsum(-(-lengths // GROUP))])
    columns = np.zeros((row_starts[-1], GROUP), np.int32)
    values = np.zeros((row_starts[-1], GROUP), np.float32)
    free = row_starts[:row_count] * GROUP
    for start, matrix in parts:
        counts = np.diff(matrix.indptr)
        places = np.repeat(free - matrix.indptr[:-1], counts) + np.arange(matrix.nnz)
        columns.reshape(-1)[places] = matrix.indices + start
        values.reshape(-1)[places] = matrix.data / unit
        free += counts
    # Padding repeats the row's last column: were it all column 0, every row would wait on it.
    for place in range(1, GROUP):
        np.maximum(columns[:, place], columns[:, place - 1], out=columns[:, place])
    return row_starts, columns, values
