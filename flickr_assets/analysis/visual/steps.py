"""The steps of this package, and their tables."""

from dataclasses import replace

from flickr_assets.storage.glossary import GROUP_ID, PHOTO_ID, RANK
from flickr_assets.storage.steps import Step
from flickr_assets.storage.tables import Column, Table

LOOK_ALIKES = Table(
    "look_alikes",
    "One row per photo of a group and each of the group's photos that look most like it.",
    (
        GROUP_ID,
        PHOTO_ID,
        RANK,
        replace(
            PHOTO_ID.renamed("look_alike_id", "The photo that resembles it."),
            sources=("visual_features.photo_id",),
        ),
        Column(
            "similarity",
            "FLOAT",
            "From -1 to 1: 1 for the same picture, and about 0 for two of the group's photos "
            "taken at random.",
        ),
        Column(
            "is_near_duplicate",
            "BOOLEAN",
            "Whether they are as alike as a picture and its resized or slightly cropped copy.",
        ),
    ),
    key=("group_id", "photo_id", "rank"),
    sources=("visual_features.features",),
)
NEAR_DUPLICATES = Table(
    "near_duplicates",
    "One row per photo of a group that is all but the same picture as an earlier one.",
    (
        GROUP_ID,
        PHOTO_ID,
        replace(
            PHOTO_ID.renamed("original_id", "The first photo of its set of near-duplicates."),
            sources=("visual_features.photo_id",),
        ),
    ),
    key=("group_id", "photo_id"),
    sources=("visual_features.features",),
)

STEPS: tuple[Step, ...] = (
    Step(
        "look_alikes",
        "Finds the photos of a group that look most like each of its photos.",
        section="images",
        function="flickr_assets.analysis.visual.look_alikes:look_alikes",
        tables=(LOOK_ALIKES, NEAR_DUPLICATES),
        inputs=("visual_features",),
        settings=("seed", "visual.look_alikes"),
        is_per_group=True,
        after=("group_photos",),
    ),
)
