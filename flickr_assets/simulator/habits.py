"""How people share, as distributions shaped after section 4 and table 1 of Negoescu's paper."""

import numpy as np

SHARING_USERS = 0.509
STREAM_LIMIT = 500
GROUPS_A_PHOTO = 70


def pro_flags(rng: np.random.Generator, shares_photos: np.ndarray) -> np.ndarray:
    """Half of all users pay; 70% of those share, and 31% of the others."""
    return rng.random(len(shares_photos)) < np.where(shares_photos, 0.705, 0.317)


def sharing_ratios(rng: np.random.Generator, count: int) -> np.ndarray:
    """Shared photos over all photos, for users who share: mean 0.30 and median 0.17."""
    return np.maximum(rng.beta(0.36, 0.86, count), 1 / STREAM_LIMIT)


def stream_sizes(
    rng: np.random.Generator, is_pro: np.ndarray, shares_photos: np.ndarray, total: int
) -> np.ndarray:
    """Each user's number of photos. Those who do not share make up the total."""
    wish = np.where(is_pro, 1100, 181) * rng.lognormal(0, np.where(is_pro, 1.1, 0.85))
    low, high = 0.0, 10.0
    for _ in range(50):
        factor = (low + high) / 2
        sizes = np.clip(np.where(shares_photos, wish, wish * factor), 1, STREAM_LIMIT).astype(int)
        if sizes.sum() == total:
            break
        low, high = (factor, high) if sizes.sum() < total else (low, factor)
    return sizes


def reposts_a_photo(rng: np.random.Generator, is_pro: np.ndarray) -> np.ndarray:
    """γ − 1: the groups, beyond the first, that each user's shared photos go to on average."""
    return np.where(is_pro, 0.75, 0.35) * rng.lognormal(0, np.where(is_pro, 1.55, 1.75))


def photos_a_group(rng: np.random.Generator, shared_count: np.ndarray) -> np.ndarray:
    """π: the photos that each user puts in one group on average."""
    return 1 + 1.4 * shared_count**0.38 * rng.lognormal(0, 1.2, len(shared_count))
