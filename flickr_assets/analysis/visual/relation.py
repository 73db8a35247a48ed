"""The visual relation of a group: photos × anchors, into which new photos can be folded."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.threads import one_blas_thread
from flickr_assets.algorithms.visual_neighbours import centres, nearest
from flickr_assets.algorithms.visual_space import Embedding, Scaling
from flickr_assets.analysis.visual.descriptors import FEWEST_PHOTOS, Descriptors, Ids
from flickr_assets.settings import Settings

MOST_ANCHORS = 512
# How many anchors a photo is tied to. Fewer do where each is already the mean of several photos.
TIES_TO_PHOTOS = 10
TIES_TO_CENTRES = 5
# In a small group owner, tags and time all mark the same few outings, and together outvote the
# look. Below this size the weight rises as the group shrinks, to at most so many times.
SMALL_GROUP = 1200
MOST_BOOST = 12.0


@dataclass(frozen=True)
class Anchors:
    """Ties each photo to the few typical looks that it is nearest."""

    embedding: Embedding
    points: np.ndarray
    ties: int

    @classmethod
    def of(cls, photos: Descriptors, embedding: Embedding) -> "Anchors":
        """In a small group every photo is an anchor, which gives the nearest-neighbour graph."""
        points = embedding(photos.sample)
        if len(points) > MOST_ANCHORS:
            return cls(embedding, centres(points, MOST_ANCHORS, rounds=3), TIES_TO_CENTRES)
        return cls(embedding, points, min(TIES_TO_PHOTOS, (len(points) + 1) // 2))

    @property
    def width(self) -> int:
        return len(self.points)

    def entries(self, photos: Descriptors) -> tuple[np.ndarray, np.ndarray]:
        """Each anchor counts by its lead over the first one left out, so none drops abruptly."""
        columns, cosines = nearest(photos.map(self.embedding), self.points, self.ties + 1)
        leads = cosines[:, :-1] - cosines[:, -1:] + 1e-6
        return columns[:, :-1], leads / leads.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Logistic:
    """Lin's matrix: every value standardised, and passed through the logistic function."""

    scaling: Scaling

    @property
    def width(self) -> int:
        return len(self.scaling.mean)

    def entries(self, photos: Descriptors) -> tuple[np.ndarray, np.ndarray]:
        values = (1 + photos.map(self.scaling)) / 2
        return np.broadcast_to(np.arange(self.width, dtype=np.int32), values.shape), values


@dataclass(frozen=True)
class VisualRelation:
    space: str
    columns: Anchors | Logistic
    weight: float
    """`visual.weight`, adjusted to the group's size and the share of it that has features."""

    def rows(self, photo_ids: Ids, features: pl.DataFrame) -> sparse.csr_array:
        """One row for each photo, old or new. It is empty without features in this space."""
        photos = Descriptors.of(photo_ids, features, self.space)
        shape = (len(photo_ids), self.columns.width)
        if not photos:
            return sparse.csr_array(shape)
        with one_blas_thread():
            columns, values = self.columns.entries(photos)
        rows = photos.places.astype(np.int32).repeat(values.shape[1])
        return sparse.csr_array((values.ravel(), (rows, columns.ravel())), shape, np.float64)


def fit_visual_relation(
    photo_ids: Ids, features: pl.DataFrame, settings: Settings, shared: dict | None = None
) -> VisualRelation | None:
    """The relation of these photos. None if it is turned off, or their features say nothing."""
    photos = Descriptors.of(photo_ids, features)
    if len(photos) < FEWEST_PHOTOS or not settings.visual.weight:
        return None
    sample = photos.sample
    if (sample == sample[0]).all():
        return None
    weight = settings.visual.weight * len(photos) / len(photo_ids)
    if settings.visual.relation == "logistic":
        return VisualRelation(photos.space, Logistic(Scaling.of(sample)), weight)
    boost = min(max(SMALL_GROUP / len(photo_ids), 1), MOST_BOOST)
    with one_blas_thread():
        anchors = Anchors.of(photos, photos.embedding(settings.seed, shared).evened())
    return VisualRelation(photos.space, anchors, weight * boost)
