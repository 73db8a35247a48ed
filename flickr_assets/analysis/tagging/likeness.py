"""How alike a photo and each of its owner's other photos are: what the likeness model reads."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import entries
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.neighbours import NEAR_IN_TIME, as_voters
from flickr_assets.analysis.tagging.photos import Photos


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

    def voters(self, weights: np.ndarray, least: float) -> sparse.csr_array:
        """Photos × known photos: the weights that reach `least`."""
        is_kept = weights >= least
        starts = np.append(0, np.cumsum(is_kept))[self.starts].astype(np.int32)
        return sparse.csr_array(
            (weights[is_kept].astype(np.float32), self.others[is_kept], starts),
            (len(self.starts) - 1, self.known_count),
        )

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


def likeness_signals(
    memory: Memory, photos: Photos, own: np.ndarray, pairs: Pairs, looks: sparse.csr_array
) -> dict[str, np.ndarray]:
    """Each signal's value for each pair, which is 0 where it is unknown."""
    known, rows, others = memory.photos, pairs.rows, pairs.others

    def nearness(name: str, farthest: float) -> np.ndarray:
        gaps = np.abs(getattr(photos, name)[rows] - getattr(known, name)[others])
        return np.fmax(1 - np.log1p(gaps.astype(np.float32)) / np.float32(np.log(farthest)), 0)

    def beside_best(values: np.ndarray, sharpness: float) -> np.ndarray:
        return np.exp(sharpness * (values - pairs.greatest(values)[rows])) * (values > 0)

    time, serial = nearness("time", 1e9), nearness("serial", 1e11)
    number = nearness("title_number", 1e3)
    title = memory.words.overlap(photos.words, rows, others)
    typed = np.zeros((2, len(rows)), np.float32)
    if photos.tags.nnz:
        typed = memory.tags.overlap(photos.tags, rows, others)
    before, after = next_photos(own).T
    return {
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
