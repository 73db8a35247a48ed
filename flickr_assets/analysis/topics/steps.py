"""The steps of this package."""

from flickr_assets.analysis.topics import tables
from flickr_assets.storage.steps import Step

STEPS: tuple[Step, ...] = (
    Step(
        name="plsa_topics",
        description="PLSA over the groups' bags of tags (Negoescu, sections 5 and 6).",
        section="topics",
        function="flickr_assets.analysis.topics.model:fit_model",
        tables=(
            tables.TOPICS,
            tables.TOPIC_TAGS,
            tables.GROUP_TOPICS,
            tables.GROUP_TOPIC_PROFILES,
            tables.TOPIC_EXPERTS,
            tables.SIMILAR_GROUPS,
            tables.GROUP_CLUSTERS,
            tables.USER_TOPICS,
            tables.TOPIC_COUNT_CURVE,
            tables.TOPIC_HISTORY,
            tables.GROUP_BAGS,
        ),
        inputs=("photos", "pool_photos", "photo_tags"),
        settings=("seed", "topics"),
    ),
    Step(
        name="search_index",
        description="Each word's best groups, by topics, tags and names (Negoescu, section 6).",
        section="topics",
        function="flickr_assets.analysis.topics.index:build_index",
        tables=(tables.SEARCH_WORDS, tables.SEARCH_SCORES),
        inputs=("groups", "group_bags", "topic_tags", "group_topics"),
    ),
)
