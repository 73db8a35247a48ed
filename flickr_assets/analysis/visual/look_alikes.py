"""Which photos look alike, and which are all but the same picture."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from flickr_assets.algorithms.threads import one_blas_thread
from flickr_assets.algorithms.visual_neighbours import EXACT_UP_TO, nearest
from flickr_assets.analysis.visual.descriptors import FEWEST_PHOTOS, Descriptors, Ids
from flickr_assets.errors import Skipped
from flickr_assets.storage.steps import Group, Outcome

NEAR_DUPLICATE = 0.93


def look_alikes(group: Group) -> Outcome:
    """The step. It does not read `group_photos`, so new tags or titles leave it fresh."""
    features, count = group["visual_features"], group.settings.visual.look_alikes
    photo_ids = features["photo_id"].sort()
    places, similarities = nearest_photos(
        photo_ids, photo_ids, features, count + 1, group.settings.seed
    )
    is_other = (places >= 0) & (places != np.arange(len(places))[:, None])
    ranks = is_other.cumsum(axis=1)
    photo, column = np.nonzero(is_other & (ranks <= count))
    if not len(photo):
        raise Skipped(f"fewer than {FEWEST_PHOTOS} photos have pixels or vectors that differ")
    similarity = similarities[photo, column]
    table = pl.DataFrame(
        {
            "photo_id": photo_ids.gather(photo),
            "rank": ranks[photo, column],
            "look_alike_id": photo_ids.gather(places[photo, column]),
            "similarity": similarity,
            "is_near_duplicate": similarity >= NEAR_DUPLICATE,
        }
    )
    duplicated = table.filter("is_near_duplicate")["photo_id"].n_unique()
    return Outcome(
        {"look_alikes": table},
        {"photos": table["photo_id"].n_unique(), "photos with a near-duplicate": duplicated},
    )


def nearest_photos(
    query_ids: Ids, known_ids: Ids, features: pl.DataFrame, count: int, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays of queries × count: places in `known_ids`, best first, and their similarities.

    Only the known photos decide what is similar. Without a neighbour they hold -1 and 0.
    """
    places = np.full((len(query_ids), count), -1)
    similarities = np.zeros(places.shape, np.float32)
    known = Descriptors.of(known_ids, features)
    queries = Descriptors.of(query_ids, features, known.space)
    if len(known) < FEWEST_PHOTOS or not queries:
        return places, similarities
    with one_blas_thread():
        embedding = known.embedding(seed)
        if not embedding.axes.size:
            return places, similarities
        points = known.map(embedding)
        asked = points if query_ids is known_ids else queries.map(embedding)
        found, cosines = nearest(asked, points, count)
    places[queries.places] = np.where(found >= 0, known.places.astype(int)[found], -1)
    similarities[queries.places] = np.where(found >= 0, cosines.clip(-1, 1), 0)
    return places, similarities


def duplicate_sets(photo_ids: Ids, features: pl.DataFrame, seed: int = 0) -> np.ndarray:
    """For each photo, the place of the earliest that it nearly duplicates, or else its own."""
    sets = np.arange(len(photo_ids))
    photos = Descriptors.of(photo_ids, features)
    if len(photos) < FEWEST_PHOTOS:
        return sets
    with one_blas_thread():
        points = photos.map(photos.embedding(seed))
        for chain in _chains(points):
            # A slow pan is a chain of near-duplicates whose ends are not alike.
            while len(chain) > 1:
                is_copy = points[chain[1:]] @ points[chain[0]] >= NEAR_DUPLICATE
                sets[photos.places[chain[1:][is_copy]]] = photos.places[chain[0]]
                chain = chain[1:][~is_copy]
    return sets


def _chains(points: np.ndarray) -> list[np.ndarray]:
    """The sets of points linked by near-duplicates, cut short to bound the work on each."""
    found, cosines = nearest(points, points, 8)
    point, column = np.nonzero(cosines >= NEAR_DUPLICATE)
    links = sparse.coo_array(
        (np.ones(len(point)), (point, found[point, column])), (len(points), len(points))
    )
    _, labels = connected_components(links, directed=False)
    linked = np.flatnonzero(np.bincount(labels)[labels] > 1)
    linked = linked[np.argsort(labels[linked], kind="stable")]
    return [
        chain[start : start + EXACT_UP_TO]
        for chain in np.split(linked, np.flatnonzero(np.diff(labels[linked])) + 1)
        for start in range(0, len(chain), EXACT_UP_TO)
    ]
