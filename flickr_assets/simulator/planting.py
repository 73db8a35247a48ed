"""Worlds that start from groups: each has planted themes, which rise and fade."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from flickr_assets.simulator import assembly, habits
from flickr_assets.simulator.assembly import Uploads
from flickr_assets.simulator.subjects import SUBJECTS
from flickr_assets.simulator.vocabulary import Tagging, Vocabulary, skewed
from flickr_assets.simulator.world import World

_BATCH_SIZE = 2.2
_OUT_OF_SEASON = 0.12


@dataclass(frozen=True)
class GroupPlan:
    name: str
    photo_count: int
    """Photos made for this group. One with none is not featured, and has only others' photos."""
    subjects: Sequence[int]
    """The subject of each theme, in the order in which they peak."""


def plant(
    rng: np.random.Generator,
    plans: Sequence[GroupPlan],
    *,
    owner_count: int,
    tagging: Tagging,
    reposts: float = 0.0,
    stream_limit: int = 0,
    bystander_count: int = 0,
) -> World:
    """Grow a world in which exactly `owner_count` users have photos in pools.

    A photo is offered to `reposts` more groups on average. Owners keep further photos out of all
    groups, until they have `stream_limit` in all; bystanders share none.
    """
    subject_count = max(len(SUBJECTS), *(max(plan.subjects) + 1 for plan in plans))
    vocabulary = Vocabulary(rng, subject_count, tagging)
    themes = pl.concat(_themes(rng, number, plan) for number, plan in enumerate(plans))
    group, subject, peak, width, size = (column.to_numpy() for column in themes)

    theme = np.repeat(np.arange(len(themes)), size)
    starts = assembly.batches_within(rng, theme, _BATCH_SIZE)
    batch_theme = theme[starts]
    moment = rng.normal(peak[batch_theme], width[batch_theme])
    is_stray = (rng.random(len(moment)) < _OUT_OF_SEASON) | (moment < 0) | (moment > 1)
    pooled = Uploads(
        batch=np.cumsum(starts) - 1,
        owner=_owners(rng, subject[batch_theme], owner_count),
        subject=subject[batch_theme],
        moment=np.where(is_stray, rng.random(len(moment)), moment),
    )

    # A photo is reposted to groups with a theme of its subject, mostly while that theme is alive.
    eagerness = rng.gamma(0.7, reposts / 0.7, owner_count)
    photo = np.repeat(np.arange(len(theme)), rng.poisson(eagerness[pooled.owner[pooled.batch]]))
    alike = np.bincount(subject)
    wanted = subject[theme[photo]]
    target = np.argsort(subject, kind="stable")[
        (np.cumsum(alike) - alike)[wanted] + rng.integers(alike[wanted])
    ]
    distance = (pooled.moment[pooled.batch[photo]] - peak[target]) / width[target]
    is_taken = rng.random(len(photo)) < np.maximum(np.exp(-(distance**2) / 2), _OUT_OF_SEASON)
    pairs = np.unique(
        np.concatenate([group[theme], group[target[is_taken]]]) * len(theme)
        + np.concatenate([np.arange(len(theme)), photo[is_taken]])
    )

    shares_photos = np.arange(owner_count + bystander_count) < owner_count
    return assembly.assemble(
        rng,
        vocabulary=vocabulary,
        uploads=_with_unshared(rng, pooled, len(shares_photos), stream_limit),
        is_pro=habits.pro_flags(rng, shares_photos),
        groups=pl.DataFrame(
            [{"name": plan.name, "is_featured": plan.photo_count > 0} for plan in plans]
        ),
        shares=np.divmod(pairs, len(theme)),
        themes=pl.DataFrame(
            {
                "group_id": assembly.group_ids(len(plans)).gather(group),
                "subject": vocabulary.subject_names.gather(subject),
                "peak_at": assembly.times((peak * assembly.SPAN).astype(np.int64)),
            }
        ),
    )


def _themes(rng: np.random.Generator, group: int, plan: GroupPlan) -> pl.DataFrame:
    count = len(plan.subjects)
    return pl.DataFrame(
        {
            "group": np.full(count, group),
            "subject": np.array(plan.subjects, np.int32),
            "peak": (np.arange(count) + rng.uniform(0.3, 0.7, count)) / count,
            "width": rng.uniform(0.3, 0.55, count) / count,
            "size": rng.multinomial(plan.photo_count, rng.dirichlet(np.full(count, 14.0))),
        }
    )


def _owners(rng: np.random.Generator, subject: np.ndarray, owner_count: int) -> np.ndarray:
    """An owner for each batch. Every subject has its circle, in which a few people post most."""
    # One batch for each owner first, in the order of subjects, which lays the circles end to end.
    first = rng.choice(len(subject), owner_count, replace=False)
    first = first[np.argsort(subject[first], kind="stable")]
    circle_start = np.searchsorted(subject[first], subject)
    circle_size = max(3, 2 * owner_count // len(np.unique(subject)))
    owner = circle_start + skewed(rng, circle_size, len(subject), 1.25)
    is_visitor = rng.random(len(subject)) < 0.1
    owner[is_visitor] = rng.integers(owner_count, size=is_visitor.sum())
    owner[first] = np.arange(owner_count)
    return rng.permutation(owner_count)[owner % owner_count]


def _with_unshared(
    rng: np.random.Generator, pooled: Uploads, user_count: int, limit: int
) -> Uploads:
    shared = np.bincount(pooled.owner[pooled.batch], minlength=user_count)
    total = np.where(
        shared > 0,
        shared / habits.sharing_ratios(rng, user_count),
        rng.uniform(0.1, 1, user_count) * limit,
    )
    unshared = np.maximum(np.minimum(total, limit) - shared, 0).astype(int)
    owner = np.repeat(np.arange(user_count), unshared)
    starts = assembly.batches_within(rng, owner, 2 * _BATCH_SIZE)
    count = int(starts.sum())
    return Uploads(
        batch=np.concatenate([pooled.batch, len(pooled.owner) + np.cumsum(starts) - 1]),
        owner=np.concatenate([pooled.owner, owner[starts]]),
        subject=np.concatenate([pooled.subject, rng.choice(pooled.subject, count)]),
        moment=np.concatenate([pooled.moment, rng.random(count)]),
    )
