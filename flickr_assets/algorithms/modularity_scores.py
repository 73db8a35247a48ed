"""The two modularities of a factorization. With t = W_xy P(c|x) P(c|y), for each relation:

- soft Newman modularity is Σ_c [Σ_xy t - p_x(c) p_y(c)];
- relational modularity (Lin et al., equation 10) is Σ t log(t / (p(x,c) p(y,c))), less J. The
  posteriors cancel inside the logarithm, which leaves W's pointwise mutual information.

Each is multiplied by the relation's weight, but Newman's by at most 1: a heavy relation steers the
fit, and would otherwise also have its every fine division counted as a theme.
"""

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.observations import Matrix, entries, with_entries
from flickr_assets.algorithms.products import times


class RelationScorer:
    """What one relation's scores need, worked out once for every K."""

    def __init__(self, matrix: Matrix) -> None:
        row_sums, column_sums = matrix.sum(axis=1), matrix.sum(axis=0)
        values = entries(matrix)
        self.row_sums, self.column_shares = row_sums, column_sums / values.sum()
        expected: np.ndarray
        if sparse.issparse(matrix):
            expected = np.repeat(row_sums, np.diff(matrix.indptr))
            expected *= self.column_shares[matrix.indices]
        else:
            expected = np.outer(row_sums, self.column_shares)
        ratios = np.divide(values, expected, out=np.ones_like(values), where=expected * values > 0)
        self.excess_weight = max(float(row_sums.sum()), 1.0)
        self.matrix = with_entries(matrix, values)
        self.information = with_entries(matrix, values * np.log(ratios))

    def scores(
        self, memberships: np.ndarray, weights: np.ndarray, profiles: np.ndarray
    ) -> tuple[float, float]:
        """Newman's modularity, and the information term of the relational one."""
        posteriors = profiles * weights.astype(np.float32)
        posteriors /= (posteriors @ np.ones_like(posteriors[0]))[:, None]
        within, information = (
            np.sum(times(matrix, posteriors) * memberships, dtype=np.float64)
            for matrix in (self.matrix, self.information)
        )
        by_chance = (self.row_sums @ memberships) @ (self.column_shares @ posteriors)
        return float(within - by_chance) / self.excess_weight, float(information)
