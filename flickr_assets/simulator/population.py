"""Worlds that start from people: each has a photostream, and shares some of it as `habits` says."""

import numpy as np
import polars as pl

from flickr_assets.simulator import assembly, habits
from flickr_assets.simulator.assembly import Uploads
from flickr_assets.simulator.vocabulary import Tagging, Vocabulary, skewed
from flickr_assets.simulator.world import World

_GROUPS_A_SUBJECT = 300
_INTERESTS = 3
_BATCH_SIZE = 6


def populate(
    rng: np.random.Generator,
    *,
    user_count: int,
    photo_count: int,
    group_count: int,
    featured_count: int,
    tagging: Tagging,
) -> World:
    """Grow a world whose groups have a main subject but no seasons. The largest are featured."""
    subject_count = max(1, group_count // _GROUPS_A_SUBJECT)
    vocabulary = Vocabulary(rng, subject_count, tagging)
    shares_photos = rng.random(user_count) < habits.SHARING_USERS
    is_pro = habits.pro_flags(rng, shares_photos)
    sizes = habits.stream_sizes(rng, is_pro, shares_photos, photo_count)

    # An interest is a user's photos of one subject. They lie together, and the shared ones first.
    interest_sizes = rng.multinomial(sizes, rng.dirichlet(np.ones(_INTERESTS), user_count))
    shared_counts = np.ceil(sizes * habits.sharing_ratios(rng, user_count) * shares_photos)
    shared_sizes = np.diff(
        np.rint(interest_sizes.cumsum(axis=1) * (shared_counts / sizes)[:, None]), prepend=0
    ).astype(int)
    first_subject = skewed(rng, subject_count, user_count, 0.2)[:, None]
    step = rng.integers(1, subject_count // _INTERESTS + 2, (user_count, 1))
    subject = ((first_subject + step * np.arange(_INTERESTS)) % subject_count).ravel()
    interest = np.repeat(np.arange(len(subject), dtype=np.int32), interest_sizes.ravel())
    starts = assembly.batches_within(rng, interest, _BATCH_SIZE)
    owner = interest[starts] // _INTERESTS
    # Users are active for a while around a time of their own.
    moment = rng.beta(2, 1.2, user_count)[owner] + rng.normal(0, 0.08, len(owner))
    uploads = Uploads(
        batch=np.cumsum(starts, dtype=np.int32) - 1,
        owner=owner,
        subject=subject[interest[starts]].astype(np.int32),
        moment=1 - np.abs(1 - np.abs(moment)),
    )

    group, photo = _shares(
        rng,
        candidates=_candidates(rng, group_count, subject_count),
        subject=subject,
        first_photo=np.cumsum(interest_sizes) - interest_sizes.ravel(),
        shared_sizes=shared_sizes.ravel(),
        reposts=habits.reposts_a_photo(rng, is_pro).repeat(_INTERESTS),
        loyalty=habits.photos_a_group(rng, shared_counts).repeat(_INTERESTS),
    )
    largest = np.argsort(-np.bincount(group, minlength=group_count), kind="stable")
    main_subject = vocabulary.subject_names.gather(np.arange(group_count) % subject_count)
    return assembly.assemble(
        rng,
        vocabulary=vocabulary,
        uploads=uploads,
        is_pro=is_pro,
        groups=pl.select(
            name=main_subject.str.to_titlecase() + pl.format(" {}", pl.int_range(group_count) + 1),
            is_featured=pl.int_range(group_count).is_in(largest[:featured_count].tolist()),
        ),
        shares=(group, photo),
        themes=pl.select(
            group_id=assembly.group_ids(group_count),
            subject=main_subject,
            peak_at=pl.lit(None, pl.Datetime),
        ),
    )


def _candidates(rng: np.random.Generator, group_count: int, subject_count: int) -> np.ndarray:
    """The groups that take each subject, popular ones first: its own, and some of others'."""
    own_count = group_count // subject_count
    rows = []
    for subject in range(subject_count):
        shuffled = rng.permutation(group_count)
        is_own = shuffled % subject_count == subject
        ranked = shuffled[np.argsort(~is_own, kind="stable")]
        rows.append(rng.permutation(ranked[: own_count + own_count // 3]))
    return np.array(rows)


def _shares(
    rng: np.random.Generator,
    *,
    candidates: np.ndarray,
    subject: np.ndarray,
    first_photo: np.ndarray,
    shared_sizes: np.ndarray,
    reposts: np.ndarray,
    loyalty: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Group and photo indices. Apart from `candidates`, the arrays have one value an interest."""
    width = candidates.shape[1]
    interest = np.repeat(np.arange(len(subject)), shared_sizes)
    photo = first_photo[interest] + _places_within(shared_sizes)
    copies = np.minimum(1 + rng.poisson(reposts[interest]), min(width, habits.GROUPS_A_PHOTO))
    share_counts = np.bincount(interest, copies, len(subject)).astype(int)
    group_counts = np.rint(share_counts / loyalty).clip(1, width).astype(int)
    np.maximum.at(group_counts, interest, copies)

    # Each interest ranks its candidates by lot, and deals its photos in turn to the first few.
    lots = rng.standard_exponential((len(subject), width), np.float32) * np.arange(1, width + 1)
    favourites = np.argsort(lots, axis=1)
    interest = np.repeat(interest, copies)
    turn = _places_within(share_counts) % group_counts[interest]
    group = candidates[subject[interest], favourites[interest, turn]]
    return group, np.repeat(photo, copies)


def _places_within(sizes: np.ndarray) -> np.ndarray:
    """0, 1, 2 and so on within each of a row of runs."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
