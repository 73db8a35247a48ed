"""Photo listings: their paging, and the JSON of their rows with Flickr's mixture of types."""

import zlib
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import polars as pl

Json = dict[str, Any]

# The letter in `url_X`, and its file suffix, width and height. The letter is not the suffix.
IMAGE_SIZES = {
    "sq": ("_s", 75, 75),
    "q": ("_q", 150, 150),
    "t": ("_t", 100, 75),
    "s": ("_m", 240, 180),
    "n": ("_n", 320, 240),
    "w": ("_w", 400, 300),
    "m": ("", 500, 375),
    "z": ("_z", 640, 480),
    "c": ("_c", 800, 600),
    "l": ("_b", 1024, 768),
}


def secret_of(photo_id: str) -> str:
    return f"{zlib.crc32(photo_id.encode()):010x}"


def image_url(image_host: str, photo_id: str, size: str = "s") -> str:
    """A video's still is in a folder other than its `server`, so URLs cannot be built from rows."""
    folder = 31337 if _is_video(photo_id) else 65535
    return f"{image_host}/{folder}/{photo_id}_{secret_of(photo_id)}{IMAGE_SIZES[size][0]}.jpg"


def unix_seconds(moment: datetime) -> int:
    return (moment - datetime(1970, 1, 1)) // timedelta(seconds=1)


def _one_in(period: int, photo_id: str) -> bool:
    """Picks the photos that have some oddity, the same ones in every reply."""
    return int(photo_id) % period == 0


def _is_video(photo_id: str) -> bool:
    return _one_in(53, photo_id)


def _date_taken(photo: Json) -> Json:
    taken, is_unknown = photo["taken_at"], photo["taken_at"] is None
    if is_unknown and _one_in(7, photo["photo_id"]):
        taken, is_unknown = "0000-00-00 00:00:00", False
    return {
        "datetaken": str(taken or photo["uploaded_at"]),
        "datetakengranularity": 0 if _one_in(2, photo["photo_id"]) else "0",
        "datetakenunknown": str(int(is_unknown)),
    }


def _geo(photo: Json) -> Json:
    if photo["latitude"] is None:
        return {"latitude": 0, "longitude": 0, "accuracy": 0, "context": 0}
    written = str if _one_in(2, photo["photo_id"]) else float
    return {
        "latitude": written(photo["latitude"]),
        "longitude": written(photo["longitude"]),
        "accuracy": "16",
        "context": 0,
    }


def _description(photo: Json) -> Json:
    stray = "\0" if _one_in(11, photo["photo_id"]) else ""
    return {"description": {"_content": f"A <i>simulated</i> photo.{stray}"}}


def _original(photo: Json, fields: Json) -> Json:
    return {} if _one_in(3, photo["photo_id"]) else fields


_EXTRAS: dict[str, Callable[[Json], Json]] = {
    "date_upload": lambda photo: {"dateupload": str(unix_seconds(photo["uploaded_at"]))},
    "last_update": lambda photo: {"lastupdate": str(unix_seconds(photo["uploaded_at"]))},
    "date_taken": _date_taken,
    "tags": lambda photo: {"tags": photo["tags"]},
    "machine_tags": lambda photo: {
        "machine_tags": " ".join(tag for tag in photo["tags"].split() if "=" in tag)
    },
    "description": _description,
    "license": lambda photo: {"license": str(photo["license"])},
    "views": lambda photo: {"views": str(int(photo["photo_id"]) % 997)},
    "media": lambda photo: {
        "media": "video" if _is_video(photo["photo_id"]) else "photo",
        "media_status": "ready",
    },
    "owner_name": lambda photo: {"ownername": photo["user_name"]},
    "path_alias": lambda photo: {"pathalias": photo["user_name"] if photo["is_pro"] else None},
    "geo": _geo,
    "original_format": lambda photo: _original(
        photo, {"originalsecret": secret_of(photo["photo_id"])[::-1], "originalformat": "jpg"}
    ),
    "o_dims": lambda photo: _original(photo, {"o_width": "4000", "o_height": "3000"}),
}


def render_rows(photos: pl.DataFrame, extras: str, image_host: str) -> list[Json]:
    """The rows of a listing. `photos` has its owners' columns, and `added_at` if it is a pool."""
    asked = [extra.strip() for extra in extras.split(",")]
    renderers = [_EXTRAS[extra] for extra in asked if extra in _EXTRAS]
    sizes = [size for size in IMAGE_SIZES if f"url_{size}" in asked]
    rows = []
    for photo in photos.iter_rows(named=True):
        photo_id = photo["photo_id"]
        row = {
            "id": photo_id,
            "owner": photo["user_id"],
            "secret": secret_of(photo_id),
            "server": "0" if _is_video(photo_id) else "65535",
            "farm": 66,
            "title": photo["title"],
            "ispublic": 1,
            "isfriend": 0,
            "isfamily": 0,
        }
        if "added_at" in photo:
            row["ownername"] = photo["user_name"]
            row["dateadded"] = str(unix_seconds(photo["added_at"]))
        for renderer in renderers:
            row.update(renderer(photo))
        for size in sizes:
            if size != "l" or not _one_in(199, photo_id):
                _, width, height = IMAGE_SIZES[size]
                row[f"url_{size}"] = image_url(image_host, photo_id, size)
                row[f"height_{size}"] = str(height) if _one_in(3, photo_id) else height
                row[f"width_{size}"] = width
        rows.append(row)
    return rows


def paging(page: int, per_page: int, total: int) -> Json:
    """The numbers at the head of a listing. Any of them may come as a string."""
    pages = -(-total // per_page)
    return {
        "page": page,
        "pages": str(pages) if page % 2 == 0 else pages,
        "perpage": per_page,
        "total": str(total) if total and (total + page) % 2 == 0 else total,
    }
