"""The leading directions in which a group's photos differ, by regularised spectral analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from flickr_assets.algorithms.observations import Matrix, with_entries
from flickr_assets.algorithms.products import times, transposed

# Added to each column's share of the whole. Without it the leading directions single out lone
# owners with private tags, and change with every sample. A small group needs more: the second
# figure is in rows.
_COLUMN_DAMPING = 1e-4
_ROW_DAMPING = 0.15
_ROUNDS = 3
_DEGREE = 4
# Up to this many rows, solving outright is quicker than iterating.
_FEW_ROWS = 160
_NOISE = 1e-6


@dataclass(frozen=True)
class Spectrum:
    values: np.ndarray
    """Eigenvalues of the walk from photo to column to photo, falling, without the constant's."""
    vectors: np.ndarray
    """Directions × rows, each of variance 1 over the rows' masses."""


def leading_spectrum(
    matrices: Sequence[Matrix], row_masses: np.ndarray, count: int, random: np.random.Generator
) -> Spectrum:
    """Up to `count` directions. The last few are rough. The cost is linear in the non-zeros."""
    total = row_masses.sum()
    root = np.sqrt(row_masses / total)
    parts = [_normalised(matrix, root, total) for matrix in matrices]
    stacked = [part for part in parts if sparse.issparse(part)]
    parts = [part for part in parts if not sparse.issparse(part)]
    if stacked:
        parts.append(sparse.hstack(stacked, format="csr"))
    pairs = [(part, transposed(part)) for part in parts]
    constant = root.astype(np.float32)[:, None]

    def walk(block: np.ndarray) -> np.ndarray:
        """For a block that is orthogonal to the constant, and stays so."""
        moved = times(pairs[0][0], times(pairs[0][1], block))
        for part, across in pairs[1:]:
            moved += times(part, times(across, block))
        moved -= constant * (constant.T @ moved)
        return moved

    if root.size <= max(_FEW_ROWS, 2 * count):
        values, block = linalg.eigh(walk(np.eye(root.size, dtype="f4") - constant * constant.T))
    else:
        block = random.random((root.size, count), np.float32) - 0.5
        block = walk(block - constant * (constant.T @ block))
        values, block, moved = _best_basis(block, walk(block))
        for _ in range(_ROUNDS):
            # A Chebyshev polynomial damps all that lies below the lowest value found so far.
            half = max(float(values[0]), float(values[-1]) / 8, _NOISE) / 2
            older, block = block, moved / half - block
            for _ in range(_DEGREE - 1):
                older, block = block, walk(block) * (2 / half) - 2 * block - older
            values, block, moved = _best_basis(block, walk(block))
    vectors = np.ascontiguousarray(block[:, ::-1][:, :count].T)
    vectors /= np.maximum(constant.T, _NOISE)
    return Spectrum(np.maximum(values[::-1][:count], _NOISE).astype(np.float64), vectors)


def _normalised(matrix: Matrix, root: np.ndarray, total: float) -> Matrix:
    by_column = (
        matrix.sum(axis=0) / total + _COLUMN_DAMPING + _ROW_DAMPING / root.size
    ) ** -0.5 / total
    if not sparse.issparse(matrix):
        return with_entries(matrix, matrix * by_column / root[:, None])
    by_row = np.repeat(root, np.diff(matrix.indptr))
    return with_entries(matrix, matrix.data * by_column[matrix.indices] / by_row)


def _best_basis(block: np.ndarray, moved: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rayleigh-Ritz: rising eigenvalues within the block's span, their vectors, and those moved."""
    gram = (block.T @ block).astype(np.float64)
    # The ridge keeps the solver going where the data has fewer directions than the block.
    gram[np.diag_indices_from(gram)] *= 1 + 1e-4
    gram[np.diag_indices_from(gram)] += 1e-30
    values, rotation = linalg.eigh(block.T @ moved, gram, check_finite=False)
    rotation = rotation.astype(np.float32)
    return values, block @ rotation, moved @ rotation
