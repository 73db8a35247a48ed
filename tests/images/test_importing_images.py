import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from flickr_assets.errors import UserError
from flickr_assets.images.names import photo_id_in
from flickr_assets.images.store import import_images
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.pixels import UnreadableImage, decode, described_ids, local_image
from tests.images.helpers import drawing, encoded

PICTURE = drawing(0)
GREY = np.asarray(Image.fromarray(PICTURE).convert("L"))


@pytest.fixture
def images(tmp_path):
    (tmp_path / "my [images]").mkdir()
    return tmp_path / "my [images]"


def png_claiming(width, height):
    content = bytearray(encoded(PICTURE, "PNG"))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


@pytest.mark.parametrize(
    "name",
    [
        "7012345678_0a1b2c3d4e.jpg",
        "7012345678_0123456789.jpg",
        "7012345678_0a1b2c3d4e_b.JPG",
        "7012345678_0a1b2c3d4e_o.png",
        "7012345678_0a1b2c3d4e_3k (1).jpg",
        "flickr_7012345678.jpg",
        "img_2041_7012345678_o.jpg",
        "zürich-at-6.30_7012345678_o.jpeg",
        "2012_05_7012345678_o.jpg",
        "7012345678.jpg",
    ],
)
def test_the_id_is_found_in_the_usual_names(name):
    assert photo_id_in(name) == "7012345678"


def test_known_ids_settle_what_a_name_leaves_open():
    name = "20120101_7012345678_o.jpg"
    assert photo_id_in(name) is None
    assert photo_id_in(name, {"7012345678"}) == "7012345678"
    assert photo_id_in(name, {"20120101"}) == "20120101"
    assert photo_id_in("Lake 1.jpg") is None
    assert photo_id_in("Lake 1.jpg", {"Lake 1"}) == "Lake 1"


def turned_with_exif():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(np.rot90(PICTURE), quality=98, subsampling=0, exif=exif)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (encoded(GREY, "PNG"), GREY[..., None]),
        (encoded(GREY.astype(np.uint16) * 257, "PNG"), GREY[..., None]),
        (encoded(GREY.astype(np.uint16) * 257, "TIFF"), GREY[..., None]),
        (encoded(Image.fromarray(PICTURE).convert("CMYK"), quality=98), PICTURE),
        (encoded(np.dstack([PICTURE, np.zeros_like(GREY)]), "PNG"), np.full_like(PICTURE, 255)),
        (encoded(PICTURE, "GIF"), PICTURE),
        (turned_with_exif(), PICTURE),
    ],
    ids=["grey", "16-bit PNG", "16-bit TIFF", "CMYK", "alpha", "palette", "EXIF rotation"],
)
def test_images_are_decoded_as_they_are_seen(content, expected):
    assert np.abs(np.asarray(decode(content, 240)).astype(int) - expected).mean() < 3


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    with pytest.raises(UnreadableImage, match="120 million pixels"):
        decode(png_claiming(side, side), 240)


def test_bad_files_are_counted_and_the_users_files_are_only_read(folder, images):
    files = {
        "1.jpg": encoded(drawing(1, (900, 600))),
        "deeper/flickr_2.png": encoded(np.zeros((1, 4000), np.uint8), "PNG"),
        "3.jpg": encoded(PICTURE)[:900],
        "4.jpg": b"<html>",
        "5.png": png_claiming(11_000, 11_000),
        "holiday.jpg": encoded(PICTURE),
        "._1.jpg": b"resource fork",
        "notes.txt": b"",
    }
    for name, content in files.items():
        (images / name).parent.mkdir(exist_ok=True)
        (images / name).write_bytes(content)

    report = import_images(folder, images)

    assert report.stored == 2 and sorted(report.skipped.values()) == [1, 1, 2]
    assert "'holiday.jpg'" in str(report)
    assert described_ids(folder) == {"1", "2"}
    assert decode(local_image(folder, "1"), 1000).size == (320, 213)
    left = {str(p.relative_to(images)): p.read_bytes() for p in images.rglob("*") if p.is_file()}
    assert left == files


def test_a_copy_holds_no_metadata_and_survives_a_move(folder, images, tmp_path):
    exif = Image.Exif()
    exif[0x013B] = "An Artist"
    (images / "Lake 1.jpg").write_bytes(encoded(PICTURE, exif=exif, comment="An Artist"))
    import_images(folder, images, {"Lake 1"})
    moved = DataFolder(folder.root.rename(tmp_path / "moved"))
    assert b"An Artist" not in local_image(moved, "Lake 1").read_bytes()
    assert described_ids(moved) == {"Lake 1"}
    assert local_image(moved, "../imported/lake 1") is None
    assert local_image(moved, "x" * 500) is None


def test_a_purged_photo_is_not_stored(folder, images):
    (images / "1.jpg").write_bytes(encoded(PICTURE))
    Blocklist(folder).add("photo", ["1"])
    assert import_images(folder, images).stored == 0
    assert local_image(folder, "1") is None


def test_a_folder_without_a_usable_image_is_an_error(folder, images):
    (images / "holiday.jpg").write_bytes(encoded(PICTURE))
    with pytest.raises(UserError, match="no clear photo id"):
        import_images(folder, images)
    with pytest.raises(UserError, match="not a folder"):
        import_images(folder, images / "missing")


def test_images_of_photos_that_were_left_out_can_be_left_out_too(folder, images):
    for name in ("1.jpg", "2.jpg"):
        (images / name).write_bytes(encoded(PICTURE))
    report = import_images(folder, images, {"1"}, only_known=True)
    assert described_ids(folder) == {"1"} and "left out" in str(report)
