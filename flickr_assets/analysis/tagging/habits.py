"""Which tags the other owners use in one setting, such as a theme or a period."""

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import entries
from flickr_assets.analysis.tagging.photos import Photos

_SETTING_BITS = 16
# A setting says half of what it might when its photos weigh this much.
_DOUBT = 10


class Habits:
    """An owner's n photos in a setting weigh √n together, so that a prolific one cannot rule."""

    def __init__(self, known: Photos, settings: np.ndarray, tag_numbers: np.ndarray) -> None:
        """`settings` numbers each photo's from 0, and `tag_numbers` the tags in use from 1."""
        keys = known.owner << _SETTING_BITS | settings
        order = np.argsort(keys, kind="stable").astype(np.int32)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        # The last row stays empty, for an owner who has no photo in a setting.
        starts = np.append(starts, [len(known)] * 2).astype(np.int32)
        sizes = np.diff(starts)
        self._keys = keys[order[starts[:-2]]]
        self._weights = np.sqrt(sizes, dtype=np.float32)
        shares = 1 / self._weights.repeat(sizes)
        self._own = sparse.csr_array((shares, order, starts), (len(sizes), len(known))) @ known.tags
        self._own.sort_indices()

        own_settings, width = self._keys % (1 << _SETTING_BITS), tag_numbers.max() + 1
        self._totals = np.append(np.bincount(own_settings, self._weights[:-1]), 0)
        cells = np.repeat(own_settings * width, np.diff(self._own.indptr[:-1]))
        cells += tag_numbers[self._own.indices]
        self._uses = np.bincount(cells, self._own.data, len(self._totals) * width)
        self._tag_numbers, self._width = tag_numbers, width

    def shares(
        self,
        photos: Photos,
        settings: np.ndarray,
        tags: np.ndarray,
        is_own: np.ndarray,
        usual: np.ndarray | float,
    ) -> np.ndarray:
        """Photos × tags: the share of others' photos in that setting with the tag, or in a
        setting of few photos, nearly the `usual` share. `is_own` marks the tags that the
        photo's owner has ever used."""
        keys = photos.owner << _SETTING_BITS | settings
        rows = np.searchsorted(self._keys, keys)
        rows[np.append(self._keys, -1)[rows] != keys] = len(self._keys)
        settings = np.minimum(settings, len(self._totals) - 1)
        uses = self._uses[settings[:, None] * self._width + self._tag_numbers[tags]]
        uses[is_own] -= entries(self._own, rows[np.nonzero(is_own)[0]], tags[is_own])
        totals = self._totals[settings] - self._weights[rows] + _DOUBT
        return ((np.maximum(uses, 0) + _DOUBT * usual) / totals[:, None]).astype(np.float32)
