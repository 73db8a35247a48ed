"""Loy and Zelinsky's fast radial symmetry transform."""

from collections.abc import Sequence

import cv2
import numpy as np

# Sobel's response to a step of five grey levels. Weaker gradients are noise, and do not vote.
WEAKEST_GRADIENT = 20.0
# The number of votes at which a point counts as fully symmetric.
FULL_VOTES = 9.9


def radial_symmetry(grey: np.ndarray, radii: Sequence[int]) -> np.ndarray:
    """Radii × height × width: positive at the centres of bright discs, negative at dark ones'."""
    grey = grey.astype(np.float32)
    across, down = cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1)
    magnitude = np.sqrt(across * across + down * down)
    y, x = np.nonzero(magnitude > WEAKEST_GRADIENT)
    strength = magnitude[y, x]
    towards_x, towards_y = across[y, x] / strength, down[y, x] / strength

    # Votes that fall outside the image land in a margin, which saves testing each one.
    margin = max(radii)
    height, width = grey.shape[0] + 2 * margin, grey.shape[1] + 2 * margin
    voters = (y + margin) * width + x + margin
    maps = np.empty((len(radii), *grey.shape), np.float32)
    for found, radius in zip(maps, radii, strict=True):
        reach = (np.rint(radius * towards_y) * width + np.rint(radius * towards_x)).astype(int)
        votes, support = (
            np.bincount(voters + reach, weights, height * width)
            - np.bincount(voters - reach, weights, height * width)
            for weights in (None, strength)
        )
        agreement = np.minimum(np.abs(votes) / FULL_VOTES, 1) ** 2
        symmetry = (support * agreement / FULL_VOTES).astype(np.float32).reshape(height, width)
        found[:] = cv2.GaussianBlur(symmetry[margin:-margin, margin:-margin], (0, 0), radius / 4)
    return maps
