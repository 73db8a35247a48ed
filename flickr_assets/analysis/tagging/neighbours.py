"""Finding the tagged photos that may say something about a photo: its owner's, and others'.

Neighbours come as a photos × slots array of places among the known photos, with -1 for none.
Every search looks at a fixed number of photos, so its cost does not grow with the group.
"""

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import row_numbers, top_columns
from flickr_assets.analysis.tagging.photos import Photos

NEAR_IN_TIME = 4
"""Slots on each side of the photo."""
_SPREAD = 12
_NEAR_IN_TITLE = 2
_SEARCHED_TERMS = 4
_OWNERS_A_TERM = 16
MOST_OWN_PHOTOS = 2 * NEAR_IN_TIME + _SPREAD + 2 * _NEAR_IN_TITLE + 4 * _SEARCHED_TERMS


def around(keys: np.ndarray, items: np.ndarray, wanted: np.ndarray, reach: int) -> np.ndarray:
    """The items of the `reach` keys before and after each wanted key. `keys` is sorted."""
    padding = np.full(reach, -1)
    padded = np.concatenate([padding, items, padding])
    return padded[np.searchsorted(keys, wanted)[..., None] + np.arange(2 * reach)]


class Terms:
    """Title words or tags, indexed to find the photos that share them."""

    def __init__(self, matrix: sparse.csr_array, known: Photos) -> None:
        by_term = matrix.tocsc()
        self.photos = by_term.indices
        terms = np.repeat(np.arange(matrix.shape[1]), np.diff(by_term.indptr))
        self.keys = terms << 32 | known.place[self.photos]
        self.weights = np.log((len(known) + 2) / (np.diff(by_term.indptr) + 1), dtype=np.float32)
        self.matrix = matrix
        self.totals = matrix @ self.weights

        # One photo speaks for each owner, so that a prolific tagger counts once.
        starts = np.flatnonzero(np.diff(terms << 32 | known.owner[self.photos], prepend=-1))
        middles = (starts + np.append(starts, len(terms))[1:]) // 2
        terms, speakers = terms[middles], self.photos[middles]
        counts = np.bincount(terms, minlength=matrix.shape[1])
        order = np.arange(len(terms)) - (np.cumsum(counts) - counts)[terms]
        kept = order * _OWNERS_A_TERM % counts[terms] < _OWNERS_A_TERM
        rarity = np.log((len(np.unique(known.owner)) + 1) / (counts + 1)) + 0.1
        shares = (rarity / (np.minimum(counts, _OWNERS_A_TERM) + 2)).astype(np.float32)
        self.speakers = sparse.csr_array(
            (shares[terms[kept]], (terms[kept].astype(np.int32), speakers[kept])),
            shape=matrix.shape[::-1],
        )
        self.is_seen = counts > 0

    def weighted(self, terms: sparse.csr_array) -> sparse.csr_array:
        weights = self.weights[terms.indices]
        return sparse.csr_array((weights, terms.indices, terms.indptr), terms.shape)

    def nearby(self, terms: sparse.csr_array, photos: Photos, visible: np.ndarray) -> np.ndarray:
        """For each of a photo's rarest terms, the photos next to it that have that term."""
        weighted = self.weighted(terms)
        weighted.data *= self.is_seen[terms.indices]
        rarest = top_columns(weighted, _SEARCHED_TERMS)
        usable = visible[self.photos]
        found = around(
            self.keys[usable], self.photos[usable], rarest << 32 | photos.place[:, None], 1
        )
        found[rarest < 0] = -1
        return found.reshape(len(photos), 2 * _SEARCHED_TERMS)

    def overlap(self, terms: sparse.csr_array, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """2 × pairs: how much of a row of `terms`, and of a known photo, the two share."""
        weighted = self.weighted(terms)
        shared = np.zeros(len(rows), np.float32)
        some = np.flatnonzero(np.diff(terms.indptr)[rows])
        shared[some] = weighted[rows[some]].multiply(self.matrix[others[some]]).sum(axis=1)
        return shared / (np.stack([weighted.sum(axis=1)[rows], self.totals[others]]) + 1e-3)


def own_photos(
    known: Photos, photos: Photos, visible: np.ndarray, *alike: np.ndarray
) -> np.ndarray:
    """The owner's visible photos: next in time, spread over all days, next in title, and alike."""
    usable = np.flatnonzero(visible)
    by_title = usable[np.argsort(known.title_place[usable])]
    # A day of many photos gets more slots than a day of one, but far from in proportion.
    room = np.append(0, np.cumsum(np.bincount(known.day[usable])[known.day[usable]] ** -0.75))
    first, last = (np.searchsorted(known.owner[usable], photos.owner, s) for s in ("left", "right"))
    marks = room[first, None] + np.outer(
        room[last] - room[first], np.arange(0.5, _SPREAD) / _SPREAD
    )
    found = np.hstack(
        [
            around(known.place[usable], usable, photos.place, NEAR_IN_TIME),
            np.append(usable, -1)[np.searchsorted(room, marks, "right") - 1],
            around(known.title_place[by_title], by_title, photos.title_place, _NEAR_IN_TITLE),
            *alike,
        ]
    )
    return np.where(known.owner[found] == photos.owner[:, None], found, -1)


def by_others(voters: sparse.csr_array, known: Photos, photos: Photos) -> sparse.csr_array:
    """Photos × known photos, without the entries that share an owner."""
    voters.data *= known.owner[voters.indices] != photos.owner[row_numbers(voters)]
    voters.eliminate_zeros()
    return voters


def as_voters(found: np.ndarray, weights: np.ndarray, known_count: int) -> sparse.csr_array:
    """Neighbours and their weights as a photos × known photos matrix."""
    present = found >= 0
    starts = np.append(0, np.cumsum(present.sum(axis=1))).astype(np.int32)
    values = np.broadcast_to(weights, found.shape)[present].astype(np.float32)
    return sparse.csr_array(
        (values, found[present].astype(np.int32), starts), (len(found), known_count)
    )
