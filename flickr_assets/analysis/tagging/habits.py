"""Which tags the other owners use in one setting, such as a theme or a period."""

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import entries, row_numbers
from flickr_assets.analysis.themes.blocks import cross_count

# A setting says half of what it might when its photos weigh this much.
_DOUBT = 10


class Owners:
    """Which owners have each spelling. Owners are given as rows of `by_owner`."""

    def __init__(self, by_owner: sparse.csr_array) -> None:
        by_owner.sort_indices()
        by_owner.data = np.arange(1, by_owner.nnz + 1, dtype=np.int32)
        self.numbered = by_owner
        self.counts = np.bincount(by_owner.indices, minlength=by_owner.shape[1])

    def pairs(self, owners: np.ndarray, spellings: np.ndarray) -> np.ndarray:
        """A number for each pair of an owner and a spelling, or 0 where the owner lacks it."""
        return entries(self.numbered, owners, spellings)

    def besides(self, owners: np.ndarray, spellings: np.ndarray) -> np.ndarray:
        """How many there are, without the given one."""
        return self.counts[spellings] - (self.pairs(owners, spellings) > 0)


class Habits:
    """An owner's n photos in a setting weigh √n together, so that a prolific one cannot rule."""

    def __init__(
        self,
        tags: sparse.csr_array,
        owners: np.ndarray,
        uses: Owners,
        settings: dict[str, np.ndarray],
    ) -> None:
        """`settings` numbers each photo's from 0, for each kind of setting."""
        is_used = uses.counts > 0
        self._tag_numbers = np.cumsum(is_used) * is_used
        rows = row_numbers(tags)
        numbers, pairs = self._tag_numbers[tags.indices], uses.pairs(owners[rows], tags.indices)
        # For each kind: the weight of all but each owner, of each tag, and of each owner's tag.
        self._tables = {}
        for kind, setting in settings.items():
            # The last column stays empty, for a setting that no known photo is in.
            width, at = setting.max() + 2, setting[rows]
            sizes = cross_count(owners, setting, (uses.numbered.shape[0], width))
            weights = np.sqrt(sizes)
            shares = (1 / weights[owners, setting])[rows]
            self._tables[kind] = (
                weights.sum(axis=0) - weights,
                cross_count(numbers, at, (is_used.sum() + 1, width), shares).astype(np.float32),
                cross_count(pairs, at, (uses.numbered.nnz + 1, width), shares).astype(np.float32),
            )

    def shares(
        self,
        owners: np.ndarray,
        settings: dict[str, np.ndarray],
        tags: np.ndarray,
        pairs: np.ndarray,
    ) -> dict[str, np.ndarray]:
        """For each kind, photos × tags: the share of others' photos in that setting with the tag,
        or in a setting of few photos, nearly its share in "all", which must come first.

        `pairs` is from `Owners.pairs`.
        """
        numbers, shares = self._tag_numbers.take(tags), dict[str, np.ndarray]()
        for kind, (totals, by_anyone, by_owner) in self._tables.items():
            width = totals.shape[1]
            at = np.minimum(settings[kind], width - 1)[:, None]
            uses = by_anyone.take(numbers * width + at) - by_owner.take(pairs * width + at)
            uses = np.maximum(uses, 0) + _DOUBT * shares.get("all", 0)
            shares[kind] = (uses / (totals[owners[:, None], at] + _DOUBT)).astype(np.float32)
        return shares
