import numpy as np
import pytest
from scipy import sparse

from flickr_assets.algorithms.products import times, transposed


@pytest.mark.parametrize("width", [1, 7, 32, 33, 64])
def test_products_agree_with_dense_ones(width):
    random = np.random.default_rng(width)
    matrix = sparse.random_array((50, 30), density=0.05, format="csr", dtype="f4", rng=random)
    for some in (matrix, transposed(matrix)):
        block = random.random((width, some.shape[1]), np.float32).T
        np.testing.assert_allclose(times(some, block), some.toarray() @ block, rtol=1e-5)
