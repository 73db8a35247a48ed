"""The [topics] section of the settings."""

from typing import Literal

from pydantic import Field

from flickr_assets.settings.section import Section


class TopicSettings(Section):
    """How topics are fitted over groups' bags of tags."""

    recipe: Literal["auto", "paper"] = "auto"
    """With "auto", filters and the number of topics follow the corpus, and no owner dominates.
    With "paper", every photo counts, tags need two owners and no digit, groups need 150 distinct
    tags to be trained on, and there are 50 topics."""
    topic_count: int = Field(0, ge=0, le=500)
    """The number of topics, at most one for each trained group; 0 leaves it to the recipe."""
    vocabulary_size: int = Field(10_236, ge=1, le=50_000)
    """The most tags that topics are made of. The default is the paper's."""
    stop_tags: tuple[str, ...] = ()
    """Tags to keep out of topics, such as camera makes. Search still finds them."""
    relevant_mass: float = Field(0.8, gt=0, le=1)
    """The paper's ε: a group's relevant topics are the fewest that hold this share of it."""
