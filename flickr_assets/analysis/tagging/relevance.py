"""Candidate tags for each photo, and the evidence for each: what the scorers read.

What "others" say never includes the photo's owner. So any known photo can stand for a new owner's.
"""

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.ranking import one_hot, row_numbers, sigmoid, top_columns
from flickr_assets.analysis.tagging.likeness import Pairs, next_photos
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.neighbours import around, as_voters, by_others
from flickr_assets.analysis.tagging.photos import DAY, Photos
from flickr_assets.analysis.tagging.titles import FILE_NAME

CANDIDATES = 32
_POPULAR = 20
_NEARBY_DAYS = 8
# Votes below these shares are not worth counting: a photo's, and a candidate's.
_LEAST_VOICE = 0.002
_LEAST_PROMISE = 0.03
_PROMISES = {
    "look_alikes": 1.0,
    "others_by_title": 1.0,
    "others_by_typed": 1.0,
    "others_by_time": 0.3,
}


def relevance_signals(
    memory: Memory,
    photos: Photos,
    own: np.ndarray,
    pairs: Pairs,
    likeness: np.ndarray,
    looks: sparse.csr_array,
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Photos × candidates (-1 for none), and their signals, which broadcast to that shape.

    `likeness` is the logit of each pair's likeness. Typed tags are never candidates.
    """
    known = memory.photos
    odds = np.exp(np.clip(likeness, -20, 20), dtype=float)
    likely, likeliest = (pairs.voters(pairs.shares(odds**power), _LEAST_VOICE) for power in (1, 3))
    voters = {
        "own_likeliest": likeliest,
        "own_likely": likely,
        "own_next": as_voters(next_photos(own), np.array(0.5), len(known)),
        "look_alikes": _averaging(looks.power(4), 0.5),
        **_other_voters(memory, photos),
    }
    votes = {name: matrix @ known.tags for name, matrix in voters.items() if matrix.nnz}
    inflected = _inflected(memory, photos)
    candidates = _candidates(memory, photos, votes, inflected)

    read = _Reader(candidates, known.tags.shape[1])
    nothing = np.zeros((len(photos), 1), np.float32)
    signals = dict.fromkeys(voters, nothing) | {name: read(found) for name, found in votes.items()}
    in_title, is_year = read(photos.phrases) > 0, candidates == photos.year[:, None]
    titled = read(likely @ memory.titled_tags)
    title_habit = likely @ (memory.titled_counts / (np.diff(known.phrases.indptr) ** 0.5 + 1))
    elsewhere = np.sqrt(read(photos.elsewhere))
    best = pairs.greatest(sigmoid(likeness))[:, None]

    # A photo's theme is that of the photos it most resembles.
    resembling = likeliest + looks + 0.01 * voters["others_by_title"]
    themes = top_columns(resembling @ memory.themes, 1)[:, 0]
    owners = memory.owner_rows(photos)[:, None]
    used = memory.uses.pairs(owners, candidates)
    users = (memory.uses.counts.take(candidates) - (used > 0)).astype(np.float32)
    shares = memory.habits.shares(owners[:, 0], memory.settings(photos, themes), candidates, used)
    usual = shares["all"]
    untagged = np.zeros(candidates.shape, np.float32)
    titled_at = owners[np.nonzero(in_title)[0], 0], candidates[in_title]
    titles = memory.titles.besides(*titled_at)
    untagged[in_title] = (titles - memory.titled_uses.besides(*titled_at)) / (titles + 1)

    return candidates, signals | {
        "constant": np.ones(1),
        "own_confidence": best * signals["own_likeliest"],
        "own_ever": np.sqrt(np.sqrt(signals["own_likely"])),
        "own_both_sides": signals["own_next"] > 0.9,
        "own_from_other_title": titled * ~in_title,
        "own_title_only": (read(likely @ known.phrases) - titled) * in_title,
        "own_in_title": in_title & (signals["own_likely"] > 0.01),
        "own_title_habit": in_title * np.sqrt(np.minimum(title_habit, 1))[:, None],
        "own_year_habit": is_year * (likely @ memory.has_year_tag)[:, None],
        "own_tag_count": (likely @ np.log(memory.tag_counts))[:, None] / 3,
        "elsewhere": elsewhere,
        "elsewhere_lasting": elsewhere * read(photos.lasting),
        "elsewhere_and_here": elsewhere * (users > 0),
        "elsewhere_and_common": elsewhere * _stretched(usual),
        "has_elsewhere": np.diff(photos.elsewhere.indptr)[:, None] > 0,
        "best_likeness": best,
        "others_ever": users > 0,
        "others_count": np.log1p(users) / np.float32(np.log(len(memory.owners) + 1)),
        "others_in_era": _stretched(shares["era"]),
        "others_in_style": np.sqrt(shares["style"]),
        "others_in_theme": np.sqrt(shares["theme"]) - np.sqrt(usual),
        "others_by_time": _stretched(signals["others_by_time"]),
        "others_by_title": _stretched(signals["others_by_title"]),
        "others_by_title_only": np.maximum(signals["others_by_title"] - usual, 0),
        "others_by_typed": np.sqrt(signals["others_by_typed"]),
        "look_alikes": np.sqrt(signals["look_alikes"]),
        "look_alikes_only": np.maximum(signals["look_alikes"] - usual, 0),
        "in_title": in_title,
        "title_name": read(photos.names),
        "title_inflected": read(inflected),
        "title_length": in_title * np.minimum(memory.catalogue.lengths[candidates] / 12, 1),
        "title_digits": in_title & memory.catalogue.has_digit[candidates],
        "title_of_file": in_title & (photos.style == FILE_NAME)[:, None],
        "title_others_tag": in_title & (users > 0),
        "title_others_share": in_title * _stretched(usual),
        "title_others_omit": untagged,
        "is_year": is_year,
        "has_pixels": np.diff(looks.indptr)[:, None] > 0,
        "has_typed": np.diff(photos.tags.indptr)[:, None] > 0,
    }


def _stretched(shares: np.ndarray) -> np.ndarray:
    """About a logarithm, down to a share of 1 in 200."""
    return np.log1p(200 * shares) / 4


def _averaging(voters: sparse.csr_array, doubt: float) -> sparse.csr_array:
    """Weights that sum to 1, or to less where they are few beside `doubt`."""
    rows = row_numbers(voters)
    voters.data /= np.bincount(rows, voters.data)[rows] + doubt
    return voters


def _other_voters(memory: Memory, photos: Photos) -> dict[str, sparse.csr_array]:
    known = memory.photos
    days = around(known.time[memory.days], memory.days, photos.time, _NEARBY_DAYS)
    gaps = np.abs(known.time[days] - photos.time[:, None]) / DAY
    by_typed = sparse.csr_array((len(photos), len(known)), dtype=np.float32)
    found = {
        "others_by_title": (photos.words @ memory.words.speakers, 1.0),
        "others_by_typed": (photos.tags @ memory.tags.speakers if photos.tags.nnz else by_typed, 1),
        "others_by_time": (as_voters(days, np.nan_to_num(1 / (1 + gaps / 7)), len(known)), 2.0),
    }
    return {
        name: _averaging(by_others(voters, known, photos), doubt)
        for name, (voters, doubt) in found.items()
    }


def _inflected(memory: Memory, photos: Photos) -> sparse.csr_array:
    """The tags of other owners that are a phrase of the title with a final s added or dropped."""
    tags = memory.catalogue.inflections[photos.phrases.indices]
    owners = memory.owner_rows(photos)[row_numbers(photos.phrases)]
    is_used = memory.uses.counts[tags] > 0
    is_used[is_used] = memory.uses.besides(owners[is_used], tags[is_used]) > 0
    starts = np.append(0, np.cumsum(is_used))[photos.phrases.indptr].astype(np.int32)
    ones = np.ones(is_used.sum(), np.float32)
    return sparse.csr_array((ones, tags[is_used], starts), photos.phrases.shape)


def _candidates(
    memory: Memory, photos: Photos, votes: dict[str, sparse.csr_array], inflected: sparse.csr_array
) -> np.ndarray:
    """The tags with the most promise. Popular ones fill a list that nothing else does."""
    catalogue, width = memory.catalogue, photos.tags.shape[1]
    owners = memory.owner_rows(photos)
    wanted = _POPULAR + np.diff(photos.tags.indptr)[:, None]
    popular = np.tile(memory.popular[: wanted.max()], (len(photos), 1))
    distinct, places = np.unique(owners, return_inverse=True)
    shares = (memory.uses.besides(distinct[:, None], popular[0]) / len(memory.owners))[places]
    popular[np.arange(popular.shape[1]) >= wanted] = -1

    phrases = photos.phrases.copy()
    is_wordy = (catalogue.lengths[phrases.indices] > 3) & ~catalogue.has_digit[phrases.indices]
    is_tag = memory.uses.besides(owners[row_numbers(phrases)], phrases.indices) > 0
    phrases.data = (0.1 * is_wordy + 0.2 * is_tag).astype(np.float32)
    phrases.data[~is_tag] /= np.maximum(catalogue.lengths[phrases.indices[~is_tag]] / 10, 1)
    parts = [
        (as_voters(popular, shares + 1e-6, width), 1, 0),
        (phrases, 1, 0),
        *((some, 0.1, 0) for some in (photos.names, inflected, one_hot(photos.year, width))),
        (photos.elsewhere, 0.3, 0),
        (photos.tags, -100, -np.inf),
        *((votes[name], _PROMISES[name], _LEAST_PROMISE) for name in _PROMISES if name in votes),
    ]
    if "own_likely" in votes:
        parts.append((votes["own_likely"].sqrt(), 1, 0))
    return top_columns(_summed(parts), CANDIDATES)


def _summed(parts: list[tuple[sparse.csr_array, float, float]]) -> sparse.csr_array:
    """The positive sums of matrices × weights, leaving out each one's terms up to its floor."""
    height, width = parts[0][0].shape
    terms, lengths = [], []
    for matrix, weight, floor in parts:
        weighted = np.float32(weight) * matrix.data
        terms.append(weighted * (weighted > floor))
        lengths.append(matrix.indptr[1:] - matrix.indptr[:-1])
    columns = np.concatenate([matrix.indices for matrix, _, _ in parts])
    starts = np.append(0, lengths).cumsum(dtype=np.int32)
    stacked = sparse.csr_array((np.concatenate(terms), columns, starts), (len(starts) - 1, width))
    stacked.eliminate_zeros()
    # One product adds up each photo's rows, and needs no sorting to do so.
    rows = np.arange(len(parts) * height).reshape(len(parts), height).T
    sums = as_voters(rows, np.ones(1), rows.size) @ stacked
    np.maximum(sums.data, 0, out=sums.data)
    sums.eliminate_zeros()
    return sums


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
        values = np.zeros((len(self.slots), CANDIDATES + 1), np.float32)
        if matrix.nnz:
            rows = row_numbers(matrix)
            slots = self.slots.take(rows * self.slots.shape[1] + self.columns.take(matrix.indices))
            values.ravel()[rows * (CANDIDATES + 1) + slots] = matrix.data
        return np.ascontiguousarray(values[:, 1:])
