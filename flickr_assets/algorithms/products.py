"""A sparse matrix times a narrow float32 block: SciPy's sums exactly, in vector lanes."""

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.kernel import compiled
from flickr_assets.algorithms.lanes import WIDTH, load, load_one, repeat, store
from flickr_assets.algorithms.observations import Matrix

# Four sums at once hide the latency of each.
_STRIDE = 4 * WIDTH


def transposed(matrix: Matrix) -> Matrix:
    """In the form that `times` takes."""
    return matrix.T.tocsr() if sparse.issparse(matrix) else matrix.T


def times(matrix: Matrix, block: np.ndarray) -> np.ndarray:
    """`matrix @ block`, both of float32. The matrix is CSR or dense."""
    if not sparse.issparse(matrix):
        return matrix @ block
    count = block.shape[1]
    lanes = np.ascontiguousarray(block, np.float32)
    if count % _STRIDE:
        lanes = np.zeros((len(block), count + -count % _STRIDE), np.float32)
        lanes[:, :count] = block
    product = np.empty((matrix.shape[0], lanes.shape[1]), np.float32)
    starts, columns = (np.asarray(part, np.int32) for part in (matrix.indptr, matrix.indices))
    _times(starts, columns, np.ascontiguousarray(matrix.data, np.float32), lanes, product)
    return np.ascontiguousarray(product[:, :count])


@compiled
def _times(
    starts: np.ndarray, columns: np.ndarray, values: np.ndarray, block: np.ndarray, out: np.ndarray
) -> None:
    width = block.shape[1]
    for row in range(out.shape[0]):
        for lane in range(0, width, _STRIDE):
            a = b = c = d = repeat(0.0)
            for entry in range(starts[row], starts[row + 1]):
                value, at = load_one(values, entry), columns[np.uintp(entry)] * width + lane
                a = a + value * load(block, at)
                b = b + value * load(block, at + WIDTH)
                c = c + value * load(block, at + 2 * WIDTH)
                d = d + value * load(block, at + 3 * WIDTH)
            at = row * width + lane
            store(out, at, a)
            store(out, at + WIDTH, b)
            store(out, at + 2 * WIDTH, c)
            store(out, at + 3 * WIDTH, d)
