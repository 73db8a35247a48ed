"""Turns a group's raw descriptors into short unit vectors whose dot product means resemblance."""

from dataclasses import dataclass

import numpy as np

DIMENSIONS = 32
_SPARE_AXES = 16
_POWER_ITERATIONS = 3


@dataclass(frozen=True)
class Scaling:
    """Puts values of any units on one scale."""

    mean: np.ndarray
    inverse_deviation: np.ndarray

    @classmethod
    def of(cls, sample: np.ndarray, is_balanced: bool = False) -> "Scaling":
        """Values that are already balanced share one deviation, which leaves noisy ones small."""
        mean = sample.mean(axis=0, dtype=np.float64)
        deviation = sample.std(axis=0, dtype=np.float64)
        if is_balanced:
            deviation[:] = 2 * np.sqrt(np.mean(deviation**2))
        # A value that never varies, beyond rounding, says nothing.
        varies = deviation > 1e-6 * np.abs(mean) + 1e-30
        inverse = np.divide(1, deviation, out=np.zeros_like(deviation), where=varies)
        return cls(mean.astype(np.float32), inverse.astype(np.float32))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Standard scores z, bounded as tanh(z / 2). That is 2·logistic(z) − 1."""
        scores = values - self.mean
        scores *= self.inverse_deviation / 2
        return np.tanh(scores, out=scores)


@dataclass(frozen=True)
class Embedding:
    scaling: Scaling
    centre: np.ndarray
    axes: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Photos × values in, photos × `DIMENSIONS` or fewer out."""
        return unit_rows((self.scaling(values) - self.centre) @ self.axes)


def fit_embedding(sample: np.ndarray, is_balanced: bool, seed: int) -> Embedding:
    """Scale the values, and find their leading principal axes by subspace iteration."""
    scaling = Scaling.of(sample, is_balanced)
    scaled = scaling(sample)
    centre = scaled.mean(axis=0)
    scaled -= centre

    shape = (scaled.shape[1], DIMENSIONS + _SPARE_AXES)
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
    projected = (scaled @ basis).astype(np.float64)
    variances, turn = np.linalg.eigh(projected.T @ projected)
    kept = np.flatnonzero(variances > 1e-8 * variances[-1])[-DIMENSIONS:]
    return Embedding(scaling, centre, (basis @ turn[:, kept]).astype(np.float32))


def unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), np.float32(1e-12))
