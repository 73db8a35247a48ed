"""The `visual_features` step: describes the pixels that are new, then gathers the table."""

import hashlib
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from flickr_assets.images.extraction import SCHEMA, ImageFile, describe_batch
from flickr_assets.images.gathering import write_table
from flickr_assets.images.shards import next_file, write_rows
from flickr_assets.images.vocabulary import built_in_space
from flickr_assets.progress import progress
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.pixels import PixelFolders, feature_files, images_in, read_feature_file
from flickr_assets.storage.steps import Outcome
from flickr_assets.storage.workspace import Workspace

IMAGES_IN_BATCH = 16
# A kill loses at most this much work.
SECONDS_BETWEEN_SAVES = 5.0


def visual_features(work: Workspace) -> Outcome:
    described, unreadable = _describe_new_pixels(work)
    photo_count = write_table(work)
    return Outcome(
        metadata={"photos": photo_count, "newly described": described, "unreadable": unreadable}
    )


def _describe_new_pixels(work: Workspace) -> tuple[int, int]:
    """Add features to the raw data as they arrive. Counts the images described and unreadable."""
    waiting = _waiting(work.folder)
    unsaved: list[pl.DataFrame] = []
    saved_at, seen, unreadable = time.monotonic(), 0, 0

    def save() -> None:
        if unsaved:
            write_rows(pl.concat(unsaved).lazy(), next_file(PixelFolders(work.folder).features))
            unsaved.clear()

    if waiting.is_empty():
        return 0, 0
    with progress("Describing images", len(waiting)) as advance:
        try:
            for rows in work.map(describe_batch, _batches(work.folder, waiting)):
                unsaved.append(rows)
                seen += len(rows)
                unreadable += rows["digest"].null_count()
                advance(len(rows))
                if time.monotonic() - saved_at >= SECONDS_BETWEEN_SAVES:
                    save()
                    saved_at = time.monotonic()
        finally:
            save()
    return seen - unreadable, unreadable


def _waiting(folder: DataFolder) -> pl.DataFrame:
    """The image files whose size or time is not the one last described in the current space."""
    folders = PixelFolders(folder)
    paths = images_in(folders.crawled) | images_in(folders.imported)
    held = pl.DataFrame(
        [(photo_id, str(path), _stamp(path)) for photo_id, path in paths.items()],
        dict.fromkeys(["photo_id", "path", "stamp"], pl.String),
        orient="row",
    )
    columns = ["photo_id", "space", "file_stamp", "file_digest"]
    earlier = [read_feature_file(path, columns) for path in feature_files(folders.features)]
    latest = (
        pl.concat([pl.DataFrame(schema=SCHEMA).select(columns), *earlier])
        .unique("photo_id", keep="last")
        .filter(pl.col("space") == built_in_space())
    )
    return (
        held.join(latest, on="photo_id", how="left")
        .filter(pl.col("stamp").ne_missing(pl.col("file_stamp")))
        .select("photo_id", "path", "stamp", "file_digest")
        .sort("photo_id")
    )


def _stamp(path: Path) -> str:
    try:
        status = path.stat()
    except FileNotFoundError:
        return "expired"
    return f"{status.st_size}-{status.st_mtime_ns}"


def _batches(folder: DataFolder, waiting: pl.DataFrame) -> Iterator[list[ImageFile]]:
    blocklist, batch = Blocklist(folder), []
    for photo_id, path, stamp, described_digest in waiting.iter_rows():
        try:
            content = Path(path).read_bytes()
        except FileNotFoundError:
            continue  # A crawl expired it meanwhile.
        digest = hashlib.sha256(content).hexdigest()[:16]
        # Copying the data folder changes files' times, but not their bytes.
        if digest != described_digest and not blocklist.blocks("photo", photo_id):
            batch.append(ImageFile(photo_id, content, stamp, digest))
        if len(batch) == IMAGES_IN_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch
