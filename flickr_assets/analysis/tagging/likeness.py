"""How alike a photo and each of its owner's other photos are: what the likeness network reads."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import entries
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.neighbours import NEAR_IN_TIME, SPREAD, as_voters
from flickr_assets.analysis.tagging.photos import Photos

# Each signal with its weight before any learning, set by judgement.
PRIOR = {
    "constant": -2.0,
    "near_in_time": 2.0,
    "nearest_in_time": 1.0,
    "same_day": 0.5,
    "next_in_order": 0.5,
    "near_in_id": 0.0,
    "nearest_in_id": 0.0,
    "near_in_taking": 1.0,
    "near_in_title_number": 0.0,
    "nearest_in_title_number": 0.3,
    "same_title": 0.5,
    "title_covered": 0.5,
    "title_covering": 0.5,
    "best_title": 0.5,
    "typed_covered": 2.0,
    "typed_covering": 0.0,
    "has_typed": -1.0,
    "looks_alike": 1.0,
    "has_pixels": 0.0,
    "tag_count": 0.0,
    "tags_from_title": 0.0,
}


@dataclass(frozen=True)
class Pairs:
    """Each photo with each distinct neighbour of the same owner, in the order of the photos."""

    rows: np.ndarray
    others: np.ndarray
    starts: np.ndarray
    known_count: int

    @property
    def has_any(self) -> np.ndarray:
        """Whether each photo has a neighbour: whether its owner is known."""
        return np.diff(self.starts) > 0

    def voters(self, weights: np.ndarray) -> sparse.csr_array:
        shape = (len(self.starts) - 1, self.known_count)
        return sparse.csr_array((weights.astype(np.float32), self.others, self.starts), shape)

    def greatest(self, values: np.ndarray) -> np.ndarray:
        """Each photo's greatest value, or 0."""
        found = np.zeros(len(self.starts) - 1, values.dtype)
        np.maximum.at(found, self.rows, values)
        return found

    def shares(self, values: np.ndarray) -> np.ndarray:
        """The values as shares of each photo's total."""
        return values / (np.bincount(self.rows, values)[self.rows] + 1e-30)


def pair_up(own: np.ndarray, known_count: int) -> Pairs:
    ordered = np.sort(own, axis=1)
    ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = -1
    matrix = as_voters(ordered, np.ones(1), known_count)
    return Pairs(np.nonzero(ordered >= 0)[0], matrix.indices, matrix.indptr, known_count)


def next_photos(own: np.ndarray) -> np.ndarray:
    """The photo just before and the one just after."""
    return own[:, NEAR_IN_TIME - 1 : NEAR_IN_TIME + 1]


def spread_photos(own: np.ndarray) -> np.ndarray:
    return own[:, 2 * NEAR_IN_TIME : 2 * NEAR_IN_TIME + SPREAD]


def likeness_signals(
    memory: Memory, photos: Photos, own: np.ndarray, pairs: Pairs, looks: sparse.csr_array
) -> np.ndarray:
    """Signals × pairs, in the order of `PRIOR`. Each is 0 where it is unknown."""
    known, rows, others = memory.photos, pairs.rows, pairs.others

    def nearness(name: str, farthest: float) -> np.ndarray:
        gaps = np.abs(getattr(photos, name)[rows] - getattr(known, name)[others])
        return np.fmax(1 - np.log1p(gaps.astype(np.float32)) / np.float32(np.log(farthest)), 0)

    def beside_best(values: np.ndarray, sharpness: float) -> np.ndarray:
        return np.exp(sharpness * (values - pairs.greatest(values)[rows])) * (values > 0)

    time, serial = nearness("time", 1e9), nearness("serial", 1e11)
    number = nearness("title_number", 1e3)
    title = memory.words.overlap(photos.words, rows, others)
    typed = memory.tags.overlap(photos.tags, rows, others)
    before, after = next_photos(own).T
    signals = {
        "constant": np.ones(len(rows)),
        "near_in_time": time,
        "nearest_in_time": beside_best(time, 10),
        "same_day": photos.day[rows] == known.day[others],
        "next_in_order": (others == before[rows]) | (others == after[rows]),
        "near_in_id": serial,
        "nearest_in_id": beside_best(serial, 10),
        "near_in_taking": nearness("taken", 1e9),
        "near_in_title_number": number,
        "nearest_in_title_number": beside_best(number, 7),
        "same_title": photos.title[rows] == known.title[others],
        "title_covered": title[0],
        "title_covering": title[1],
        "best_title": beside_best(title[0] + title[1], 5),
        "typed_covered": typed[0],
        "typed_covering": typed[1],
        "has_typed": np.diff(photos.tags.indptr)[rows] > 0,
        "looks_alike": entries(looks, rows, others),
        "has_pixels": np.diff(looks.indptr)[rows] > 0,
        "tag_count": np.log(memory.tag_counts[others]) / 3,
        "tags_from_title": memory.titled_counts[others] / memory.tag_counts[others],
    }
    return np.array([signals[name] for name in PRIOR], np.float32)
