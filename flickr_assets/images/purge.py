"""Removes photos' pixels, features and vectors from the raw data."""

import polars as pl

from flickr_assets.images.shards import write_rows
from flickr_assets.storage.files import UNFINISHED_SUFFIX
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.pixels import PixelFolders, feature_files, images_in, read_feature_file


def remove(folder: DataFolder, user_ids: set[str], photo_ids: set[str]) -> None:
    """Nothing here names a user, so their photos' ids are enough."""
    folders = PixelFolders(folder)
    # A killed writer's draft could hold anything.
    for draft in folders.root.glob(f"*/.*{UNFINISHED_SUFFIX}"):
        draft.unlink()
    for directory in (folders.crawled, folders.imported):
        for photo_id, path in images_in(directory).items():
            if photo_id in photo_ids:
                path.unlink(missing_ok=True)

    is_purged = pl.col("photo_id").is_in(sorted(photo_ids))
    for path in (*feature_files(folders.features), *feature_files(folders.vectors)):
        if read_feature_file(path, ["photo_id"]).filter(is_purged).height:
            write_rows(pl.scan_parquet(path, glob=False).filter(~is_purged), path)
    # Its time is what tells the `visual_features` step that it is stale.
    if folders.root.exists():
        folders.imported.mkdir(exist_ok=True)
        folders.imported.touch()
