"""Turning a generator's arrays of indices into a world, with ids, dates, tags and licences."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from flickr_assets.simulator.vocabulary import Vocabulary
from flickr_assets.simulator.world import World

OPENING_TIME = datetime(2026, 1, 1)
DAY = 86_400
SPAN = 4 * 365 * DAY

# Far more Creative Commons than on Flickr, so that a published demo site may show its pictures.
_LICENSES = {0: 0.14, 1: 0.08, 2: 0.08, 3: 0.04, 4: 0.26, 5: 0.12, 9: 0.08, 11: 0.14, 12: 0.06}


@dataclass(frozen=True)
class Uploads:
    """Photos come in batches: one owner, one subject, one sitting."""

    batch: np.ndarray
    """The batch of each photo, ascending. The other arrays have one value a batch."""
    owner: np.ndarray
    subject: np.ndarray
    moment: np.ndarray
    """From 0, the start of the world's history, to 1, its opening time."""


def batches_within(rng: np.random.Generator, run: np.ndarray, mean_size: float) -> np.ndarray:
    """Cut runs of equal values into batches, and give whether each item starts one."""
    return (np.diff(run, prepend=-1) != 0) | (rng.random(len(run)) < 1 / mean_size)


def times(seconds: np.ndarray) -> pl.Series:
    """Timestamps from seconds since the start of the world's history."""
    start = np.datetime64(OPENING_TIME, "us") - np.timedelta64(SPAN, "s")
    return pl.Series(start + seconds.astype("timedelta64[s]"))


def nsids(first: int, count: int) -> pl.Series:
    number = pl.int_range(count)
    return pl.select(pl.format("{}@N0{}", first + number * 7, number % 9)).to_series()


def group_ids(count: int) -> pl.Series:
    return nsids(1_000_000, count)


def assemble(
    rng: np.random.Generator,
    *,
    vocabulary: Vocabulary,
    uploads: Uploads,
    is_pro: np.ndarray,
    groups: pl.DataFrame,
    shares: tuple[np.ndarray, np.ndarray],
    themes: pl.DataFrame,
) -> World:
    """Build a world from `groups` (name, is_featured) and `shares` (group and photo indices)."""
    users = pl.DataFrame({"user_id": nsids(90_000_000, len(is_pro)), "is_pro": is_pro}).select(
        "user_id",
        pl.format("sim-user-{}", pl.int_range(1, pl.len() + 1)).alias("user_name"),
        "is_pro",
    )
    batch, count = uploads.batch, len(uploads.batch)
    # Photos of a batch often share their second, as they do on Flickr.
    uploaded = (uploads.moment * (SPAN - DAY)).astype(np.int64)[batch] + rng.integers(4, size=count)
    order = np.argsort(uploaded, kind="stable")
    number = np.empty(count, np.int64)
    number[order] = 50_000_000_000 + np.cumsum(rng.integers(1, 200, size=count))
    photo_ids = pl.Series(number).cast(pl.String)
    owner, subject = uploads.owner[batch], uploads.subject[batch]
    licenses = rng.choice(list(_LICENSES), size=len(users), p=list(_LICENSES.values()))
    photos = pl.DataFrame(
        {
            "photo_id": photo_ids,
            "user_id": users["user_id"].gather(owner),
            "title": vocabulary.titles(rng, subject),
            "tags": vocabulary.tags(rng, batch, uploads.owner, uploads.subject),
            "uploaded_at": times(uploaded),
            "taken_at": _taken(rng, uploads, uploaded),
            "license": licenses.astype(np.int32)[owner],
            **_places(rng, uploads),
            "subject": vocabulary.subject_names.cast(pl.Enum(vocabulary.subject_names)).gather(
                subject
            ),
        }
    )[order]

    group, photo = shares
    ids = group_ids(len(groups))
    is_late = rng.random(len(photo)) < 0.18
    delay = np.where(
        is_late, rng.uniform(30 * DAY, 90 * DAY, len(photo)), rng.integers(3, size=len(photo)) * 60
    )
    added = uploaded[photo] + delay.astype(np.int64)
    pools = pl.DataFrame(
        {
            "group_id": ids.gather(group),
            "photo_id": photo_ids.gather(photo),
            "added_at": times(np.where(added < SPAN, added, uploaded[photo])),
        }
    )[np.lexsort((number[photo], group))]
    pool_sizes = np.bincount(group, minlength=len(groups))
    groups = groups.select(
        ids.alias("group_id"),
        (pl.col("name") + " (simulated)"),
        pl.col("name").str.to_lowercase().str.replace_all("[^a-z0-9]+", "-").alias("alias"),
        pl.Series("member_count", 3 + (pool_sizes * rng.uniform(1, 3, len(groups))).astype(int)),
        # Photos that count towards a pool's size, but that a caller with only a key cannot list.
        pl.Series("unlisted_count", rng.binomial(pool_sizes, 0.02)),
        "is_featured",
    )
    return World(users, groups, photos, pools, themes, OPENING_TIME, int(rng.integers(2**32)))


def _taken(rng: np.random.Generator, uploads: Uploads, uploaded: np.ndarray) -> pl.Series:
    """Some days before the upload; but some are unknown, and a few cameras' clocks run ahead."""
    luck = rng.random(len(uploads.owner))
    wait = np.where(luck > 0.995, -3000 * DAY, rng.exponential(6 * DAY, len(luck)))
    taken = uploaded - wait.astype(np.int64)[uploads.batch] - rng.integers(3600, size=len(uploaded))
    return times(taken).scatter(np.flatnonzero((luck < 0.12)[uploads.batch]), None)


def _places(rng: np.random.Generator, uploads: Uploads) -> dict[str, pl.Series]:
    """A third of the batches have a place, near their owner's home."""
    count = len(uploads.owner)
    homes = rng.uniform((-45, -120), (60, 150), (uploads.owner.max() + 1, 2))
    place = (homes[uploads.owner] + rng.normal(0, 0.5, (count, 2))).round(6)
    place[rng.random(count) > 1 / 3] = np.nan
    return {
        name: pl.Series(place[:, axis], nan_to_null=True).gather(uploads.batch)
        for axis, name in enumerate(("latitude", "longitude"))
    }
