"""The [crawl] section of the settings."""

from flickr_assets.settings.section import Section


class CrawlSettings(Section):
    """What is pulled from Flickr, and how fast."""
