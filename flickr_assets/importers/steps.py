"""The step that reads imports, and its tables."""

from flickr_assets.storage.records import GROUP_RECORD, PHOTO_RECORD, POOL_RECORD
from flickr_assets.storage.steps import Step
from flickr_assets.storage.tables import Table

STEPS: tuple[Step, ...] = (
    Step(
        name="raw_imports",
        description="The files that `flickr-assets import` stored, read into one schema.",
        section="raw",
        function="flickr_assets.importers.records:raw_imports",
        probe="flickr_assets.importers.catalog:fingerprint",
        tables=(
            Table(
                "imported_photos",
                "One row per imported row: a photo as one file describes it.",
                PHOTO_RECORD,
                is_internal=True,
            ),
            Table(
                "imported_pools",
                "One row per imported row and group that it places a photo in.",
                POOL_RECORD,
                is_internal=True,
            ),
            Table(
                "imported_groups",
                "One row per group and import that names it.",
                GROUP_RECORD,
                is_internal=True,
            ),
        ),
    ),
)
