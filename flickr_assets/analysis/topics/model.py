"""The step that fits topics to the groups' bags of tags, and folds in small groups and users."""

import numpy as np
import polars as pl

from flickr_assets.algorithms.matching import overlap
from flickr_assets.algorithms.threads import one_blas_thread
from flickr_assets.algorithms.topics import fit_topics, fold_in_topics
from flickr_assets.algorithms.topics_count import choose_topic_count
from flickr_assets.analysis.topics import groups, labels
from flickr_assets.analysis.topics.bags import choose_trained, choose_vocabulary, read_bags
from flickr_assets.analysis.topics.frames import distribution_rows, entries
from flickr_assets.storage.steps import Metadata, Outcome, Plot
from flickr_assets.storage.workspace import Workspace

PAPER_TOPICS = 50


def fit_model(work: Workspace) -> Outcome:
    settings, seed = work.settings.topics, work.settings.seed
    with work.connect() as connection:
        bags = read_bags(connection, settings, seed)
        columns = choose_vocabulary(connection, bags, settings)
    counts = bags.weights[:, columns]
    rows = np.flatnonzero(np.diff(counts.indptr))
    is_trained = choose_trained(np.diff(counts.indptr)[rows], settings)
    # A tag that no trained group has would have no topic.
    columns = columns[counts[rows[is_trained]].sum(axis=0) > 0]
    counts, user_counts = bags.weights[:, columns], bags.user_weights[:, columns]
    has_tags = np.diff(counts.indptr)[rows] > 0
    rows, is_trained = rows[has_tags], is_trained[has_tags]
    counts, group_ids, tags = counts[rows], bags.group_ids[rows], bags.tags[columns]

    curve: dict[int, float] = {}
    topic_count = settings.topic_count or (PAPER_TOPICS if settings.recipe == "paper" else 0)
    # One BLAS thread, so that rounding does not depend on the machine's cores.
    with one_blas_thread():
        if not topic_count:
            held_out = bags.held_out[rows[is_trained]][:, columns]
            topic_count, curve = choose_topic_count(counts[is_trained], held_out, seed)
        fitted = fit_topics(counts[is_trained], min(topic_count, is_trained.sum()), seed)
        topic_given_group = np.empty((len(rows), len(fitted.prevalence)))
        topic_given_group[is_trained] = fitted.topic_given_group
        topic_given_group[~is_trained] = fold_in_topics(fitted.tag_given_topic, counts[~is_trained])
        users = np.flatnonzero(np.diff(user_counts.indptr))
        topic_given_user = fold_in_topics(fitted.tag_given_topic, user_counts[users])

        topic_overlap = overlap(fitted.tag_given_topic, fitted.tag_given_topic)
        frames = labels.describe_topics(fitted, topic_overlap, tags, work.read("topic_history"))
        frames |= groups.describe_groups(
            pl.DataFrame(
                {
                    "group_id": group_ids,
                    "tag_count": np.diff(counts.indptr),
                    "is_trained": is_trained,
                }
            ),
            topic_given_group,
            frames["topics"],
            topic_overlap,
            settings.relevant_mass,
        )
    frames["user_topics"] = distribution_rows(topic_given_user, bags.user_ids[users])
    frames["topic_count_curve"] = pl.DataFrame(
        {"topic_count": list(curve), "log_likelihood": list(curve.values())}
    ).with_columns(is_best=pl.Series([count == topic_count for count in curve], dtype=pl.Boolean))
    frames["group_bags"] = entries(bags.weights, "weight").select(
        "weight",
        group_id=pl.lit(bags.group_ids).gather("row"),
        tag=pl.lit(bags.tags).gather("column"),
    )
    metadata: Metadata = {
        "topics": len(fitted.prevalence),
        "vocabulary": len(tags),
        "trained_groups": int(is_trained.sum()),
        "folded_in_groups": int((~is_trained).sum()),
        "objective": fitted.objective,
        "largest_topics": "; ".join(frames["topics"]["label"].head(5)),
    }
    if curve:
        metadata["held_out_log_likelihood"] = Plot(list(curve), list(curve.values()))
    return Outcome(frames, metadata)
