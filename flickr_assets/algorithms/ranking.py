"""A small network that learns probabilities from signals, and the choice of each row's best.

It uses NumPy alone, since loading compiled code would take longer than suggesting tags does.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

_HIDDEN_UNITS = 15
_BATCH = 1024
_STEP = 0.02
_DECAY = 0.3


@dataclass(frozen=True)
class Network:
    """logit = x · first[:, 0] + relu(x · first[:, 1:]) · second. One input is the constant 1."""

    first: np.ndarray
    second: np.ndarray

    def logits(self, inputs: np.ndarray) -> np.ndarray:
        """One value for each column of `inputs`, which is signals × examples."""
        units = self.first.T @ inputs
        return units[0] + self.second @ np.maximum(units[1:], 0, out=units[1:])


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def fit_network(
    inputs: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    prior: Mapping[str, float],
    steps: int,
    rng: np.random.Generator,
) -> Network:
    """Minimise the weighted cross-entropy by Adam. The first row of `inputs` is the constant 1.

    The network starts as the linear model `prior` and decays towards it, so that it stays
    sensible with few examples or none, and for signals that it never saw.
    """
    width, count = inputs.shape
    start = np.zeros((width + 1, _HIDDEN_UNITS + 1), np.float32)
    start[:-1, 0] = list(prior.values())
    if not count:
        return Network(start[:-1], start[-1, 1:])

    # Centring the hidden units' inputs makes far fewer steps do.
    examples = np.ascontiguousarray(inputs.T)
    sample = examples[rng.integers(count, size=4 * _BATCH)]
    centre, scale = sample.mean(axis=0), 1 / (sample.std(axis=0) + 0.1)
    whiten = np.diag(scale)
    whiten[0] = -centre * scale
    whiten[0, 0] = 1
    offsets = start[:-1, 0] @ inputs
    targets = targets.astype(np.float32)
    weights = (weights / (weights.mean() * _BATCH)).astype(np.float32)

    learned = np.zeros_like(start)
    learned[:-1, 1:] = rng.normal(0, width**-0.5, (width, _HIDDEN_UNITS))
    learned[:-1] *= sample.any(axis=0)[:, None]
    first, second = learned[:-1], learned[-1]
    gradient, velocity, power = (np.zeros_like(start) for _ in range(3))
    for step, batch in enumerate(rng.integers(count, size=(steps, _BATCH)), start=1):
        x = examples.take(batch, axis=0)
        units = x @ (whiten @ first)
        direct = units[:, 0] + offsets[batch]
        np.maximum(units, 0, out=units)
        error = (sigmoid(direct + units @ second) - targets[batch]) * weights[batch]
        gradient[-1, 1:] = (error @ units)[1:]
        np.sign(units, out=units)
        units[:, 0] = 1
        units *= error[:, None]
        gradient[:-1] = whiten.T @ (x.T @ units)
        gradient[:-1, 1:] *= second[1:]
        velocity += 0.1 * (gradient - velocity)
        power += 0.02 * (gradient**2 - power)
        rate = _STEP * min(1, 2 * (1 - step / (steps + 1)))
        direction = velocity / (np.sqrt(power / (1 - 0.98**step)) + 1e-4)
        learned -= rate * (direction + _DECAY * learned)
    return Network(start[:-1] + whiten @ first, second[1:].copy())


def averaged(networks: Sequence[Network]) -> Network:
    """One network whose logit is the mean of theirs."""
    direct = np.mean([network.first[:, :1] for network in networks], axis=0)
    first = np.hstack([direct, *(network.first[:, 1:] for network in networks)])
    return Network(first, np.hstack([network.second for network in networks]) / len(networks))


def row_numbers(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values at these places, which are broadcast together and may be none."""
    rows, columns = np.broadcast_arrays(rows, columns)
    if not rows.size:
        return np.zeros(rows.shape, matrix.dtype)
    return matrix[rows.ravel(), columns.ravel()].reshape(rows.shape)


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
