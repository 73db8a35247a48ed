"""The tagged photos that suggestions draw on, indexed once for every signal."""

from functools import cached_property

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import one_hot
from flickr_assets.algorithms.visual_neighbours import nearest
from flickr_assets.analysis.tagging.habits import Habits, Owners
from flickr_assets.analysis.tagging.neighbours import Terms, as_voters, own_photos
from flickr_assets.analysis.tagging.photos import Catalogue, Photos

_LOOK_ALIKES = 16
_ERAS = 4


class Memory:
    def __init__(self, photos: Photos, catalogue: Catalogue) -> None:
        self.photos = photos
        self.catalogue = catalogue
        self.words = Terms(photos.words, photos)
        self.titled_tags = photos.tags.multiply(photos.phrases)
        self.tag_counts = np.diff(photos.tags.indptr)
        self.titled_counts = np.diff(self.titled_tags.indptr)
        is_year = photos.tags.indices == photos.year.repeat(self.tag_counts)
        self.has_year_tag = np.add.reduceat(is_year, photos.tags.indptr[:-1])

        # One photo speaks for each owner's day.
        starts = np.flatnonzero(np.diff(photos.day, prepend=-1))
        speakers = (starts + np.append(starts[1:], len(photos))) // 2
        speakers = speakers[~np.isnan(photos.time[speakers])]
        self.days = speakers[np.argsort(photos.time[speakers], kind="stable")]
        self._era_starts = photos.time[self.days[:: len(self.days) // _ERAS + 1]][1:]

        # The last row stays empty, for every owner who is not known.
        self.owners, sizes = np.unique(photos.owner, return_counts=True)
        self.sizes = np.append(sizes, 0)
        by_owner = sparse.csr_array(
            (
                np.ones(len(photos), np.float32),
                np.arange(len(photos), dtype=np.int32),
                np.cumsum(np.append(0, self.sizes), dtype=np.int32),
            )
        )
        self.uses = Owners(by_owner @ photos.tags)
        self.titles = Owners(by_owner @ photos.phrases)
        self.titled_uses = Owners(by_owner @ self.titled_tags)
        used = np.flatnonzero(self.uses.counts)
        self.popular = used[np.argsort(-self.uses.counts[used], kind="stable")]

        self.themes = one_hot(photos.theme, photos.theme.max() + 2)
        settings = self.settings(photos, photos.theme)
        self.habits = Habits(photos.tags, self.owner_rows(photos), self.uses, settings)

    @cached_property
    def tags(self) -> Terms:
        return Terms(self.photos.tags, self.photos)

    def settings(self, photos: Photos, themes: np.ndarray) -> dict[str, np.ndarray]:
        """Each photo's setting, for each kind of `habits`. An undated one is in the latest era."""
        return {
            "all": np.zeros(len(photos), int),
            "era": np.searchsorted(self._era_starts, photos.time),
            "style": photos.style,
            "theme": themes + 1,
        }

    def own_photos(self, photos: Photos, visible: np.ndarray) -> np.ndarray:
        """For each photo, some of its owner's among those visible."""
        alike = [self.words.nearby(photos.words, photos, visible)]
        if photos.tags.nnz:
            alike.append(self.tags.nearby(photos.tags, photos, visible))
        return own_photos(self.photos, photos, visible, *alike)

    def look_alikes(self, photos: Photos) -> sparse.csr_array:
        """Photos × known photos: the similarity of each photo's nearest few, itself apart."""
        known = self.photos
        asking, seen = (np.flatnonzero(some.look.any(axis=1)) for some in (photos, known))
        found = np.full((len(photos), _LOOK_ALIKES), -1)
        similarities = np.zeros(found.shape, np.float32)
        if len(asking) and len(seen):
            places, similarities[asking] = nearest(
                photos.look[asking], known.look[seen], _LOOK_ALIKES
            )
            found[asking] = seen[places]
            found[(known.photo[found] == photos.photo[:, None]) | (similarities <= 0)] = -1
        return as_voters(found, similarities, len(known))

    def owner_rows(self, photos: Photos) -> np.ndarray:
        """Each photo's row in the matrices that are by owner."""
        rows = np.searchsorted(self.owners, photos.owner)
        return np.where(np.append(self.owners, -1)[rows] == photos.owner, rows, len(self.owners))
