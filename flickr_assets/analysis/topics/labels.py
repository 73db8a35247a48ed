"""What each topic is: its tags, its label, its place on the map, and its identity across refits."""

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.matching import lasting_ids, overlap
from flickr_assets.algorithms.topics import Topics
from flickr_assets.algorithms.topics_likeness import place_topics
from flickr_assets.analysis.topics.frames import TRACE, entries, ranked
from flickr_assets.storage.files import text_digest

LABEL_TAGS = 3
TOP_TAGS = 10
REMEMBERED_TAGS = 50
# The least overlap of two fits' top tags at which they are one topic.
SAME_TOPIC = 0.5


def describe_topics(
    fitted: Topics, topic_overlap: np.ndarray, tags: pl.Series, history: pl.DataFrame
) -> dict[str, pl.DataFrame]:
    """`topic_tags`, the next `topic_history`, and `topics` without its `group_count`."""
    joint = fitted.prevalence[:, None] * fitted.tag_given_topic
    topic_given_tag = joint / joint.sum(axis=0)
    # A trace is small both for its tag and for its topic.
    is_kept = (topic_given_tag >= TRACE) | (fitted.tag_given_topic >= TRACE / len(tags) ** 0.5)
    kept = np.where(is_kept, fitted.tag_given_topic, 0)
    rows = entries(sparse.coo_array(kept / kept.sum(axis=1, keepdims=True)), "probability")
    topic_tags = ranked(
        rows.select(
            "probability",
            topic=pl.col("row") + 1,
            tag=pl.lit(tags).gather("column"),
            topic_probability=topic_given_tag[rows["row"], rows["column"]],
        ),
        "topic",
        "probability",
        "tag",
    )
    top = topic_tags.filter(pl.col("rank") <= REMEMBERED_TAGS)
    ids, history = _follow(top, history)
    places = place_topics(topic_overlap)
    topics = (
        top.group_by("topic", maintain_order=True)
        .agg("tag", telling=pl.col("probability") * pl.col("topic_probability"))
        .select(
            "topic",
            top_tags=pl.col("tag").list.head(TOP_TAGS),
            label=pl.struct("tag", "telling").map_elements(_label, pl.String),
            lasting_id=ids,
            prevalence=fitted.prevalence,
            map_x=places[:, 0],
            map_y=places[:, 1],
        )
    )
    return {"topics": topics, "topic_tags": topic_tags, "topic_history": history}


def _label(topic: dict[str, list]) -> str:
    """The most telling tags, without repeats such as `redwood`, `redwoods` and `redwoodpark`."""
    chosen: list[str] = []
    for position in np.argsort(np.negative(topic["telling"]), kind="stable"):
        tag = topic["tag"][position]
        if not any(_repeats(tag, other) for other in chosen):
            chosen.append(tag)
        if len(chosen) == LABEL_TAGS:
            break
    return ", ".join(chosen)


def _repeats(tag: str, other: str) -> bool:
    shorter, longer = sorted((tag, other), key=len)
    stem = shorter.removesuffix("s")
    return longer == shorter + "s" or (len(stem) >= 4 and stem in longer)


def _follow(top: pl.DataFrame, history: pl.DataFrame) -> tuple[np.ndarray, pl.DataFrame]:
    """Each topic's lasting id, and the next history. A vanished topic stays, and may return."""
    current = top.select(
        "topic",
        digest=pl.Series([text_digest(tag) for tag in top["tag"]]),
        probability=pl.col("probability") / pl.col("probability").sum().over("topic"),
    )
    digests = pl.concat([current["digest"], history["digest"]]).unique().sort()
    old_ids, old = _distributions(history, "lasting_id", digests)
    _, new = _distributions(current, "topic", digests)
    ids = lasting_ids(old_ids, overlap(old, new), SAME_TOPIC, int(old_ids.max(initial=0)) + 1)
    renewed = current.select(
        lasting_id=pl.Series(ids, dtype=pl.Int32).gather(current["topic"] - 1),
        digest="digest",
        probability="probability",
    )
    vanished = history.join(renewed, on="lasting_id", how="anti").select(renewed.columns)
    return ids, pl.concat([vanished, renewed]).sort("lasting_id", "digest")


def _distributions(
    rows: pl.DataFrame, key: str, digests: pl.Series
) -> tuple[np.ndarray, np.ndarray]:
    keys, positions = np.unique(rows[key].to_numpy(), return_inverse=True)
    matrix = np.zeros((len(keys), len(digests)))
    columns = digests.search_sorted(rows["digest"]).to_numpy()
    matrix[positions, columns] = rows["probability"].to_numpy()
    return keys, matrix
