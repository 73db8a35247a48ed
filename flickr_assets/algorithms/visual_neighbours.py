"""Nearest neighbours among unit vectors."""

import numpy as np


def nearest(queries: np.ndarray, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the indices of its nearest points and their cosines, best first."""
    similarity = queries @ points.T
    order = np.argsort(-similarity, axis=1, kind="stable")[:, :count]
    return order, np.take_along_axis(similarity, order, axis=1)
