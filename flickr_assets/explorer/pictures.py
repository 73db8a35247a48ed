"""Which pixels a site may hold."""

from pathlib import Path

import polars as pl

from flickr_assets.storage.files import safe_name
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.pixels import PixelFolders, local_image


class Pictures:
    """Gathers the local images that pages refer to."""

    def __init__(self, folder: DataFolder, *, is_published: bool) -> None:
        """A published site gets copies, which a licence must allow. A served one copies nothing."""
        self._folder = folder
        self._is_published = is_published
        self._places = PixelFolders(folder)
        self.files: dict[str, Path] = {}

    def add_to(self, photos: pl.DataFrame) -> pl.DataFrame:
        """Credited photos, each with its file in the site, if it has one."""
        usable = photos.filter("allows_copies") if self._is_published else photos
        names = {}
        for photo_id in usable["photo_id"].unique() if self._places.root.exists() else ():
            path = local_image(self._folder, photo_id)
            if path and self._may_hold(path):
                names[photo_id] = f"photos/{safe_name(photo_id)}.jpg"
                self.files[names[photo_id]] = path
        file = pl.col("photo_id").replace_strict(names, default=None, return_dtype=pl.String)
        return photos.with_columns(_file=file)

    def _may_hold(self, path: Path) -> bool:
        # What came from Flickr has to expire, which a copy would not.
        is_cached = path.parent == self._places.crawled and not self._folder.is_simulated
        return not (self._is_published and is_cached)
