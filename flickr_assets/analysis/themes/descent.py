"""Where a theme comes from: its parent at one K less, and its past in earlier runs."""

import numpy as np
import polars as pl

from flickr_assets.algorithms.matching import lasting_ids, match
from flickr_assets.analysis.themes.blocks import cross_count, jaccard

# Under a half, so that a theme which splits in two, or merges with its equal, lives on in one.
_LEAST_LIKENESS = 0.3
_LEAST_FLOW = 0.1
_CLEAR_LEAD = 0.01


def branches(shared: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """Numbers for the themes of K + 1, from their cross count with K's themes and K's numbers."""
    likeness = jaccard(shared)
    heirs = np.full(len(earlier) + 1, -1)
    heirs[likeness.argmax(axis=1)] = np.arange(len(earlier))
    # Most often each earlier theme has a clear favourite of its own, and the solver can be spared.
    runners_up, favourites = np.sort(likeness, axis=1)[:, -2:].T
    if (heirs < 0).sum() > 1 or (favourites - runners_up).min() < _CLEAR_LEAD:
        # The small constant gives every earlier theme an heir, even one that has no photos.
        heirs = match(likeness + 1e-9)
    return np.where(heirs >= 0, earlier[heirs], len(earlier))


def flows(shared: np.ndarray) -> dict[str, np.ndarray]:
    """The cells of that cross count which matter to the parent or to the child."""
    smaller = np.minimum(shared.sum(axis=1, keepdims=True), shared.sum(axis=0))
    themes, children = np.nonzero(shared >= np.maximum(_LEAST_FLOW * smaller, 1))
    return {"theme": themes, "child_theme": children, "photo_count": shared[themes, children]}


def follow(
    themes: pl.DataFrame, photos: pl.DataFrame, history: pl.DataFrame, earlier: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The next `theme_history` and `theme_history_photos`, given the last ones.

    `themes` has theme, label and photo_count, from theme 0 on; `photos` has photo_id and theme.
    Themes are compared on the photos that both runs have, so growth alone changes no identity.
    """
    past = {row["lasting_id"]: row for row in history.iter_rows(named=True)}
    both = photos.join(earlier, on="photo_id")
    old_ids, old = np.unique(both["lasting_id"].to_numpy(), return_inverse=True)
    sizes = themes["photo_count"].to_numpy()
    shared = cross_count(old, both["theme"].to_numpy(), (len(old_ids), len(themes)))
    ids = np.zeros(len(themes), np.int32)
    first_unused = max(past, default=0) + 1
    ids[sizes > 0] = lasting_ids(
        old_ids, jaccard(shared)[:, sizes > 0], _LEAST_LIKENESS, first_unused
    )

    revision = max((row["last_revision"] for row in past.values()), default=0)
    is_same = len(both) == len(photos) == len(earlier)
    if not (is_same and np.array_equal(ids[both["theme"].to_numpy()], old_ids[old])):
        revision += 1
    rows = {key: row | {"status": "vanished", "theme": None} for key, row in past.items()}
    for key, theme in zip(ids.tolist(), themes.iter_rows(named=True), strict=True):
        if theme["photo_count"]:
            first = past[key]["first_revision"] if key in past else revision
            rows[key] = theme | {
                "lasting_id": key,
                "status": "new" if first == revision else "persisting",
                "first_revision": first,
                "last_revision": revision,
            }
    members = pl.DataFrame({"photo_id": photos["photo_id"], "lasting_id": ids[photos["theme"]]})
    return pl.DataFrame([rows[key] for key in sorted(rows)], history.schema), members


def forget_lost_tags(history: pl.DataFrame, tags: pl.Series) -> pl.DataFrame:
    """A vanished theme's label must not keep a tag that went with purged or deleted photos."""
    labels: list[list[str]] = [label.split(", ") if label else [] for label in history["label"]]
    known = set(tags.filter(tags.is_in([tag for label in labels for tag in label])))
    kept = [", ".join(tag for tag in label if tag in known) or None for label in labels]
    return history.with_columns(label=pl.Series(kept, dtype=pl.String))
