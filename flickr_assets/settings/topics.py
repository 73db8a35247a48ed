"""The [topics] section of the settings."""

from flickr_assets.settings.section import Section


class TopicSettings(Section):
    """How topics are fitted over groups' bags of tags."""
