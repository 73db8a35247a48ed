"""The steps of this package, and their tables."""

from flickr_assets.storage.steps import Step

STEPS: tuple[Step, ...] = ()
