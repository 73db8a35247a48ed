"""The SIFT vocabulary, and the 1,064 values that it completes.

The words are learned from drawn images and ship with the package, so a photo's features depend on
no other photo and no machine. `python -m flickr_assets.images.vocabulary` learns them again.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

from flickr_assets.images.describe import SIDE, Description, describe_image
from flickr_assets.storage.files import file_digest
from flickr_assets.storage.pixels import BUILT_IN

WORDS = 400
SEED = 0
# Raise it whenever `describe_image` would give other values for the same pixels.
VERSION = 2
# Compression alone changes many keypoints, so the bag counts for less than a colour histogram.
_BAG_WEIGHT = 0.5
_FILE = Path(__file__).with_name("sift_words.npy")


@cache
def built_in_space() -> str:
    """The name under which the built-in features are stored."""
    return f"{BUILT_IN}-{VERSION}-{file_digest(_FILE)[:8]}"


def feature_vector(found: Description) -> np.ndarray:
    """Colour, texture, shape, and the root of each SIFT word's share of the keypoints, halved."""
    words = _words()
    # Descriptors and words are small whole numbers, so these sums are exact on any processor.
    nearest = ((words**2).sum(axis=1) - 2 * found.sift @ words.T).argmin(axis=1)
    bag = _BAG_WEIGHT * np.sqrt(np.bincount(nearest, minlength=WORDS) / max(len(nearest), 1))
    return np.concatenate([found.colour, found.texture, found.shape, bag], dtype=np.float32)


@cache
def _words() -> np.ndarray:
    return np.load(_FILE).astype(np.float32)


def learn_words(seed: int = SEED, image_count: int = 200, word_count: int = WORDS) -> np.ndarray:
    """Words × 128, by k-means on the descriptors of seeded drawings."""
    from scipy.cluster.vq import kmeans2

    random = np.random.default_rng(seed)
    descriptors = np.vstack([describe_image(_leaves(random)).sift for _ in range(image_count)])
    words, _ = kmeans2(descriptors, word_count, iter=20, minit="points", rng=random)
    return words.round().astype(np.uint8)


def _leaves(random: np.random.Generator) -> np.ndarray:
    """Shapes of all sizes that hide one another, which gives the edge statistics of photographs."""
    canvas = np.full((2 * SIDE, 2 * SIDE), 128, np.uint8)
    for _ in range(1500):
        length = min(10 / np.sqrt(random.random()), SIDE)
        size = (length, length * random.uniform(0.15, 1))
        outline = (random.uniform(0, 2 * SIDE, 2).tolist(), size, random.uniform(0, 180))
        shade = (int(random.integers(256)),)
        if random.random() < 0.5:
            cv2.ellipse(canvas, outline, shade, cv2.FILLED)
        else:
            cv2.fillConvexPoly(canvas, cv2.boxPoints(outline).astype(np.int32), shade)
    return canvas


if __name__ == "__main__":
    np.save(_FILE, learn_words())
