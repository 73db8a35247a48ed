"""The [tagging] section of the settings."""

from pydantic import Field

from flickr_assets.settings.section import Section


class TaggingSettings(Section):
    """How tags are predicted, and how predictions are scored."""

    k: int = Field(8, ge=2, le=200)
    """Themes that RSC and F/T fit to each training set. A small group gets fewer."""
    repeats: int = Field(1, ge=1, le=100)
    """Draws of each split to average. Holding out owners is noisy: use 5 or more for a study."""
    max_test_photos: int = Field(500, ge=1)
    """Held-out photos scored in each draw. Where there are more, a seeded sample is scored."""
    max_photos: int = Field(100_000, ge=100)
    """Tagged photos of a group to learn from. Past this, each owner's latest are kept."""
