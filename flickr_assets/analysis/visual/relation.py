"""The visual relation of a group: photos × anchors, into which new photos can be folded."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.visual_neighbours import centres, nearest
from flickr_assets.algorithms.visual_space import Embedding, Scaling
from flickr_assets.analysis.visual.descriptors import FEWEST_PHOTOS, Descriptors, Ids, one_thread
from flickr_assets.settings import Settings

MOST_ANCHORS = 512
ANCHORS_OF_PHOTO = 6


@dataclass(frozen=True)
class Anchors:
    """Ties each photo to the few typical looks that it is nearest."""

    embedding: Embedding
    points: np.ndarray

    @classmethod
    def of(cls, photos: Descriptors, seed: int) -> "Anchors":
        """In a small group every photo is an anchor, which gives the nearest-neighbour graph."""
        embedding = photos.embedding(seed)
        points = embedding(photos.sample())
        if len(points) > MOST_ANCHORS:
            points = centres(points, MOST_ANCHORS, rounds=3)
        return cls(embedding, points)

    @property
    def width(self) -> int:
        return len(self.points)

    def entries(self, photos: Descriptors) -> tuple[np.ndarray, np.ndarray]:
        count = min(ANCHORS_OF_PHOTO, max(2, self.width // 4))
        columns, _ = nearest(photos.map(self.embedding), self.points, count)
        return columns, np.full(columns.shape, 1 / count)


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
    """`visual.weight`, in proportion to the share of photos that have features."""

    def rows(self, photo_ids: Ids, features: pl.DataFrame) -> sparse.csr_array:
        """One row for each photo, old or new. It is empty without features in this space."""
        photos = Descriptors.of(photo_ids, features, self.space)
        shape = (len(photo_ids), self.columns.width)
        if not photos:
            return sparse.csr_array(shape)
        with one_thread():
            columns, values = self.columns.entries(photos)
        rows = photos.places.astype(np.int32).repeat(values.shape[1])
        return sparse.csr_array((values.ravel(), (rows, columns.ravel())), shape, np.float64)


def fit_visual_relation(
    photo_ids: Ids, features: pl.DataFrame, settings: Settings
) -> VisualRelation | None:
    """The relation of these photos. None if it is turned off, or their features say nothing."""
    photos = Descriptors.of(photo_ids, features)
    if len(photos) < FEWEST_PHOTOS or not settings.visual.weight:
        return None
    sample = photos.sample()
    if (sample == sample[0]).all():
        return None
    with one_thread():
        is_papers = settings.visual.relation == "logistic"
        columns = Logistic(Scaling.of(sample)) if is_papers else Anchors.of(photos, settings.seed)
    weight = settings.visual.weight * len(photos) / len(photo_ids)
    return VisualRelation(photos.space, columns, weight)
