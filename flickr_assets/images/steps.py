"""The steps of this package, and their tables."""

from flickr_assets.storage.files import listing_digest, text_digest
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.glossary import PHOTO_ID
from flickr_assets.storage.pixels import PixelFolders
from flickr_assets.storage.steps import Step
from flickr_assets.storage.tables import Column, Table

VISUAL_FEATURES = Table(
    "visual_features",
    "One row per photo whose pixels were described, or for which a vector was imported.",
    (
        PHOTO_ID,
        Column(
            "features",
            "FLOAT[]",
            "The imported vector, or else 1,064 values: 400 of colour, 112 of texture, 152 of "
            "shape and 400 of SIFT words.",
        ),
        Column(
            "space",
            "VARCHAR",
            "The version of the built-in features, or the set of imported vectors. Values from "
            "two spaces cannot be compared.",
        ),
        Column("digest", "VARCHAR", "A short fingerprint of the space and the values."),
    ),
    key=("photo_id",),
)


def probe(folder: DataFolder) -> str:
    """A folder's own time changes whenever an image enters or leaves it, so none is listed."""
    folders = PixelFolders(folder)
    times = [
        place.stat().st_mtime_ns if place.exists() else None
        for place in (folders.crawled, folders.imported)
    ]
    return text_digest(times, listing_digest(folders.vectors))


STEPS: tuple[Step, ...] = (
    Step(
        "visual_features",
        "Describes each photo's pixels once, and adds the imported vectors.",
        section="images",
        function="flickr_assets.images.features:visual_features",
        tables=(VISUAL_FEATURES,),
        after=("raw_images", "pool_photos"),
        probe="flickr_assets.images.steps:probe",
    ),
)
