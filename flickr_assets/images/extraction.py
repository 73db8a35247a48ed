"""Turns a batch of image files' bytes into rows of features. It runs on the workers."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from flickr_assets.images.describe import SIDE, describe_image
from flickr_assets.images.shards import row_digest
from flickr_assets.images.vocabulary import built_in_space, feature_vector
from flickr_assets.storage.pixels import UnreadableImage, decode

# An unreadable image has a row without features, so that it is counted and not tried again.
SCHEMA = pl.Schema(
    {
        "photo_id": pl.String(),
        "features": pl.List(pl.Float32),
        "space": pl.String(),
        "digest": pl.String(),
        "file_stamp": pl.String(),
        "file_digest": pl.String(),
    }
)


@dataclass(frozen=True)
class ImageFile:
    photo_id: str
    content: bytes
    stamp: str
    """Its size and time, which show without reading it that a file is unchanged."""
    digest: str


def describe_batch(images: list[ImageFile]) -> pl.DataFrame:
    space, rows = built_in_space(), []
    for image in images:
        try:
            values = feature_vector(describe_image(np.asarray(decode(image.content, SIDE))))
            features, digest = values.tolist(), row_digest(space, values)
        except UnreadableImage:
            features, digest = None, None
        rows.append((image.photo_id, features, space, digest, image.stamp, image.digest))
    return pl.DataFrame(rows, SCHEMA, orient="row")
