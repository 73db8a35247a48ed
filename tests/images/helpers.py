"""Drawn images, and small data folders that hold them."""

import io

import cv2
import numpy as np
from PIL import Image


def drawing(seed, size=(120, 90), tint=None):
    """Overlapping discs in random colours, or in shades of one."""
    random = np.random.default_rng(seed)
    canvas = np.zeros((size[1], size[0], 3), np.uint8)
    for radius in np.geomspace(max(size), 3, 60):
        colour = (
            random.uniform(0, 255, 3) if tint is None else random.uniform(0.4, 1) * np.array(tint)
        )
        centre = [int(random.integers(side)) for side in size]
        cv2.circle(canvas, centre, int(radius), colour.tolist(), cv2.FILLED, cv2.LINE_AA)
    return canvas


def encoded(image, format="JPEG", **options):
    content = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        content, format, **options
    )
    return content.getvalue()
