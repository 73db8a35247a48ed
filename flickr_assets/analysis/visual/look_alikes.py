"""Which photos look alike, and which are all but the same picture."""

import numpy as np
import polars as pl
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from flickr_assets.algorithms.threads import one_blas_thread
from flickr_assets.algorithms.visual_neighbours import EXACT_UP_TO, nearest
from flickr_assets.algorithms.visual_space import Embedding
from flickr_assets.analysis.visual.descriptors import FEWEST_PHOTOS, Descriptors, Ids
from flickr_assets.errors import Skipped
from flickr_assets.storage.steps import Group, Outcome

NEAR_DUPLICATE = 0.93
# Neighbours through which a photo can join a set of near-duplicates.
_LINKS = 8


def look_alikes(group: Group) -> Outcome:
    """The step. It does not read `group_photos`, so new tags or titles leave it fresh."""
    features, count = group["visual_features"], group.settings.visual.look_alikes
    photos = Descriptors.of(features["photo_id"], features)
    with one_blas_thread():
        embedding = _embedding(photos, group.settings.seed, group.shared)
        if embedding is None:
            raise Skipped(f"fewer than {FEWEST_PHOTOS} photos have pixels or vectors that differ")
        points = photos.map(embedding)
        found, cosines = nearest(points, points, max(count + 1, _LINKS))
        originals = _originals(points, found[:, :_LINKS], cosines[:, :_LINKS])

    photo_ids, places = features["photo_id"].gather(photos.places), np.arange(len(photos))
    is_other = (found >= 0) & (found != places[:, None])
    ranks = is_other.cumsum(axis=1)
    photo, column = np.nonzero(is_other & (ranks <= count))
    similarity = cosines[photo, column].clip(-1, 1)
    copies = np.flatnonzero(originals != places)
    frames = {
        "look_alikes": pl.DataFrame(
            {
                "photo_id": photo_ids.gather(photo),
                "rank": ranks[photo, column],
                "look_alike_id": photo_ids.gather(found[photo, column]),
                "similarity": similarity,
                "is_near_duplicate": similarity >= NEAR_DUPLICATE,
            }
        ),
        "near_duplicates": pl.DataFrame(
            {
                "photo_id": photo_ids.gather(copies),
                "original_id": photo_ids.gather(originals[copies]),
            }
        ),
    }
    return Outcome(frames, {"photos": len(photos), "near-duplicates": len(copies)})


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
    with one_blas_thread():
        embedding = _embedding(known, seed) if queries else None
        if embedding is None:
            return places, similarities
        points = known.map(embedding)
        asked = points if query_ids is known_ids else queries.map(embedding)
        found, cosines = nearest(asked, points, count)
    places[queries.places] = np.where(found >= 0, known.places.astype(int)[found], -1)
    similarities[queries.places] = np.where(found >= 0, cosines.clip(-1, 1), 0)
    return places, similarities


def _embedding(photos: Descriptors, seed: int, shared: dict | None = None) -> Embedding | None:
    if len(photos) < FEWEST_PHOTOS:
        return None
    embedding = photos.embedding(seed, shared)
    return embedding if embedding.axes.size else None


def _originals(points: np.ndarray, found: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """For each point, the earliest that it nearly duplicates, or else itself."""
    originals = np.arange(len(points))
    for chain in _chains(found, cosines):
        # A slow pan is a chain of near-duplicates whose ends are not alike.
        while len(chain) > 1:
            is_copy = points[chain[1:]] @ points[chain[0]] >= NEAR_DUPLICATE
            originals[chain[1:][is_copy]] = chain[0]
            chain = chain[1:][~is_copy]
    return originals


def _chains(found: np.ndarray, cosines: np.ndarray) -> list[np.ndarray]:
    """The sets of points linked by near-duplicates, cut short to bound the work on each."""
    point, column = np.nonzero(cosines >= NEAR_DUPLICATE)
    links = sparse.coo_array(
        (np.ones(len(point)), (point, found[point, column])), (len(found), len(found))
    )
    _, labels = connected_components(links, directed=False)
    linked = np.flatnonzero(np.bincount(labels)[labels] > 1)
    linked = linked[np.argsort(labels[linked], kind="stable")]
    return [
        chain[start : start + EXACT_UP_TO]
        for chain in np.split(linked, np.flatnonzero(np.diff(labels[linked])) + 1)
        for start in range(0, len(chain), EXACT_UP_TO)
    ]
