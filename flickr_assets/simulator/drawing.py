"""The image of a simulated photo, as a file."""

import io
import random
import zlib

from PIL import Image, ImageDraw, ImageOps

from flickr_assets.simulator.canvas import Canvas
from flickr_assets.simulator.scenes import SCENES


def draw(subject: str, photo_id: str, size: tuple[int, int] = (240, 180)) -> Image.Image:
    """The same photo always looks the same. A made-up subject borrows a written one's scene."""
    scenes = list(SCENES.values())
    canvas = Canvas(random.Random(photo_id))
    SCENES.get(subject, scenes[zlib.crc32(subject.encode()) % len(scenes)])(canvas)
    image = canvas.finish()
    return image if image.size == size else ImageOps.fit(image, size)


def jpeg(subject: str, photo_id: str, size: tuple[int, int], is_grey: bool = False) -> bytes:
    image = draw(subject, photo_id, size)
    return _encode(image.convert("L") if is_grey else image, "JPEG")


def placeholder_png() -> bytes:
    """The valid image to which the host redirects when a photo is unavailable."""
    image = Image.new("RGB", (240, 180), "#f0f0f0")
    ImageDraw.Draw(image).text((120, 90), "This photo is unavailable", "#888", anchor="mm")
    return _encode(image, "PNG")


def _encode(image: Image.Image, file_format: str) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, file_format, quality=88)
    return encoded.getvalue()
