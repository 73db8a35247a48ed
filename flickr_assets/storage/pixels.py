"""Where pixels and their features are kept, how an image is decoded, and when it expires."""

from __future__ import annotations

import io
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from flickr_assets.errors import UserError
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder

if TYPE_CHECKING:
    import polars as pl
    from PIL.Image import Image

    from flickr_assets.settings import Settings

# How the names of the spaces of our own features begin.
BUILT_IN = "built-in"
MAX_PIXELS = 120_000_000
# Escaped, an id of this many bytes still fits in a file name.
MAX_ID_BYTES = 80
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "AVIF")


class UnreadableImage(ValueError):
    """The bytes are not a whole image within the pixel limit. The message says which."""


class PixelFolders:
    """The folders under `raw/images`."""

    def __init__(self, folder: DataFolder) -> None:
        self.root = folder.raw / "images"
        self.crawled = self.root / "crawled"
        self.imported = self.root / "imported"
        self.features = self.root / "features"
        self.vectors = self.root / "vectors"


def image_name(photo_id: str) -> str:
    """`<id>.jpg`, with all but digits and lower-case letters escaped so that any id is safe."""
    escaped = re.sub(rb"[^0-9a-z]", lambda found: b"%%%02x" % found[0][0], photo_id.encode())
    return f"{escaped.decode()}.jpg"


def images_in(directory: Path) -> dict[str, Path]:
    """The stored images of one folder, by photo id."""
    return {unquote(path.stem): path for path in directory.glob("*.jpg")}


def local_image(folder: DataFolder, photo_id: str) -> Path | None:
    """A photo's small JPEG, if one is held. A crawled one must not be copied: it has to expire."""
    if len(photo_id.encode()) > MAX_ID_BYTES:
        return None
    folders = PixelFolders(folder)
    paths = (place / image_name(photo_id) for place in (folders.imported, folders.crawled))
    return next((path for path in paths if path.exists()), None)


def save_crawled(folder: DataFolder, photo_id: str, content: bytes) -> None:
    """Keep a download until it expires. A bad one raises `UnreadableImage` and is not kept."""
    decode(content, 32)
    with replacing(PixelFolders(folder).crawled / image_name(photo_id), durable=False) as draft:
        draft.write_bytes(content)


def expire(folder: DataFolder, settings: Settings) -> int:
    """Delete the crawled images that have had their time, and count them. Features stay."""
    crawled = PixelFolders(folder).crawled
    oldest = time.time() - settings.visual.keep_pixels_hours * 3600
    expired = 0
    for path in crawled.glob("*"):
        try:
            if path.stat().st_mtime <= oldest:
                path.unlink()
                expired += 1
        except FileNotFoundError:
            continue  # A run and a crawl may both be at it.
    return expired


def described_ids(folder: DataFolder) -> set[str]:
    """The photos that need no download: they have features, a vector, or pixels already."""
    folders = PixelFolders(folder)
    held = {*images_in(folders.crawled), *images_in(folders.imported)}
    for path in (*feature_files(folders.features), *feature_files(folders.vectors)):
        rows = read_feature_file(path, ["photo_id", "digest"])
        held.update(rows.drop_nulls("digest")["photo_id"])
    return held


def feature_files(directory: Path) -> list[Path]:
    """The files of features or of vectors, oldest first. A later row replaces an earlier one."""
    return sorted(directory.glob("*.parquet"))


def read_feature_file(path: Path, columns: list[str]) -> pl.DataFrame:
    import polars as pl

    with naming_damage(path):
        return pl.read_parquet(path, columns=columns, glob=False)


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Turn a failure to read a file of features into a message that names it."""
    import polars as pl

    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Restore it from a backup, or delete it and then "
            "import or crawl its photos' images again."
        ) from None


def decode(source: bytes | Path, longest_side: int) -> Image:
    """An image as upright 8-bit RGB on white, shrunk to fit. Its size is checked first."""
    from PIL import Image, ImageOps

    too_large = f"more than {MAX_PIXELS // 10**6} million pixels"
    try:
        content = io.BytesIO(source) if isinstance(source, bytes) else source
        with Image.open(content, formats=_FORMATS) as stored:
            if stored.width * stored.height > MAX_PIXELS:
                raise UnreadableImage(too_large)
            # A JPEG can be decoded straight to a fraction of its size.
            stored.draft(None, _fitted(stored.size, longest_side))
            ImageOps.exif_transpose(stored, in_place=True)
            image = _in_eight_bits(stored)
    except UnreadableImage:
        raise
    except Image.DecompressionBombError:
        raise UnreadableImage(too_large) from None
    except Exception as error:  # Pillow's decoders raise many types on damaged files.
        raise UnreadableImage("damaged, or not an image") from error
    # Pillow's `thumbnail` would shrink a very wide image to no height at all.
    size = _fitted(image.size, longest_side)
    image = image.resize(size, Image.Resampling.LANCZOS, reducing_gap=2)
    plain = Image.new("RGB", image.size, "white")
    plain.paste(image, mask=image if image.mode == "RGBA" else None)
    return plain


def _fitted(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    shrink = min(longest_side / max(size), 1)
    return max(1, round(size[0] * shrink)), max(1, round(size[1] * shrink))


def _in_eight_bits(image: Image) -> Image:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips at 255, which turns a 16-bit picture white.
        image = image.convert("I").point(lambda value: value / 257)
    return image.convert("RGBA" if image.has_transparency_data else "RGB")
