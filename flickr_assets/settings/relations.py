"""The [relations] section of the settings."""

from flickr_assets.settings.section import Section


class RelationSettings(Section):
    """How a group's photos become feature matrices."""
