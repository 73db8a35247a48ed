"""Bags of tags: what a use of a tag weighs, and which tags and groups the topics are fitted on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.errors import Skipped
from flickr_assets.settings.topics import TopicSettings
from flickr_assets.storage.database import Connection, literal

# No owner weighs more than this many median owners.
HEAVIEST_OWNER = 5
# With fewer owners than this, photos are held out instead of owners.
FEWEST_OWNERS_TO_HOLD_OUT = 20
ENOUGH_TAGS = 20
MOST_TRAINED_GROUPS = 8000
PAPER_OWNERS = 2
PAPER_TAGS = 150

# A photo of unknown owner counts as an owner of its own, numbered after the users.
_NUMBERINGS = """
create temp table owner_rows as
select *, (row_number() over (order by user_id nulls last, owner_key) - 1)::integer as owner
from (select distinct user_id, coalesce(user_id, 'photo ' || photo_id) as owner_key from photos);

create temp table photo_rows as
select photo_id, (row_number() over () - 1)::integer as photo, owner
from photos join owner_rows on owner_key = coalesce(photos.user_id, 'photo ' || photo_id);

create temp table group_rows as
select group_id, (row_number() over (order by group_id) - 1)::integer as row
from (select distinct group_id from pool_photos);

create temp table tag_columns as
select tag, (row_number() over (order by tag) - 1)::integer as col
from (select distinct tag from photo_tags semi join pool_photos using (photo_id));
"""
_SHARES = """
select
    row,
    photo,
    hash(if(has_many_owners, owner_key, photo_id) || ' {seed}') % 4 = 0 as is_held_out
from pool_photos
join photo_rows using (photo_id)
join owner_rows using (owner)
join group_rows using (group_id)
cross join (select count(user_id) >= {fewest_owners} as has_many_owners from owner_rows)
"""
_TAGGED = """
select photo, col from photo_tags join tag_columns using (tag) join photo_rows using (photo_id)
"""
_OWNERS = "select photo, owner from photo_rows"


@dataclass(frozen=True)
class Bags:
    """Groups × tags and users × tags, each in order of id. The tags are those in any pool."""

    group_ids: pl.Series
    user_ids: pl.Series
    tags: pl.Series
    owner_counts: np.ndarray
    """For each tag, the owners who use it in any pool."""
    weights: sparse.csr_array
    held_out: sparse.csr_array
    """The part of `weights` that a quarter of the owners gave."""
    user_weights: sparse.csr_array
    """From all of a user's photos, shared or not."""


def read_bags(connection: Connection, settings: TopicSettings, seed: int) -> Bags:
    """Weigh the tags in every pool.

    An owner's n photos with a tag in a group weigh 1 + ln n, and the heaviest owners are scaled
    down. In the paper's recipe they weigh n.
    """
    connection.execute(_NUMBERINGS)
    group_ids, user_ids, tags = (
        pl.DataFrame(connection.sql(query)).to_series()
        for query in (
            "select group_id from group_rows order by row",
            "select user_id from owner_rows where user_id is not null order by owner",
            "select tag from tag_columns order by col",
        )
    )
    if tags.is_empty():
        raise Skipped("no photo in any group has a tag")

    def columns(query: str) -> Any:
        return connection.execute(query).fetchnumpy().values()

    photos, owners = columns(_OWNERS)
    owners[photos] = owners.copy()
    owner_count = int(owners.max()) + 1
    tagged = _summing(*columns(_TAGGED), shape=(len(owners), len(tags)))
    rows, shared, is_held_out = columns(
        _SHARES.format(seed=seed, fewest_owners=FEWEST_OWNERS_TO_HOLD_OUT)
    )
    connection.execute("drop table photo_rows")

    def by_owner(chosen: np.ndarray) -> sparse.csr_array:
        return _summing(owners[chosen], chosen, shape=(owner_count, len(owners))) @ tagged

    owner_counts = np.bincount(by_owner(shared).indices, minlength=len(tags))
    user_weights = _damped(by_owner(photos)[: len(user_ids)])

    # A part is one owner's photos in one group, held out or not.
    keys = (rows.astype(np.int64) * owner_count + owners[shared]) * 2 + is_held_out
    keys, parts = np.unique(keys, return_inverse=True)
    uses = _summing(parts, shared, shape=(len(keys), len(owners))) @ tagged
    part_rows, part_owners = np.divmod(keys // 2, owner_count)
    scales = np.ones(len(keys))
    if settings.recipe != "paper":
        totals = np.bincount(part_owners, _damped(uses) @ np.ones(len(tags)))
        heaviest = HEAVIEST_OWNER * np.median(totals[totals > 0])
        scales = heaviest / np.maximum(totals[part_owners], heaviest)
    shape = len(group_ids), len(keys)
    weights, held_out = (
        (
            _summing(part_rows, np.arange(len(keys)), shape=shape, values=values) @ uses
        ).sorted_indices()
        for values in (scales, scales * (keys % 2))
    )
    return Bags(group_ids, user_ids, tags, owner_counts, weights, held_out, user_weights)


def _summing(
    rows: np.ndarray, columns: np.ndarray, *, shape: tuple[int, int], values: np.ndarray | float = 1
) -> sparse.csr_array:
    places = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return sparse.csr_array((np.full(len(rows), values, np.float32), places), shape)


def _damped(counts: sparse.csr_array) -> sparse.csr_array:
    """1 + ln n, in place. It is in steps of 1/1024, so that sums do not depend on their order."""
    counts.data[:] = 1 + np.rint(1024 * np.log(counts.data)) / 1024
    return counts


def choose_vocabulary(connection: Connection, bags: Bags, settings: TopicSettings) -> np.ndarray:
    """The columns that topics are made of: the tags with most owners among those that pass.

    The automatic filters give way wherever they would drop most of the corpus.
    """
    mass = bags.weights.sum(axis=0, dtype=float)
    stop_tags = connection.execute(
        f"select clean_tag(unnest([{', '.join(map(literal, settings.stop_tags))}]::varchar[]))"
    ).fetchall()
    passes = ~bags.tags.is_in([tag for (tag,) in stop_tags]).to_numpy()
    if not passes.any():
        raise Skipped("topics.stop_tags holds every tag")
    has_no_digit = ~bags.tags.str.contains(r"\d").to_numpy()
    if settings.recipe == "paper":
        passes &= has_no_digit & (bags.owner_counts >= PAPER_OWNERS)
        if not passes.any():
            raise Skipped('no tag has two owners and no digit, as topics.recipe = "paper" requires')
    else:
        for test in (has_no_digit, bags.owner_counts >= 2, bags.owner_counts >= 3):
            if mass[passes & test].sum() >= mass[passes].sum() / 3:
                passes &= test
    best_first = np.lexsort((-mass, -bags.owner_counts))
    return np.sort(best_first[passes[best_first]][: settings.vocabulary_size])


def choose_trained(tag_counts: np.ndarray, settings: TopicSettings) -> np.ndarray:
    """Which groups are large enough to train on, by their numbers of distinct tags."""
    if settings.recipe == "paper":
        if tag_counts.max() < PAPER_TAGS:
            raise Skipped(
                f'no group has {PAPER_TAGS} distinct tags, as topics.recipe = "paper" requires'
            )
        return tag_counts >= PAPER_TAGS
    is_trained = tag_counts >= min(ENOUGH_TAGS, float(np.median(tag_counts)) / 2)
    is_trained[np.argsort(-tag_counts, kind="stable")[MOST_TRAINED_GROUPS:]] = False
    return is_trained
