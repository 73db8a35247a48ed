"""The three ways of holding photos out. None of them looks at what the tags are."""

import numpy as np

from flickr_assets.analysis.tagging.photos import Photos

TRAIN_SHARES = (0.7, 0.9)


def split_units(photos: Photos) -> dict[str, np.ndarray]:
    """For each split that these photos allow, what each photo is held out with, numbered from 0."""
    units = {"random": photos.place, "owner_days": photos.day, "owners": photos.owner}
    if np.isnan(photos.time).all():
        del units["owner_days"]
    if not photos.has_owner.any():
        units = {"random": units["random"]}
    return {split: numbers for split, numbers in units.items() if numbers.max() > 0}


def training_masks(units: np.ndarray, rng: np.random.Generator) -> dict[float, np.ndarray]:
    """For each share, which photos train. A larger share holds all that a smaller one does."""
    count = units.max() + 1
    order = rng.permutation(count)[units]
    return {share: order < min(round(share * count), count - 1) for share in TRAIN_SHARES}
