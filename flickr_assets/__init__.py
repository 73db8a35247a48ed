"""Understand Flickr groups: sharing statistics, themes, topics and tag suggestions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flickr_assets.algorithms.themes import fit_themes
    from flickr_assets.algorithms.topics import fit_topics
    from flickr_assets.images.describe import describe_image
    from flickr_assets.suggestions import suggest_tags

__version__ = "0.1.0"
__all__ = ["describe_image", "fit_themes", "fit_topics", "suggest_tags"]

# Imported on first use: commands that only read the warehouse must not wait for Numba.
_HOMES = {
    "describe_image": "images.describe",
    "fit_themes": "algorithms.themes",
    "fit_topics": "algorithms.topics",
    "suggest_tags": "suggestions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
