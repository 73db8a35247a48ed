"""The colour, texture, shape and interest points of one image (Lin, section 3.1)."""

from dataclasses import dataclass

import cv2
import numpy as np
from skimage.util import view_as_blocks

from flickr_assets.algorithms.visual_phase import phase_maps
from flickr_assets.algorithms.visual_symmetry import radial_symmetry

SIDE = 240
GRID = 4
KEYPOINTS = 300
# The shorter side is stretched to the nearest of these: their Fourier transforms are fast.
_SHORT_SIDES = (48, 80, 120, 144, 160, 180, 200, 240)
# Phase and radial symmetry are pooled from maps of half the image's size. These are in that scale.
_RADII = (2, 4, 8)
_FALSE_EDGE = 3
# SIFT starts by doubling the image. At full size that octave takes half of all the time.
_SIFT_SCALE = 2 / 3


@dataclass(frozen=True)
class Description:
    colour: np.ndarray
    """400 values: histograms of the whole and of the centre, then moments on a grid."""
    texture: np.ndarray
    """112 values: phase symmetry by orientation on a grid, then its histogram."""
    shape: np.ndarray
    """152 values: phase congruency likewise, then radial symmetry by radius on a grid."""
    sift: np.ndarray
    """Keypoints × 128: the SIFT descriptors of the strongest interest points."""


def describe_image(rgb: np.ndarray) -> Description:
    """Describe a uint8 image of any size: height × width × 3 in RGB order, or grey, or RGBA."""
    rgb = _resized(_as_rgb(np.asarray(rgb)))
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)

    phase = phase_maps(grey, step=2)
    # The transform joins opposite borders, and sees an edge there.
    inner = np.s_[..., _FALSE_EDGE:-_FALSE_EDGE, _FALSE_EDGE:-_FALSE_EDGE]
    symmetry, congruency = phase.oriented_symmetry[inner], phase.congruency[inner]
    discs = np.abs(radial_symmetry(cv2.pyrDown(grey), _RADII))

    height, width = grey.shape
    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
    centre = hsv[height // 4 : -height // 4, width // 4 : -width // 4]
    return Description(
        colour=_joined(_colour_histogram(hsv), _colour_histogram(centre), _colour_moments(rgb)),
        texture=_joined(_pooled(np.maximum(symmetry, 0)), _histogram(phase.symmetry[inner], 16)),
        shape=_joined(
            _pooled(congruency), _histogram(congruency.max(axis=0), 8), _pooled(discs / 255)
        ),
        sift=_interest_points(grey),
    )


def _as_rgb(image: np.ndarray) -> np.ndarray:
    has_channels = image.ndim == 2 or (image.ndim == 3 and image.shape[2] in (1, 3, 4))
    if image.dtype != np.uint8 or not has_channels or not image.size:
        raise ValueError(
            f"Expected a uint8 image of height × width × 3, not {image.dtype} of shape "
            f'{image.shape}. With Pillow: np.asarray(image.convert("RGB")).'
        )
    image = np.atleast_3d(image)
    if image.shape[2] == 4:
        return 255 - cv2.multiply(255 - image[..., :3], image[..., [3, 3, 3]], scale=1 / 255)
    return image if image.shape[2] == 3 else image.repeat(3, axis=2)


def _resized(rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    exact = SIDE * min(height, width) / max(height, width)
    short = min(_SHORT_SIDES, key=lambda side: abs(side - exact))
    size = (SIDE, short) if width >= height else (short, SIDE)
    method = cv2.INTER_AREA if max(height, width) > SIDE else cv2.INTER_LINEAR
    return cv2.resize(rgb, size, interpolation=method)


def _joined(*parts: np.ndarray) -> np.ndarray:
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)


def _grid_means(plane: np.ndarray) -> np.ndarray:
    return cv2.resize(plane, (GRID, GRID), interpolation=cv2.INTER_AREA)


def _pooled(maps: np.ndarray) -> np.ndarray:
    """Square roots, here and in histograms, keep one large value from deciding a distance."""
    return np.sqrt([_grid_means(plane) for plane in maps])


def _histogram(shares: np.ndarray, bins: int) -> np.ndarray:
    # Most of a map is near zero, so the bins are narrower there.
    counts = cv2.calcHist([np.sqrt(shares)], [0], None, [bins], [0, 1.0001])
    return np.sqrt(counts / shares.size)


def _colour_histogram(hsv: np.ndarray) -> np.ndarray:
    """128 bins: 10 hues × 3 saturations × 4 values, and 8 greys, whose hue would be noise."""
    hue, saturation, value = (plane.astype(np.uint16) for plane in cv2.split(hsv))
    is_grey = saturation * value < 16 * 255
    # Red lies on both sides of hue 0, and belongs in one bin.
    hue_bin = (hue + 9) // 18 % 10
    bins = np.where(is_grey, 120 + value // 32, hue_bin * 12 + saturation // 86 * 4 + value // 64)
    return np.sqrt(np.bincount(bins.ravel(), minlength=128) / bins.size)


def _colour_moments(rgb: np.ndarray) -> np.ndarray:
    """The mean, deviation and cube root of the third moment of L*, a* and b* in each cell."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    height, width = lab.shape[:2]
    cells = view_as_blocks(lab.transpose(2, 0, 1), (1, height // GRID, width // GRID))
    values = cells.reshape(3, GRID * GRID, -1).astype(np.float32)
    mean = values.mean(axis=2, keepdims=True)
    values -= mean
    squares = values * values
    skew = np.cbrt((squares * values).mean(axis=2))
    return np.stack([mean[..., 0], np.sqrt(squares.mean(axis=2)), skew]) / 255


def _interest_points(grey: np.ndarray) -> np.ndarray:
    grey = cv2.resize(grey, None, fx=_SIFT_SCALE, fy=_SIFT_SCALE, interpolation=cv2.INTER_AREA)
    descriptors = cv2.SIFT.create(KEYPOINTS).detectAndCompute(grey, None)[1]
    return np.empty((0, 128), np.float32) if descriptors is None else descriptors
