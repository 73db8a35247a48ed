"""The tables of the topic model and of group search."""

from flickr_assets.storage.glossary import GROUP_ID, RANK, TAG, TOPIC, USER_ID
from flickr_assets.storage.tables import Column, Table

_BAGS = ("photo_tags.tag", "pool_photos.group_id", "photos.user_id")
_INDEXED = ("group_bags.weight", "topic_tags.topic_probability", "group_topics.probability")

_LASTING_ID = Column("lasting_id", "INTEGER", "Follows a topic across refits, as `topic` may not.")
_CLUSTER = Column("cluster", "INTEGER", "The group of groups, numbered from 1 by size.")
_MAP_X = Column("map_x", "DOUBLE", "Place across the topic map, from 0 to 1. Near means alike.")
_MAP_Y = Column("map_y", "DOUBLE", "Place up the topic map, on the scale of `map_x`.")
_IN_GROUP = Column("probability", "DOUBLE", "P(topic | group).")
_IN_TOPIC = Column("probability", "DOUBLE", "P(tag | topic).")
_WORD = Column(
    "word",
    "VARCHAR",
    "A tag, or up to three words of a group's name, cleaned as tags are.",
    sources=("group_bags.tag", "groups.name"),
)

GROUP_BAGS = Table(
    "group_bags",
    "One row per group and tag in its pool, weighted so that no owner dominates.",
    (GROUP_ID, TAG, Column("weight", "FLOAT", "The tag's weight in the group's bag.")),
    key=("group_id", "tag"),
    sources=_BAGS,
    is_internal=True,
)
TOPICS = Table(
    "topics",
    "One row per PLSA topic, numbered from 1 by prevalence.",
    (
        TOPIC,
        _LASTING_ID,
        Column("label", "VARCHAR", "Three tags that are frequent in the topic and set it apart."),
        Column("top_tags", "VARCHAR[]", "The ten most probable tags, most probable first."),
        Column("prevalence", "DOUBLE", "The topic's share of all groups' bags of tags."),
        Column("group_count", "INTEGER", "Groups to which the topic is relevant."),
        _MAP_X,
        _MAP_Y,
    ),
    key=("topic",),
    sources=_BAGS,
)
TOPIC_TAGS = Table(
    "topic_tags",
    "One row per topic and tag with more than a trace in it. A topic's probabilities sum to 1.",
    (
        TOPIC,
        TAG,
        _IN_TOPIC,
        RANK,
        Column("topic_probability", "DOUBLE", "P(topic | tag): how much of the tag is this sense."),
    ),
    key=("topic", "tag"),
    sources=_BAGS,
)
GROUP_TOPICS = Table(
    "group_topics",
    "One row per group and topic with more than a trace in it. A group's probabilities sum to 1.",
    (
        GROUP_ID,
        TOPIC,
        _IN_GROUP,
        RANK,
        Column("is_relevant", "BOOLEAN", "Among the fewest topics that hold ε of the group."),
    ),
    key=("group_id", "topic"),
    sources=_BAGS,
)
GROUP_TOPIC_PROFILES = Table(
    "group_topic_profiles",
    "One row per group that has a tag of the topics' vocabulary.",
    (
        GROUP_ID,
        Column("tag_count", "INTEGER", "Distinct tags of the vocabulary in the group's pool."),
        Column("is_trained", "BOOLEAN", "The topics were fitted on it; otherwise it is folded in."),
        TOPIC.renamed("main_topic", "The group's most probable topic."),
        Column("relevant_topic_count", "INTEGER", "The fewest topics that hold ε of the group."),
        _CLUSTER,
        _MAP_X,
        _MAP_Y,
    ),
    key=("group_id",),
    sources=_BAGS,
)
TOPIC_EXPERTS = Table(
    "topic_experts",
    "One row per topic and each of up to ten groups most about it; trained groups come first.",
    (TOPIC, RANK, GROUP_ID, _IN_GROUP),
    key=("topic", "rank"),
    sources=_BAGS,
)
SIMILAR_GROUPS = Table(
    "similar_groups",
    "One row per group and each of up to ten trained groups whose topics are most like its own.",
    (
        GROUP_ID,
        RANK,
        GROUP_ID.renamed("similar_group_id", "The similar group."),
        Column("likeness", "DOUBLE", "How much their topics overlap, from 0 to 1."),
    ),
    key=("group_id", "rank"),
    sources=_BAGS,
)
GROUP_CLUSTERS = Table(
    "group_clusters",
    "One row per group of groups: those centred on one topic, or on one pair of topics.",
    (
        _CLUSTER,
        Column("label", "VARCHAR", "The labels of its topics."),
        TOPIC,
        TOPIC.renamed("second_topic", "The other topic of a pair; NULL for a single topic."),
        Column("group_count", "INTEGER", "Its groups, which `group_topic_profiles` names."),
    ),
    key=("cluster",),
    sources=_BAGS,
)
USER_TOPICS = Table(
    "user_topics",
    "One row per user and topic with more than a trace in the tags of their photos.",
    (USER_ID, TOPIC, Column("probability", "DOUBLE", "P(topic | user)."), RANK),
    key=("user_id", "topic"),
    sources=_BAGS,
)
TOPIC_COUNT_CURVE = Table(
    "topic_count_curve",
    "One row per number of topics tried. Empty when the number is set, or nothing can be held out.",
    (
        Column("topic_count", "INTEGER", "The number of topics."),
        Column("log_likelihood", "DOUBLE", "Mean log P(tag | group) of held-out tags, in nats."),
        Column("is_best", "BOOLEAN", "Whether this number was chosen."),
    ),
    key=("topic_count",),
    sources=_BAGS,
)
TOPIC_HISTORY = Table(
    "topic_history",
    "One row per lasting topic and each of its top tags, as last fitted.",
    (
        _LASTING_ID,
        Column("digest", "VARCHAR", "Stands for the tag, which may be purged."),
        _IN_TOPIC,
    ),
    key=("lasting_id", "digest"),
    sources=_BAGS,
    is_internal=True,
    is_history=True,
)
SEARCH_WORDS = Table(
    "search_words",
    "One row per word that search knows.",
    (
        _WORD,
        Column("is_in_topics", "BOOLEAN", "Whether `topic_tags` holds it, so that it has senses."),
        Column("group_count", "INTEGER", "Groups that have it as a tag or in their name."),
    ),
    key=("word",),
    sources=_INDEXED,
)
SEARCH_SCORES = Table(
    "search_scores",
    "One row per word and each of its best groups, at most 100. A query adds its words' points.",
    (
        _WORD,
        GROUP_ID,
        Column("points", "INTEGER", "The sum of the three parts."),
        Column("topic_points", "INTEGER", "For likeness of the word's and the group's topics."),
        Column("tag_points", "INTEGER", "For the word's share of the group's bag of tags."),
        Column("name_points", "INTEGER", "For the word in the group's name.", ("groups.name",)),
    ),
    key=("word", "group_id"),
    sources=_INDEXED,
)
