"""Candidate tags for each photo, and the evidence for each: what the scorers read.

What "others" say never includes the photo's owner. So any known photo can stand for a new owner's.
"""

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import entries, row_numbers, sigmoid, top_columns
from flickr_assets.analysis.tagging.likeness import Pairs, next_photos, spread_photos
from flickr_assets.analysis.tagging.memory import Memory, one_hot
from flickr_assets.analysis.tagging.neighbours import around, as_voters, by_others
from flickr_assets.analysis.tagging.photos import DAY, Photos

CANDIDATES = 36
_POPULAR = 24
_NEARBY_DAYS = 8

# Each signal with its weight before any learning, set by judgement.
PRIOR = {
    "constant": -5.0,
    "own_likeliest": 2.0,
    "own_likely": 2.0,
    "own_confidence": 2.0,
    "own_next": 0.5,
    "own_usual": 1.0,
    "own_ever": 0.5,
    "own_from_other_title": -2.0,
    "own_title_only": -2.0,
    "others_share": 3.0,
    "others_count": 1.0,
    "others_usual": 1.0,
    "others_constancy": 0.0,
    "others_by_title": 2.0,
    "others_by_typed": 2.0,
    "others_by_time": 0.5,
    "others_by_theme": 0.5,
    "look_alikes": 2.0,
    "in_title": 1.0,
    "title_phrase_words": -0.5,
    "title_phrase_share": 0.5,
    "title_phrase_tagged": 1.0,
    "title_phrase_untagged": -1.0,
    "title_habit": 2.0,
    "title_clause": 0.5,
    "title_phrase_short": -1.5,
    "title_phrase_digits": -2.0,
    "title_word": 0.0,
    "title_length": 0.0,
    "others_ever": 0.0,
    "is_year": 0.5,
    "year_habit": 3.0,
    "best_likeness": -2.0,
    "owner_constancy": 0.0,
    "owner_tag_count": 0.0,
    "has_typed": 0.0,
    "has_pixels": 0.0,
}


def relevance_signals(
    memory: Memory,
    photos: Photos,
    own: np.ndarray,
    pairs: Pairs,
    likeness: np.ndarray,
    looks: sparse.csr_array,
    *,
    pad: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Photos × candidates (-1 for none), and their signals × photos × candidates.

    `likeness` is the likeness network's logit for each pair. Typed tags are never candidates.
    With `pad`, popular tags that nothing else speaks for fill a short list.
    """
    known = memory.photos
    chance = sigmoid(likeness)
    odds = np.exp(np.clip(likeness, -20, 20), dtype=float)
    likely, likeliest = pairs.voters(pairs.shares(odds)), pairs.voters(pairs.shares(odds**3))
    voters = {
        "own_likeliest": likeliest,
        "own_likely": likely,
        "own_next": as_voters(next_photos(own), np.array(0.5), len(known)),
        "own_usual": _averaging(as_voters(spread_photos(own), np.array(1), len(known)), 0),
        "look_alikes": _averaging(looks.power(4), 0.5),
        **_other_voters(memory, photos, likeliest + looks),
    }
    votes = {name: matrix @ known.tags for name, matrix in voters.items()}
    year = one_hot(photos.year, known.tags.shape[1])
    title_habit = likely @ (memory.titled_counts / (np.diff(memory.phrases.indptr) ** 0.5 + 1))
    candidates = _candidates(memory, photos, votes, year, pad)

    read = _Reader(candidates, known.tags.shape[1])
    signals = {name: read(matrix) for name, matrix in votes.items()}
    phrase_words = read(photos.phrases)
    in_title, is_year = phrase_words > 0, candidates == photos.year[:, None]
    titled = read(likely @ memory.titled_tags)
    best = pairs.greatest(chance)[:, None]
    typical = signals["own_likely"]
    signals |= _by_other_owners(memory, photos, candidates, in_title) | {
        "constant": np.ones(1),
        "own_confidence": best * signals["own_likeliest"],
        "own_ever": typical**0.25,
        "own_from_other_title": titled * ~in_title,
        "own_title_only": (read(likely @ memory.phrases) - titled) * in_title,
        "in_title": in_title,
        "title_phrase_words": np.maximum(phrase_words - 1, 0) / 2,
        "title_phrase_share": phrase_words / np.maximum(np.diff(photos.words.indptr), 1)[:, None],
        "title_habit": in_title * title_habit[:, None],
        "title_clause": read(photos.clauses),
        "title_phrase_short": in_title * memory.is_short[candidates],
        "title_phrase_digits": in_title * memory.has_digit[candidates],
        "title_word": phrase_words == 1,
        "title_length": np.log1p(np.diff(photos.words.indptr))[:, None] / 2,
        "is_year": is_year,
        "year_habit": is_year * (likely @ memory.has_year_tag)[:, None],
        "best_likeness": best,
        "owner_constancy": ((typical**2).sum(1) / (typical.sum(1) + 1e-6))[:, None],
        "owner_tag_count": (likely @ np.log(memory.tag_counts))[:, None] / 3,
        "has_pixels": np.diff(looks.indptr)[:, None] > 0,
        "has_typed": np.diff(photos.tags.indptr)[:, None] > 0,
    }
    for name in ("others_by_title", "others_by_typed", "others_by_time", "others_by_theme"):
        signals[name] = np.sqrt(signals[name])
    stacked = np.empty((len(PRIOR), *candidates.shape), np.float32)
    for layer, name in zip(stacked, PRIOR, strict=True):
        layer[:] = signals[name]
    return candidates, stacked


def _averaging(voters: sparse.csr_array, doubt: float) -> sparse.csr_array:
    """Weights that sum to 1, or to less where they are few beside `doubt`."""
    voters.data /= np.repeat(voters.sum(axis=1) + doubt + 1e-9, np.diff(voters.indptr))
    return voters


def _other_voters(
    memory: Memory, photos: Photos, resembling: sparse.csr_array
) -> dict[str, sparse.csr_array]:
    known = memory.photos
    days = around(known.time[memory.days], memory.days, photos.time, _NEARBY_DAYS)
    gaps = np.abs(known.time[days] - photos.time[:, None]) / DAY
    by_title = by_others(photos.words @ memory.words.speakers, known, photos)
    # A photo's theme is that of the photos it most resembles.
    theme = top_columns((resembling + 0.01 * by_title) @ memory.themes.matrix, 1)[:, 0]
    found = {
        "others_by_title": (by_title, 1.0),
        "others_by_typed": (photos.tags @ memory.tags.speakers, 1.0),
        "others_by_time": (as_voters(days, np.nan_to_num(1 / (1 + gaps / 7)), len(known)), 2.0),
        "others_by_theme": (
            one_hot(theme, memory.themes.matrix.shape[1]) @ memory.themes.speakers,
            0.1,
        ),
    }
    return {
        name: _averaging(by_others(voters, known, photos), doubt)
        for name, (voters, doubt) in found.items()
    }


def _candidates(
    memory: Memory,
    photos: Photos,
    votes: dict[str, sparse.csr_array],
    year: sparse.csr_array,
    pad: bool,
) -> np.ndarray:
    wanted = _POPULAR + np.diff(photos.tags.indptr)[:, None]
    popular = np.tile(memory.popular[: wanted.max()], (len(photos), 1))
    used = entries(memory.uses, memory.owner_rows(photos)[:, None], popular) > 0
    shares = (memory.user_counts[popular] - used) / len(memory.owners)
    popular[np.arange(popular.shape[1]) >= wanted] = -1
    phrases = photos.phrases.copy()
    is_wordy = ~(memory.is_short | memory.has_digit)
    phrases.data = 0.15 / phrases.data**2 * is_wordy[phrases.indices]
    promise = (
        as_voters(popular, shares + 1e-6 * pad, year.shape[1])
        + phrases
        + 0.05 * photos.clauses
        + 0.1 * year
        + votes["own_likely"].sqrt()
        + votes["look_alikes"]
        + votes["others_by_title"]
        + votes["others_by_typed"]
        + 0.3 * votes["others_by_time"]
        - 100 * photos.tags
    )
    promise.data[promise.data < 0] = 0
    promise.eliminate_zeros()
    return top_columns(promise, CANDIDATES)


def _by_other_owners(
    memory: Memory, photos: Photos, candidates: np.ndarray, in_title: np.ndarray
) -> dict[str, np.ndarray]:
    owners = memory.owner_rows(photos)[:, None]
    own = entries(memory.uses, owners, candidates)
    users = memory.user_counts[candidates] - (own > 0)
    weights = np.sqrt(memory.sizes)
    usual = np.maximum((weights @ memory.uses)[candidates] - weights[owners] * own, 0)
    constancy = np.maximum(memory.uses.sum(axis=0)[candidates] - own, 0)
    titles, tagged = np.zeros((2, *candidates.shape))
    rows, tags = owners[np.nonzero(in_title)[0], 0], candidates[in_title]
    for counts, matrix in ((titles, memory.titles), (tagged, memory.titled_uses)):
        counts[in_title] = matrix.sum(axis=0)[tags] - entries(matrix, rows, tags)
    return {
        "others_share": np.sqrt(users / (len(memory.owners) + 1)),
        "others_ever": users > 0,
        "others_count": np.log1p(users) / np.log(len(memory.owners) + 1),
        "others_usual": np.sqrt(usual / (weights.sum() - weights[owners] + 1)),
        "others_constancy": constancy / (users + 1),
        "title_phrase_tagged": tagged / (titles + 1),
        "title_phrase_untagged": (titles - tagged) / (titles + 1),
    }


class _Reader:
    """Reads photos × tags matrices at each photo's candidates."""

    def __init__(self, candidates: np.ndarray, width: int) -> None:
        # Slot 0 and column 0 take whatever is no candidate.
        self.columns = np.zeros(width, np.int64)
        self.columns[candidates] = 1
        self.columns *= np.cumsum(self.columns)
        self.slots = np.zeros((len(candidates), self.columns.max() + 1), np.uint8)
        np.put_along_axis(self.slots, self.columns[candidates], np.arange(1, CANDIDATES + 1), 1)

    def __call__(self, matrix: sparse.csr_array) -> np.ndarray:
        rows = row_numbers(matrix)
        slots = self.slots.take(rows * self.slots.shape[1] + self.columns.take(matrix.indices))
        values = np.zeros((len(self.slots), CANDIDATES + 1), np.float32)
        values.ravel()[rows * (CANDIDATES + 1) + slots] = matrix.data
        return values[:, 1:]
