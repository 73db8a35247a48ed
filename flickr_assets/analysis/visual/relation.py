"""The visual relation of a group: photos × anchors, into which new photos can be folded."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.visual_neighbours import nearest
from flickr_assets.algorithms.visual_space import Embedding, fit_embedding
from flickr_assets.settings import Settings

Ids = Sequence[str] | pl.Series


def _values(photo_ids: Ids, features: pl.DataFrame, space: str) -> tuple[np.ndarray, np.ndarray]:
    rows = (
        pl.DataFrame({"photo_id": pl.Series(photo_ids, dtype=pl.String)})
        .with_row_index()
        .join(features.filter(pl.col("space") == space), on="photo_id", maintain_order="left")
    )
    return rows["index"].to_numpy(), np.array(rows["features"].to_list(), np.float32)


@dataclass(frozen=True)
class VisualRelation:
    space: str
    embedding: Embedding
    anchors: np.ndarray
    weight: float

    def rows(self, photo_ids: Ids, features: pl.DataFrame) -> sparse.csr_array:
        """One row a photo, summing to 1, or empty where it has no features in this space."""
        places, values = _values(photo_ids, features, self.space)
        shape = (len(photo_ids), len(self.anchors))
        if not len(places):
            return sparse.csr_array(shape)
        found, _ = nearest(self.embedding(values), self.anchors, 6)
        count = found.shape[1]
        return sparse.csr_array(
            (np.full(found.size, 1 / count), (places.repeat(count), found.ravel())), shape=shape
        )


def fit_visual_relation(
    photo_ids: Ids, features: pl.DataFrame, settings: Settings
) -> VisualRelation | None:
    """The relation of these photos, or None if it is turned off or too few have features."""
    if features.is_empty() or not settings.visual.weight:
        return None
    space = features["space"].mode().sort()[0]
    places, values = _values(photo_ids, features, space)
    if len(places) < 3:
        return None
    embedding = fit_embedding(values[:1000])
    weight = settings.visual.weight * len(places) / len(photo_ids)
    return VisualRelation(space, embedding, embedding(values[:1000]), weight)
