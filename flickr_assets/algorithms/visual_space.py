"""Turns a group's raw descriptors into short unit vectors whose dot product means resemblance."""

from dataclasses import dataclass

import numpy as np

DIMENSIONS = 32


@dataclass(frozen=True)
class Embedding:
    centre: np.ndarray
    scale: np.ndarray
    projection: np.ndarray

    def standardise(self, values: np.ndarray) -> np.ndarray:
        return (values - self.centre) / self.scale

    def __call__(self, values: np.ndarray) -> np.ndarray:
        points = self.standardise(values) @ self.projection
        return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)


def fit_embedding(sample: np.ndarray) -> Embedding:
    centre, scale = sample.mean(axis=0), sample.std(axis=0) + np.float32(1e-12)
    axes = np.linalg.svd((sample - centre) / scale, full_matrices=False)[2]
    return Embedding(centre, scale, axes[:DIMENSIONS].T)
