"""The step that scores each word's groups, so that a search only has to add up points."""

import numpy as np
import polars as pl
from scipy import sparse
from threadpoolctl import threadpool_limits

from flickr_assets.algorithms.topics_likeness import largest_entries, largest_in_rows, row_blocks
from flickr_assets.analysis.topics.frames import entries
from flickr_assets.storage.steps import Outcome
from flickr_assets.storage.workspace import Workspace

GROUPS_PER_WORD = 100
# Groups with less than this share of the best group's points are not worth listing.
LEAST_SHARE_OF_BEST = 0.15
TOPIC_POINTS = 100
TAG_POINTS = 100
USE_POINTS = 25
NAME_POINTS = 75
# A bag of this weight, about three photos, counts as half the evidence of a large one.
SMALL_BAG = 20

# "New York City" gives new, york, city, newyork, yorkcity and newyorkcity.
_NAME_WORDS = r"""
with pieces as (
    select group_id, regexp_extract_all(coalesce(name, group_id), '[\pL\pM\pN]+') as pieces
    from groups
),
runs as (select group_id, pieces, unnest(range(1, len(pieces) + 1)) as start from pieces)
select distinct group_id, clean_tag(array_to_string(pieces[start:start + extra], '')) as word
from runs, range(3) as lengths (extra)
"""


def build_index(work: Workspace) -> Outcome:
    bags = work.read("group_bags").rename({"tag": "word"})
    senses = work.read("topic_tags").rename({"tag": "word"})
    with work.connect() as connection:
        names = pl.DataFrame(connection.sql(_NAME_WORDS))
    group_ids = _distinct(bags["group_id"], names["group_id"])
    words = _distinct(bags["word"], names["word"])
    shape = len(words), len(group_ids)

    def by_word(rows: pl.DataFrame, values: np.ndarray) -> sparse.csr_array:
        at = _positions(rows["word"], words), _positions(rows["group_id"], group_ids)
        return sparse.csr_array((values, at), shape=shape, dtype=np.float32)

    weights = by_word(bags, bags["weight"].to_numpy())
    # A word in few names tells more than one such as "the".
    rarity = names.select(len(group_ids) / pl.len().over("word")).to_series().to_numpy()
    name_points = by_word(names, np.ceil(NAME_POINTS * np.log1p(rarity)))
    sizes = weights.sum(axis=0, dtype=float)
    tag_points = _tag_points(weights, sizes)
    plain_points = tag_points + name_points

    modelled_words = senses["word"].unique().sort()
    modelled = _positions(modelled_words, words)
    word_roots = _roots(senses, "topic_probability", modelled_words)
    group_roots = _roots(work.read("group_topics"), "probability", group_ids)
    group_roots *= (TOPIC_POINTS * sizes / (sizes + SMALL_BAG))[:, None]
    is_in_topics = np.isin(np.arange(len(words)), modelled)
    rare = np.flatnonzero(~is_in_topics)
    parts = [_points(largest_entries(plain_points[rare].tocoo(), GROUPS_PER_WORD), rare)]
    with threadpool_limits(1, "blas"):
        for block in row_blocks(len(modelled), len(group_ids)):
            points = np.rint(word_roots[block] @ group_roots.T)
            points += plain_points[modelled[block]].toarray()
            floor = np.maximum(1, LEAST_SHARE_OF_BEST * points.max(axis=1, keepdims=True))
            parts.append(_points(largest_in_rows(points, GROUPS_PER_WORD, floor), modelled[block]))

    scores = pl.concat(parts, how="vertical_relaxed").sort("row", "column")
    at = scores["row"].to_numpy(), scores["column"].to_numpy()
    frames = {
        "search_words": words.to_frame().with_columns(
            is_in_topics=is_in_topics, group_count=np.diff(plain_points.indptr)
        ),
        "search_scores": scores.select(
            "points",
            word=pl.lit(words).gather("row"),
            group_id=pl.lit(group_ids).gather("column"),
            tag_points=tag_points[at],
            name_points=name_points[at],
        ).with_columns(
            topic_points=pl.col("points") - pl.col("tag_points") - pl.col("name_points")
        ),
    }
    return Outcome(frames, {"words": len(words), "words_in_topics": len(modelled)})


def _points(best: sparse.coo_array, word_rows: np.ndarray) -> pl.DataFrame:
    return entries(best, "points").with_columns(row=word_rows[best.row])


def _tag_points(weights: sparse.csr_array, sizes: np.ndarray) -> sparse.csr_array:
    """Points for how far P(word | group) exceeds P(word), and a few for sheer use of the word."""
    overall = weights.sum(axis=1, dtype=float) / max(sizes.sum(), 1)
    points = weights.copy()
    lift = weights.data / (sizes[weights.indices] + SMALL_BAG)
    lift /= np.repeat(overall, np.diff(weights.indptr))
    points.data[:] = np.ceil(TAG_POINTS * np.log1p(lift) + USE_POINTS * np.log1p(weights.data))
    return points


def _roots(rows: pl.DataFrame, probability: str, ids: pl.Series) -> np.ndarray:
    """Ids × topics, holding square roots: their dot product is the Bhattacharyya coefficient."""
    topics = rows["topic"].to_numpy()
    roots = np.zeros((len(ids), topics.max(initial=0)), np.float32)
    roots[_positions(rows[ids.name], ids), topics - 1] = rows[probability].sqrt().to_numpy()
    return roots


def _distinct(*columns: pl.Series) -> pl.Series:
    return pl.concat([column.unique() for column in columns]).unique().sort()


def _positions(values: pl.Series, among: pl.Series) -> np.ndarray:
    return values.cast(pl.Enum(among)).to_physical().to_numpy().astype(np.int32)
