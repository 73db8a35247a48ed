"""The step `tag_ranker`, and suggestions from what it stored."""

import numpy as np
import polars as pl

from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.photos import encode, main_clock, most_telling
from flickr_assets.analysis.tagging.ranker import Ranker, fit_ranker
from flickr_assets.storage.steps import Group, Outcome


def tag_ranker(group: Group) -> Outcome:
    frame = most_telling(group["group_photos"], group.settings.tagging.max_photos)
    frame = frame.join(_strongest_themes(group), "photo_id", "left", maintain_order="left")
    memory = Memory(*encode(frame, group["visual_features"], main_clock(frame)))
    frames = {
        "tag_ranker_weights": fit_ranker(memory, group.settings.seed).to_frame(),
        "tag_ranker_photos": frame.select("photo_id", "theme"),
    }
    counts = {"photos": len(frame), "owners": len(memory.owners), "tags": len(memory.popular)}
    return Outcome(frames, {**counts})


def _strongest_themes(group: Group) -> pl.DataFrame:
    best = group["modularity_curves"].filter("is_best").select("k")
    strongest = group["theme_photos"].join(best, "k", "semi").filter("is_strongest")
    return strongest.select("photo_id", "theme")


def suggest(
    ranker: Ranker, known: pl.DataFrame, new: pl.DataFrame, features: pl.DataFrame
) -> pl.DataFrame:
    """`photo_id, rank, tag, score` for the new photos, in their order. Their tags count as typed.

    Both frames are shaped as `group_photos`; `features` holds rows of `visual_features` for either.
    """
    photos, catalogue = encode(pl.concat([known, new], how="diagonal"), features, main_clock(known))
    is_new = photos.row >= len(known)
    asking = photos.take(np.flatnonzero(is_new))
    tags, chances = ranker.rank(Memory(photos.take(np.flatnonzero(~is_new)), catalogue), asking)
    order = np.argsort(asking.row)
    places, ranks = np.nonzero(tags[order] >= 0)
    rows = order[places]
    return pl.DataFrame(
        {
            "photo_id": catalogue.photo_ids[asking.row[rows]],
            "rank": ranks + 1,
            "tag": catalogue.spellings[tags[rows, ranks]],
            "score": chances[rows, ranks].astype(float).round(4),
        }
    )
