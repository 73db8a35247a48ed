"""The step `tag_ranker`: fits the ranker to all of a group's tagged photos, and stores it."""

from dataclasses import replace

import polars as pl

from flickr_assets.algorithms.threads import one_blas_thread
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.photos import encode_group
from flickr_assets.analysis.tagging.ranker import fit_ranker
from flickr_assets.storage.steps import Group, Outcome

# One example for two photos, since more only repeat the same owners.
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 600, 1500


def tag_ranker(group: Group) -> Outcome:
    with one_blas_thread():
        frame, photos, catalogue = encode_group(group)
        frame = frame.join(_strongest_themes(group), "photo_id", "left", maintain_order="left")
        themes = frame["theme"].fill_null(-1).cast(pl.Int64).to_numpy()[photos.row]
        memory = Memory(replace(photos, theme=themes), catalogue)
        count = min(max(len(frame) // 2, _FEWEST_EXAMPLES), _MOST_EXAMPLES)
        ranker = fit_ranker(memory, group.settings.seed, count)
    frames = {
        "tag_ranker_weights": ranker.to_frame(),
        "tag_ranker_photos": frame.select("photo_id", "theme"),
    }
    counts = {"photos": len(frame), "owners": len(memory.owners), "tags": len(memory.popular)}
    return Outcome(frames, {**counts})


def _strongest_themes(group: Group) -> pl.DataFrame:
    best = group["modularity_curves"].filter("is_best").select("k")
    strongest = group["theme_photos"].join(best, "k", "semi").filter("is_strongest")
    return strongest.select("photo_id", "theme")
