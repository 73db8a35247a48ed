"""The `visual_features` step."""

from flickr_assets.storage.steps import Outcome


def visual_features(work: object) -> Outcome:
    return Outcome()
