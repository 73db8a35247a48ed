"""Turns a group's raw descriptors into short unit vectors whose dot product means resemblance."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

DIMENSIONS = 32
_SPARE_AXES = 16
_POWER_ITERATIONS = 2


@dataclass(frozen=True)
class Scaling:
    """Puts values of any units on one scale."""

    mean: np.ndarray
    inverse_deviation: np.ndarray

    @classmethod
    def of(cls, sample: np.ndarray, is_balanced: bool = False) -> "Scaling":
        """Values that are already balanced share one deviation, which leaves noisy ones small."""
        mean = sample.mean(axis=0, dtype=np.float64)
        centred = sample - mean.astype(np.float32)
        deviation = np.sqrt(np.einsum("pv,pv->v", centred, centred, dtype=np.float64) / len(sample))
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
    variances: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """Photos × values in, photos × `DIMENSIONS` or fewer out."""
        return unit_rows((self.scaling(values) - self.centre) @ self.axes)

    def evened(self) -> "Embedding":
        """Half whitened, so that the two or three strongest axes do not decide everything."""
        return replace(self, axes=self.axes * self.variances**-0.25)


def fit_embedding(sample: np.ndarray, is_balanced: bool, seed: int) -> Embedding:
    """Scale the values, and find their leading principal axes by subspace iteration."""
    scaling = Scaling.of(sample, is_balanced)
    scaled = scaling(sample)
    centre = scaled.mean(axis=0)
    scaled -= centre

    shape = (len(scaled), DIMENSIONS + _SPARE_AXES)
    basis = np.random.default_rng(seed).random(shape, np.float32) - 0.5
    for _ in range(_POWER_ITERATIONS):
        basis = linalg.qr(scaled @ (scaled.T @ basis), mode="economic", check_finite=False)[0]
    spanning = (scaled.T @ basis).astype(np.float64)
    variances, turn = np.linalg.eigh(spanning.T @ spanning)
    kept = np.flatnonzero(variances > 1e-8 * variances[-1])[-DIMENSIONS:]
    axes = spanning @ turn[:, kept] / np.sqrt(variances[kept])
    return Embedding(scaling, centre, axes.astype(np.float32), variances[kept].astype(np.float32))


def unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), np.float32(1e-12))
