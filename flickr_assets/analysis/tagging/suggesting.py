"""Suggestions for new photos from a fitted ranker. Nothing here loads Numba."""

import numpy as np
import polars as pl

from flickr_assets.analysis.tagging.elsewhere import NOWHERE
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.photos import encode, with_looks
from flickr_assets.analysis.tagging.ranker import Ranker

_COLUMNS = {"photo_id": pl.String, "rank": pl.Int64, "tag": pl.String, "score": pl.Float64}


def suggest(
    ranker: Ranker,
    known: pl.DataFrame,
    new: pl.DataFrame,
    features: pl.DataFrame,
    elsewhere: pl.DataFrame = NOWHERE,
) -> pl.DataFrame:
    """`photo_id, rank, tag, score` for the new photos, in their order. Their tags count as typed.

    Both frames are shaped as `group_photos`; `features` holds rows of `visual_features` for either.
    `elsewhere` is a result of `tags_elsewhere`.
    """
    if new.is_empty():
        return pl.DataFrame(schema=_COLUMNS)
    photos, catalogue = encode(known, new, elsewhere)
    photo_ids = pl.concat([known["photo_id"], new["photo_id"]])
    photos = with_looks(photos, photo_ids, features, known["photo_id"])
    is_new = photos.row >= len(known)
    asking = photos.take(np.flatnonzero(is_new))
    memory = Memory(photos.take(np.flatnonzero(~is_new)), catalogue)
    tags, chances = ranker.rank(memory, asking, memory.look_alikes(asking))
    order = np.argsort(asking.row)
    places, ranks = np.nonzero(tags[order] >= 0)
    rows = order[places]
    return pl.DataFrame(
        {
            "photo_id": photo_ids[asking.row[rows]],
            "rank": ranks + 1,
            "tag": catalogue.spellings[tags[rows, ranks]],
            "score": chances[rows, ranks].astype(float).round(4),
        }
    )
