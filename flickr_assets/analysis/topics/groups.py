"""What topics say of groups: relevant topics, experts, similar groups and groups of groups."""

import numpy as np
import polars as pl

from flickr_assets.algorithms.topics_likeness import (
    group_directions,
    largest_in_rows,
    place_groups,
    row_blocks,
)
from flickr_assets.analysis.topics.frames import distribution_rows, entries, ranked

LIST_LENGTH = 10
LEAST_EXPERT_SHARE = 0.1
LEAST_LIKENESS = 0.1
# A pair of topics makes a group of groups when this many groups give the second this share.
PAIR_GROUPS = 3
PAIR_SHARE = 0.25


def describe_groups(
    groups: pl.DataFrame,
    topic_given_group: np.ndarray,
    topics: pl.DataFrame,
    topic_overlap: np.ndarray,
    relevant_mass: float,
) -> dict[str, pl.DataFrame]:
    """The tables about groups, and `topics` with its `group_count`.

    `groups` has `group_id`, `tag_count` and `is_trained` for each row of `topic_given_group`.
    """
    probability = pl.col("probability")
    group_topics = distribution_rows(topic_given_group, groups["group_id"]).with_columns(
        is_relevant=(probability.cum_sum() - probability).over("group_id") < relevant_mass
    )
    places = place_groups(topic_given_group, topics.select("map_x", "map_y").to_numpy())
    summaries = group_topics.group_by("group_id", maintain_order=True).agg(
        main_topic=pl.col("topic").first(),
        second_topic=pl.col("topic").filter(pl.col("rank") == 2, probability >= PAIR_SHARE).first(),
        relevant_topic_count=pl.col("is_relevant").sum(),
    )
    clusters, numbers = _clusters(summaries, topics["label"])
    relevant = group_topics.filter("is_relevant")["topic"].to_numpy()
    return {
        "topics": topics.with_columns(group_count=np.bincount(relevant - 1, minlength=len(topics))),
        "group_topics": group_topics,
        "group_topic_profiles": groups.with_columns(
            *summaries.select("main_topic", "relevant_topic_count"),
            cluster=numbers,
            map_x=places[:, 0],
            map_y=places[:, 1],
        ),
        "group_clusters": clusters,
        "topic_experts": _experts(groups, group_topics),
        "similar_groups": _similar(groups, group_directions(topic_given_group, topic_overlap)),
    }


def _experts(groups: pl.DataFrame, group_topics: pl.DataFrame) -> pl.DataFrame:
    probability = pl.col("probability")
    candidates = group_topics.filter(
        (probability >= LEAST_EXPERT_SHARE) | (probability == probability.max().over("topic"))
    ).join(groups, on="group_id")
    # One photo is enough to give a tiny group a probability of 1.
    standing = candidates.with_columns(standing=pl.col("is_trained").cast(float) + probability)
    return (
        ranked(standing, "topic", "standing", "group_id")
        .filter(pl.col("rank") <= LIST_LENGTH)
        .select("topic", "rank", "group_id", "probability")
    )


def _similar(groups: pl.DataFrame, directions: np.ndarray) -> pl.DataFrame:
    trained = np.flatnonzero(groups["is_trained"])
    candidates, pairs = directions[trained].T, []
    for block in row_blocks(len(directions), len(trained)):
        best = largest_in_rows(directions[block] @ candidates, LIST_LENGTH + 1, LEAST_LIKENESS)
        found = entries(best, "likeness").with_columns(
            pl.col("row") + block.start, column=pl.Series(trained[best.col])
        )
        others = ranked(
            found.filter(pl.col("row") != pl.col("column")), "row", "likeness", "column"
        )
        pairs.append(others.filter(pl.col("rank") <= LIST_LENGTH))
    ids = pl.lit(groups["group_id"])
    return pl.concat(pairs).select(
        "rank",
        pl.col("likeness").clip(0, 1),
        group_id=ids.gather("row"),
        similar_group_id=ids.gather("column"),
    )


def _clusters(summaries: pl.DataFrame, labels: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """The groups of groups, and the number of each group's."""
    lower = pl.min_horizontal("main_topic", "second_topic")
    higher = pl.max_horizontal("main_topic", "second_topic")
    is_pair = pl.col("second_topic").is_not_null() & (pl.len().over(lower, higher) >= PAIR_GROUPS)
    centres = summaries.select(
        topic=pl.when(is_pair).then(lower).otherwise("main_topic"),
        second_topic=pl.when(is_pair).then(higher),
    )
    clusters = (
        centres.group_by(centres.columns)
        .len("group_count")
        .sort("group_count", *centres.columns, descending=[True, False, False])
        .with_row_index("cluster", 1)
        .with_columns(
            label=pl.concat_str(
                (pl.lit(labels).gather(pl.col(name) - 1) for name in centres.columns),
                separator=" + ",
                ignore_nulls=True,
            )
        )
    )
    members = centres.join(clusters, on=centres.columns, nulls_equal=True, maintain_order="left")
    return clusters, members["cluster"]
