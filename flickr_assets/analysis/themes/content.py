"""What themes are about: the tags that set them apart, their links, and how well photos fit."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from flickr_assets.analysis.themes.blocks import cells, places_in_runs, top_of_cells

_LEAST_LINK = 0.005
_LEAST_TAG_SHARE = 0.03
_LEAST_TAG_LIFT = 1.5
_LIST_LENGTH = 8
_TINY = 1e-30


@dataclass(frozen=True)
class Entries:
    """The non-zeros of a weighted matrix, with the sums that every K needs."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    column_sums: np.ndarray
    row_squares: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Entries":
        found = matrix.tocoo()
        # NumPy would convert narrower indices at every use.
        rows, columns = found.row.astype(np.intp), found.col.astype(np.intp)
        values = found.data.astype(np.float64)
        sums = np.bincount(columns, values, matrix.shape[1])
        return cls(rows, columns, values, sums, np.bincount(rows, values**2, matrix.shape[0]))

    def profiles(self, themes: np.ndarray, k: int) -> np.ndarray:
        """K × features: the sum of the rows of each theme's photos."""
        width = len(self.column_sums)
        return np.bincount(self.places(themes), self.values, k * width).reshape(k, width)

    def places(self, themes: np.ndarray) -> np.ndarray:
        """Where each entry falls in the flattened profiles."""
        return (themes.astype(np.intp) * len(self.column_sums)).take(self.rows) + self.columns

    def likeness(
        self, profiles: np.ndarray, themes: np.ndarray, is_member: np.ndarray | bool
    ) -> np.ndarray:
        """Each photo's cosine with a theme's profile, from which a member is first taken out."""
        met = profiles.take(self.places(themes)) * self.values
        dots = np.bincount(self.rows, met, len(themes))
        own = self.row_squares * is_member
        squares = np.einsum("kf,kf->k", profiles, profiles)[themes] - 2 * dots * is_member + own
        # The floor absorbs the rounding left over where a photo is all there is of a profile.
        squares = np.maximum(squares, 1e-6 * self.row_squares)
        return np.maximum(dots - own, 0) / np.sqrt(squares * self.row_squares + _TINY)


def links(entries: Entries, profiles: np.ndarray) -> dict[str, np.ndarray]:
    """Σ_f P(f) P(theme | f) P(other | f), counted both ways round for two different themes."""
    joint = profiles / (entries.column_sums * entries.column_sums.sum() + _TINY) @ profiles.T
    joint *= 2
    joint.flat[:: len(joint) + 1] /= 2
    themes, others = cells(joint >= _LEAST_LINK)
    themes, others = themes[themes <= others], others[themes <= others]
    return {"theme": themes, "other_theme": others, "probability": joint[themes, others]}


class TagScorer:
    """Finds the tags that are common in a theme and rare in the rest of its group."""

    def __init__(self, tags: Entries, photo_weights: np.ndarray, owners: np.ndarray) -> None:
        self._tags, self._photo_weights = tags, photo_weights
        self._tagged_weights = photo_weights * (tags.row_squares > 0)
        # A tag that only one owner uses is often a name or a camera, so it counts half.
        width = len(tags.column_sums)
        uses = sparse.csr_array((tags.values, (owners[tags.rows], tags.columns)))
        self._credit = 1 - 0.5 ** np.bincount(uses.indices, minlength=width)

    def telling(self, profiles: np.ndarray, themes: np.ndarray) -> dict[str, np.ndarray]:
        k, tags = len(profiles), self._tags
        least = _LEAST_TAG_SHARE * np.bincount(themes, self._photo_weights, k)
        theme, tag = cells(profiles > least[:, None])
        # Shares are of tagged photos, or a theme of untagged ones would make every tag look rare.
        tagged = np.bincount(themes, self._tagged_weights, k)
        mass = profiles[theme, tag]
        inside = mass / tagged[theme]
        outside = (tags.column_sums[tag] - mass) / (tagged.sum() - tagged[theme] + 1e-9)
        scores = ((inside - _LEAST_TAG_LIFT * outside) * self._credit[tag]).astype(np.float32)
        scores *= mass / tags.column_sums[tag]
        is_telling = scores > 0
        theme, tag, rank = top_of_cells(
            theme[is_telling], tag[is_telling], scores[is_telling], _LIST_LENGTH
        )
        counts = np.bincount(tags.places(themes))[theme * profiles.shape[1] + tag]
        return {"theme": theme, "rank": rank, "tag": tag, "photo_count": counts}


def label(tags: list[str]) -> str | None:
    """The first three tags of which none is part of another, as `glacier` is of `glacierbay`."""
    chosen: list[str] = []
    for tag in tags:
        if not any(_repeats(tag, other) for other in chosen):
            chosen.append(tag)
            if len(chosen) == 3:
                break
    return ", ".join(chosen) or None


def _repeats(tag: str, other: str) -> bool:
    short, long = (tag, other) if len(tag) < len(other) else (other, tag)
    return len(short) > 3 and short in long and not short[-1].isdigit()


def typical(
    scores: np.ndarray, themes: np.ndarray, owners: np.ndarray, duplicates: np.ndarray | None
) -> dict[str, np.ndarray]:
    """Each theme's best photos. An owner's score halves with each of their photos that is shown."""
    photos = np.argsort(-scores, kind="stable")
    themes = themes.astype(np.int64)
    if duplicates is not None:
        photos = photos[_turns(themes[photos] * len(scores) + duplicates[photos]) == 0]
    turns = _turns(themes[photos] * (owners.max() + 1) + owners[photos])
    photos, turns = photos[turns < _LIST_LENGTH], turns[turns < _LIST_LENGTH]
    photos = photos[np.lexsort((-scores[photos] * 0.5**turns, themes[photos]))]
    ranks = places_in_runs(themes[photos]) + 1
    photos, ranks = photos[ranks <= _LIST_LENGTH], ranks[ranks <= _LIST_LENGTH]
    return {"theme": themes[photos], "rank": ranks, "photo_id": photos}


def _turns(keys: np.ndarray) -> np.ndarray:
    """How many equal keys come before each one."""
    # Sorting each key with its place is several times quicker than a stable `argsort`.
    ordered, order = np.divmod(np.sort(keys * len(keys) + np.arange(len(keys))), len(keys))
    turns = np.empty(len(keys), np.intp)
    turns[order] = places_in_runs(ordered)
    return turns


def best_fits(relations: list[tuple[Entries, float]], themes: np.ndarray, k: int) -> np.ndarray:
    """Each photo's likeness to its nearest theme, where the average is 1; NaN if it has no data."""
    total, weight_sum = np.zeros(len(themes)), np.zeros(len(themes))
    for entries, weight in relations:
        profiles, nearest = entries.profiles(themes, k), np.zeros(len(themes))
        for theme in range(k):
            likeness = entries.likeness(profiles, np.full(len(themes), theme), themes == theme)
            np.maximum(nearest, likeness, out=nearest)
        has_data = entries.row_squares > 0
        if (average := nearest[has_data].mean()) > 1e-3:
            total += weight * nearest / average
            weight_sum += weight * has_data
    return np.divide(total, weight_sum, out=np.full(len(themes), np.nan), where=weight_sum > 0)
