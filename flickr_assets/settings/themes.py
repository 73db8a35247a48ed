"""The [themes] section of the settings."""

from typing import Literal, Self

from pydantic import Field, model_validator

from flickr_assets.settings.section import Section


class ThemeSettings(Section):
    """How the joint factorizations are fitted."""

    min_k: int = Field(2, ge=2, le=100)
    """The fewest themes to fit."""
    max_k: int = Field(20, ge=2, le=100)
    """The most themes to fit. A small group stops at one for every two photos."""
    method: Literal["stable", "paper"] = "stable"
    """`paper` starts each fit at random, as Lin does, so its themes depend heavily on the seed."""
    stability_refits: int = Field(2, ge=0, le=100)
    """Refits behind each theme's stability. More make it more exact; 0 leaves it NULL."""

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.min_k > self.max_k:
            raise ValueError("min_k is above max_k")
        return self
