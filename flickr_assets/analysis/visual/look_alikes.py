"""Which photos look alike, and which are all but the same picture."""

import numpy as np
import polars as pl

from flickr_assets.algorithms.visual_neighbours import nearest
from flickr_assets.analysis.visual.relation import Ids, _values, fit_visual_relation
from flickr_assets.settings import Settings


def nearest_photos(
    query_ids: Ids, known_ids: Ids, features: pl.DataFrame, count: int, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays of queries × count: places in `known_ids`, best first, and their similarities.

    Where there is no neighbour the place is -1 and the similarity 0.
    """
    places = np.full((len(query_ids), count), -1)
    similarities = np.zeros(places.shape, np.float32)
    relation = fit_visual_relation(known_ids, features, Settings(seed=seed))
    if relation:
        rows, queries = _values(query_ids, features, relation.space)
        known, values = _values(known_ids, features, relation.space)
        if len(rows):
            found, cosines = nearest(relation.embedding(queries), relation.embedding(values), count)
            places[rows, : found.shape[1]] = known[found]
            similarities[rows, : found.shape[1]] = cosines
    return places, similarities


def duplicate_sets(photo_ids: Ids, features: pl.DataFrame, seed: int = 0) -> np.ndarray:
    """A number for each photo, which it shares with its near-duplicates and with no other."""
    places, similarities = nearest_photos(photo_ids, photo_ids, features, 5, seed)
    own = np.arange(len(photo_ids))[:, None]
    return np.where(similarities > 0.97, places, own).min(axis=1)
