"""The [visual] section of the settings."""

from typing import Literal

from pydantic import Field

from flickr_assets.settings.section import Section


class VisualSettings(Section):
    """How pixels and vectors become the visual relation."""

    relation: Literal["anchors", "logistic"] = "anchors"
    """`anchors` ties each photo to those that it resembles; `logistic` is Lin's dense matrix."""
    weight: float = Field(1.0, ge=0, le=1000)
    """Weight of the visual relation; 0 leaves it out. With `anchors` it rises up to twelvefold in
    groups of under 1,200 photos. It falls with the share of photos that lack features."""
    look_alikes: int = Field(5, ge=1, le=100)
    """Look-alikes listed for each photo."""
    keep_pixels_hours: float = Field(24, ge=0)
    """Hours until a crawled image is deleted. Flickr's developer guide allows caching for 24."""
