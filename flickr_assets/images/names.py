"""Finds the photo id in an image's file name."""

import re
from collections.abc import Container
from pathlib import PurePath

from flickr_assets.storage.pixels import MAX_ID_BYTES

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".tif", ".tiff", ".bmp", ".avif")

_SIZE = r"(?:[a-z]|\dk)"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.DOTALL)
    for form in (
        rf"(.+?)_[0-9a-f]{{10}}(?:_{_SIZE})?(?:_d)?",  # Flickr's image addresses
        rf"flickr_(.+?)(?:_{_SIZE})?",  # gallery-dl
        r"(?:.*_)?(\d+)_o",  # Flickr's data export, with the title first
        r"(.+)",
    )
]
_COPY_NUMBER = re.compile(r" ?\(\d+\)$")


def photo_id_in(file_name: str, known_ids: Container[str] = ()) -> str | None:
    """The known id that a name can be read as, or else its only possible Flickr id.

    `20120101_7012345678_o.jpg` could be an id and a secret, or a title and an id.
    """
    stem = _COPY_NUMBER.sub("", PurePath(file_name).stem)
    readings = [found[1] for form in _FORMS if (found := form.fullmatch(stem))]
    readings = [text for text in readings if len(text.encode(errors="replace")) <= MAX_ID_BYTES]
    if known := [reading for reading in readings if reading in known_ids]:
        return known[0]
    numbers = {reading for reading in readings if reading.isascii() and reading.isdigit()}
    return numbers.pop() if len(numbers) == 1 else None
