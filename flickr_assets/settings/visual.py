"""The [visual] section of the settings."""

from flickr_assets.settings.section import Section


class VisualSettings(Section):
    """How pixels and vectors become the visual relation."""
