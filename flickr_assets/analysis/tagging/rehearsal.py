"""The ranker's training examples: known photos, each posed as new, out of fold.

One model must serve three kinds of photo, so the examples mix them: one from a batch whose other
photos are tagged, a known owner's on a new day, and a new owner's.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import row_numbers
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.neighbours import MOST_OWN_PHOTOS
from flickr_assets.analysis.tagging.photos import Photos

_FOLDS = 2
# Each kind's share of the examples.
_IN_A_BATCH, _ON_A_NEW_DAY, _BY_A_NEW_OWNER = 0.3, 0.3, 0.4
_SHARE_WITH_TYPED_TAGS = 0.15
_SHARE_WITHOUT_PIXELS = 0.15


@dataclass(frozen=True)
class Examples:
    photos: Photos
    """Their tags are the few that are taken as typed."""
    truth: sparse.csr_array
    own: np.ndarray
    looks: sparse.csr_array


def rehearse(memory: Memory, seed: int, count: int) -> Examples:
    """At most `count` examples."""
    known, rng = memory.photos, np.random.default_rng(seed)
    rows, folds, visible = _draw_folds(memory, rng, count)
    posed = known.take(rows)

    typed = posed.tags.copy()
    is_typing = rng.random(len(rows)) < _SHARE_WITH_TYPED_TAGS
    typed.data *= is_typing[row_numbers(typed)] & (rng.random(typed.nnz) < 0.4)
    typed.eliminate_zeros()
    photos = replace(posed, tags=typed)

    own = np.full((len(rows), MOST_OWN_PHOTOS), -1)
    for fold, shown in enumerate(visible[:_FOLDS]):
        found = memory.own_photos(photos.take(np.flatnonzero(folds == fold)), shown)
        own[folds == fold, : found.shape[1]] = found
    looks = memory.look_alikes(photos)
    asking, found = row_numbers(looks), looks.indices
    looks.data *= (known.owner[found] != photos.owner[asking]) | visible[folds[asking], found]
    looks.data *= (rng.random(len(rows)) > _SHARE_WITHOUT_PIXELS)[asking]
    looks.eliminate_zeros()
    return Examples(photos, posed.tags, own, looks)


def _draw_folds(
    memory: Memory, rng: np.random.Generator, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The photos to pose, each one's fold, and folds × photos: which of its owner's it may see."""
    day = np.unique(memory.photos.day, return_inverse=True)[1]
    owner = memory.owner_rows(memory.photos)
    day_size, owner_size = np.bincount(day)[day], memory.sizes[owner]
    # Each fold hides a third of the days.
    day_fold = rng.permutation(day.max() + 1)[day] % 3

    def draw(weights: np.ndarray, share: float) -> np.ndarray:
        possible = np.flatnonzero(weights)
        waits = rng.exponential(size=len(possible)) / weights[possible]
        return possible[np.argsort(waits)[: round(share * count)]]

    # A batch's photos repeat one lesson, so large batches and owners are drawn less often.
    drawn, visible = [], np.zeros((_FOLDS + 1, len(day)), bool)
    for fold in range(_FOLDS):
        is_new_day = day_fold == fold
        is_lone = ~is_new_day & (rng.random(len(day)) < 0.25)
        visible[fold] = ~(is_new_day | is_lone)
        is_known = np.bincount(owner, visible[fold])[owner] > 0
        in_batch = draw(is_lone * day_size**-0.25, _IN_A_BATCH / _FOLDS)
        chances = is_new_day * is_known * day_size**-0.5 * owner_size**-0.25
        new_day = draw(chances, _ON_A_NEW_DAY / _FOLDS)
        drawn.append(np.append(in_batch, new_day))
    drawn.append(draw(owner_size**-0.75, _BY_A_NEW_OWNER))
    folds = np.repeat(np.arange(_FOLDS + 1), [len(rows) for rows in drawn])
    return np.concatenate(drawn), folds, visible
