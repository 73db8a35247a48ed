"""The [tagging] section of the settings."""

from flickr_assets.settings.section import Section


class TaggingSettings(Section):
    """How tags are predicted, and how predictions are scored."""
