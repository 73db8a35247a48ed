"""The [relations] section of the settings."""

from typing import Literal

from pydantic import Field, field_validator

from flickr_assets.settings.section import Section

Clock = Literal["uploaded", "added", "taken"]
Slot = Literal["hour", "day", "week", "month", "quarter", "year"]
Smoothing = Literal["rectangular", "triangular"]


class RelationWeights(Section):
    """How much each relation counts; 0 leaves it out. The visual one has `visual.weight`."""

    user: float = Field(1.0, ge=0, le=1000)
    """Who owns the photo."""
    tag: float = Field(1.5, ge=0, le=1000)
    """The photo's tags."""
    time: float = Field(0.5, ge=0, le=1000)
    """The photo's time slot. At the weight of the tags, themes are mostly years."""
    place: float = Field(0.0, ge=0, le=1000)
    """Where the photo was taken, in map cells of about 100, 10 and 1 km."""
    title: float = Field(0.0, ge=0, le=1000)
    """The words of the photo's title."""


class RelationSettings(Section):
    """How a group's photos become feature matrices."""

    weights: RelationWeights = RelationWeights()
    owner_damping: float = Field(0.5, ge=0, le=1)
    """A photo whose owner has n in the group counts 1 / n^damping. 0 counts photos alike, as the
    paper does; 1 counts owners alike."""
    stop_tags: tuple[str, ...] = ()
    """Tags that themes ignore, written as `photo_tags` has them: lower case, without spaces."""
    clock: Clock = "uploaded"
    """Which date places a photo in time. A group that mostly lacks it uses the one that it has."""
    slot: Literal[Slot, "auto"] = "auto"
    """Length of a time slot. "auto" takes the shortest of which 250 cover the group's span."""
    smoothing: Smoothing = "triangular"
    """The kernel that spreads a photo over the slots around its own."""
    smoothing_slots: int = Field(5, ge=1, le=31)
    """Width of that kernel, an odd number of slots. 1 turns smoothing off."""

    @field_validator("smoothing_slots")
    @classmethod
    def _is_odd(cls, width: int) -> int:
        if width % 2 == 0:
            raise ValueError("must be odd, so that the kernel has a middle")
        return width
