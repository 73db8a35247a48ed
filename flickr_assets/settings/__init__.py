"""The typed settings, one section a module."""

from pydantic import Field

from flickr_assets.settings.crawl import CrawlSettings
from flickr_assets.settings.relations import RelationSettings
from flickr_assets.settings.running import ComputeSettings, ScheduleSettings
from flickr_assets.settings.section import Section
from flickr_assets.settings.tagging import TaggingSettings
from flickr_assets.settings.themes import ThemeSettings
from flickr_assets.settings.topics import TopicSettings
from flickr_assets.settings.visual import VisualSettings


class Settings(Section):
    """Everything that `settings.toml` can say."""

    seed: int = Field(0, ge=0, lt=2**32)
    """Seeds every random choice. The same data and seed give the same results."""
    crawl: CrawlSettings = CrawlSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    relations: RelationSettings = RelationSettings()
    visual: VisualSettings = VisualSettings()
    themes: ThemeSettings = ThemeSettings()
    topics: TopicSettings = TopicSettings()
    tagging: TaggingSettings = TaggingSettings()
    compute: ComputeSettings = ComputeSettings()
