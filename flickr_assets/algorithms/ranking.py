"""Logistic regression, and the reading and ranking of sparse rows.

It uses NumPy alone, since loading compiled code would take longer than suggesting tags does.
"""

import numpy as np
from scipy import sparse

_MOST_STEPS = 25
# In nats, over all the examples.
_SMALL_GAIN = 0.5


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def fit_logistic(
    inputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    prior: np.ndarray,
    stiffness: np.ndarray | float,
) -> np.ndarray:
    """Minimise weighted cross-entropy + Σ stiffness · (coefficient − prior)² / 2, by Newton.

    `inputs` is signals × examples. A signal that is always 0 keeps its prior coefficient.
    """
    targets, weights = targets.astype(np.float32), weights.astype(np.float32)

    def assess(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        logits = coefficients.astype(np.float32) @ inputs
        errors = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - targets * logits
        return weights @ errors + np.sum(stiffness * (coefficients - prior) ** 2) / 2, logits

    coefficients = prior.astype(float)
    loss, logits = assess(coefficients)
    for _ in range(_MOST_STEPS):
        chances = sigmoid(logits)
        slope = inputs @ (weights * (chances - targets)) + stiffness * (coefficients - prior)
        scaled = inputs * np.sqrt(weights * chances * (1 - chances))
        step = np.linalg.solve(scaled @ scaled.T + stiffness * np.eye(len(prior)), slope)
        # Far from the minimum, a whole step can overshoot.
        while slope @ step > 2 * _SMALL_GAIN and (tried := assess(coefficients - step))[0] > loss:
            step /= 2
        coefficients -= step
        if slope @ step <= 2 * _SMALL_GAIN:
            break
        loss, logits = tried
    return coefficients


def one_hot(columns: np.ndarray, width: int) -> sparse.csr_array:
    """A row for each entry, with a 1 in that column, or empty for -1."""
    present = columns >= 0
    starts = np.append(0, np.cumsum(present)).astype(np.int32)
    ones = np.ones(present.sum(), np.float32)
    return sparse.csr_array(
        (ones, columns[present].astype(np.int32), starts), (len(columns), width)
    )


def row_numbers(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.arange(matrix.shape[0]).repeat(matrix.indptr[1:] - matrix.indptr[:-1])


def entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values at these places, which are broadcast together and may be none."""
    rows, columns = np.broadcast_arrays(rows, columns)
    if not rows.size:
        return np.zeros(rows.shape, matrix.dtype)
    return matrix[rows.flatten(), columns.flatten()].reshape(rows.shape)


def top_columns(scores: sparse.csr_array, count: int) -> np.ndarray:
    """Rows × count: the columns of each row's greatest positive scores, padded with -1.

    Scores that agree to four digits tie, and ties go to the lower column.
    """
    # One sort of packed integers is several times quicker than sorting by three keys.
    column_bits = max(scores.shape[1] - 1, 1).bit_length()
    falling = (0x7FFFFFFF - scores.data.astype(np.float32).view(np.int32)) >> 9
    keys = (row_numbers(scores) << 22 | falling) << column_bits | scores.indices
    keys = np.append(np.sort(keys), 0)
    places = scores.indptr[:-1, None] + np.arange(count)
    found = keys.take(places, mode="clip") & ((1 << column_bits) - 1)
    return np.where(places < scores.indptr[1:, None], found, -1)
