"""Bags of tags: what a use of a tag weighs, and which tags and groups the topics are fitted on."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.errors import Skipped
from flickr_assets.settings.topics import TopicSettings
from flickr_assets.storage.database import Connection, literal
from flickr_assets.storage.frames import register

# No owner weighs more than this many median owners.
HEAVIEST_OWNER = 5
# With fewer owners than this, photos are held out instead of owners.
FEWEST_OWNERS_TO_HOLD_OUT = 20
ENOUGH_TAGS = 20
MOST_TRAINED_GROUPS = 8000
PAPER_OWNERS = 2
PAPER_TAGS = 150

# A photo of unknown owner counts as an owner of its own. Weights are whole thousandths, so that
# their sums do not depend on the order of rows.
_USES = """
create temp table pooled as
select
    photo_id,
    (row_number() over ())::integer as photo,
    hash(coalesce(user_id, 'photo ' || photo_id)) as owner,
    hash(if(has_many_owners, coalesce(user_id, photo_id), photo_id) || ' {seed}') % 4 = 0
        as is_held_out
from photos, (select count(distinct user_id) >= {fewest_owners} as has_many_owners from photos)
where photo_id in (select photo_id from pool_photos);

create temp table tagged as select photo, owner, tag from photo_tags join pooled using (photo_id);

create temp table group_rows as
select group_id, (row_number() over (order by group_id) - 1)::integer as row
from (select distinct group_id from pool_photos);

create temp table tag_columns as
select tag, (row_number() over (order by tag) - 1)::integer as col, owner_count
from (select tag, count(distinct owner) as owner_count from tagged group by tag);

create temp table uses as
select row, col, owner, is_held_out, (1000 * {use_weight})::bigint as weight
from (select photo, owner, col from tagged join tag_columns using (tag))
join (
    select photo, is_held_out, row
    from pool_photos join pooled using (photo_id) join group_rows using (group_id)
) using (photo)
group by row, col, owner, is_held_out;
"""
_BAGS = """
with totals as (select owner, sum(weight)::double as total from uses group by owner),
scales as (select owner, {scale} as scale from totals)
select
    row,
    col,
    (sum(ceil(weight * scale)) / 1000)::float as weight,
    (sum(ceil(weight * scale * is_held_out::integer)) / 1000)::float as held_out
from uses join scales using (owner)
group by row, col
"""
_USER_BAGS = """
select row, col, (1 + ln(count(*)))::float as weight
from photo_tags
join vocabulary using (tag)
join (select photo_id, row from photos join user_rows using (user_id)) using (photo_id)
group by row, col
"""


@dataclass(frozen=True)
class Bags:
    """Groups × tags, each in order of id."""

    group_ids: pl.Series
    tags: pl.Series
    owner_counts: np.ndarray
    """For each tag, the owners who use it in any pool."""
    weights: sparse.csr_array
    held_out: sparse.csr_array
    """The part of `weights` that a quarter of the owners gave."""


def read_bags(connection: Connection, settings: TopicSettings, seed: int) -> Bags:
    """Weigh the tags in every pool.

    An owner's n photos with a tag in a group weigh 1 + ln n, and the heaviest owners are scaled
    down. In the paper's recipe they weigh n.
    """
    is_paper = settings.recipe == "paper"
    connection.execute(
        _USES.format(
            seed=seed,
            fewest_owners=FEWEST_OWNERS_TO_HOLD_OUT,
            use_weight="count(*)" if is_paper else "(1 + ln(count(*)))",
        )
    )
    groups = pl.DataFrame(connection.sql("from group_rows order by row"))
    tags = pl.DataFrame(connection.sql("from tag_columns order by col"))
    if tags.is_empty():
        raise Skipped("no photo in any group has a tag")
    scale = "1" if is_paper else f"least(1, {HEAVIEST_OWNER} * median(total) over () / total)"
    entries = connection.execute(_BAGS.format(scale=scale)).fetchnumpy()
    connection.execute("drop table uses; drop table tagged; drop table pooled")
    shape = len(groups), len(tags)
    return Bags(
        groups["group_id"],
        tags["tag"],
        tags["owner_count"].to_numpy(),
        _matrix(entries, "weight", shape),
        _matrix(entries, "held_out", shape),
    )


def read_user_bags(connection: Connection, tags: pl.Series) -> tuple[pl.Series, sparse.csr_array]:
    """The users, and users × these tags, from all their photos, shared or not."""
    connection.execute(
        "create temp table user_rows as"
        " select user_id, (row_number() over (order by user_id) - 1)::integer as row"
        " from (select distinct user_id from photos where user_id is not null)"
    )
    user_ids = pl.DataFrame(connection.sql("from user_rows order by row"))["user_id"]
    register(connection, "vocabulary", tags.to_frame().with_row_index("col"))
    entries = connection.execute(_USER_BAGS).fetchnumpy()
    return user_ids, _matrix(entries, "weight", (len(user_ids), len(tags)))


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


def _matrix(entries: dict, column: str, shape: tuple[int, int]) -> sparse.csr_array:
    matrix = sparse.csr_array((entries[column], (entries["row"], entries["col"])), shape=shape)
    matrix.eliminate_zeros()
    return matrix
