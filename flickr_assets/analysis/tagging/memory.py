"""The tagged photos that suggestions draw on, indexed once for every signal."""

import numpy as np
from scipy import sparse

from flickr_assets.analysis.tagging.neighbours import Terms, as_voters
from flickr_assets.analysis.tagging.photos import Catalogue, Photos

_LOOK_ALIKES = 24


def one_hot(columns: np.ndarray, width: int) -> sparse.csr_array:
    """A row for each entry, with a 1 in that column, or empty for -1."""
    present = columns >= 0
    starts = np.append(0, np.cumsum(present)).astype(np.int32)
    ones = np.ones(present.sum(), np.float32)
    return sparse.csr_array(
        (ones, columns[present].astype(np.int32), starts), (len(columns), width)
    )


class Memory:
    def __init__(self, photos: Photos, catalogue: Catalogue) -> None:
        self.photos = photos
        self.catalogue = catalogue
        self.is_short = np.append(catalogue.spellings.str.len_bytes() < 4, False)
        self.has_digit = np.append(catalogue.spellings.str.contains("[0-9]"), False)
        self.words = Terms(photos.words, photos)
        self.tags = Terms(photos.tags, photos)
        self.themes = Terms(one_hot(photos.theme, photos.theme.max() + 2), photos)
        self.phrases = photos.phrases.sign()
        self.titled_tags = photos.tags.multiply(self.phrases)
        self.tag_counts = np.diff(photos.tags.indptr)
        self.titled_counts = np.diff(self.titled_tags.indptr)
        self.has_year_tag = photos.tags.multiply(one_hot(photos.year, photos.tags.shape[1])).sum(1)

        # One photo speaks for each owner's day.
        starts = np.flatnonzero(np.diff(photos.day, prepend=-1))
        speakers = (starts + np.append(starts[1:], len(photos))) // 2
        speakers = speakers[~np.isnan(photos.time[speakers])]
        self.days = speakers[np.argsort(photos.time[speakers], kind="stable")]

        # The last row stays empty, for every owner who is not known.
        self.owners, numbers, sizes = np.unique(
            photos.owner, return_inverse=True, return_counts=True
        )
        by_owner = one_hot(numbers, len(sizes) + 1).T.tocsr()
        self.sizes = np.append(sizes, 0)
        self.uses = by_owner @ photos.tags
        self.uses.data /= np.repeat(sizes, np.diff(self.uses.indptr)[:-1])
        self.titles = (by_owner @ self.phrases).sign()
        self.titled_uses = (by_owner @ self.titled_tags).sign()
        for matrix in (self.uses, self.titles, self.titled_uses):
            matrix.sort_indices()
        self.user_counts = np.bincount(self.uses.indices, minlength=self.uses.shape[1])
        used = np.flatnonzero(self.user_counts)
        self.popular = used[np.argsort(-self.user_counts[used], kind="stable")]

    def look_alikes(self, photos: Photos) -> sparse.csr_array:
        """Photos × known photos: the similarity of each photo's nearest few, itself apart."""
        ids, features = self.catalogue.photo_ids, self.catalogue.features
        if features.is_empty():
            return sparse.csr_array((len(photos), len(self.photos)), dtype=np.float32)
        from flickr_assets.analysis.visual.look_alikes import nearest_photos

        found, similarities = nearest_photos(
            ids[photos.row], ids[self.photos.row], features, _LOOK_ALIKES
        )
        found[(self.photos.photo[found] == photos.photo[:, None]) | (similarities <= 0)] = -1
        return as_voters(found, similarities, len(self.photos))

    def owner_rows(self, photos: Photos) -> np.ndarray:
        """Each photo's row in the matrices that are by owner."""
        rows = np.searchsorted(self.owners, photos.owner)
        return np.where(np.append(self.owners, -1)[rows] == photos.owner, rows, len(self.owners))
