"""The [themes] section of the settings."""

from flickr_assets.settings.section import Section


class ThemeSettings(Section):
    """How the joint factorizations are fitted."""
