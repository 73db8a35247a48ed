"""Where the photos and their fields are in JSON: API replies, gallery-dl's files and the export."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flickr_assets.errors import UserError

Record = dict[str, Any]

EXPORT_PROFILE = "account_profile.json"
_PHOTO_PAGE = re.compile(r"/photos/([^/]+)/\d+")
_GROUP_PAGE = re.compile(r"/groups/([^/?#]+)")
_CLOCK_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
_NSID = re.compile(r"\d+@N\d+")


def records_in(document: Any, label: str, is_lone: bool) -> list[Record]:
    """The records of a reply, of a list of photos or replies, or of one photo's file."""
    if isinstance(document, list):
        return [record for item in document for record in records_in(item, label, False)]
    if not isinstance(document, dict):
        return []
    if document.get("stat") == "fail":
        raise UserError(
            f"{label} holds an error from Flickr ({str(document.get('message'))[:80]!r}), and no "
            "photos. Remove it, or save that page again."
        )
    if "id" not in document or "perpage" in document:
        for key in ("photos", "photoset", "photo"):
            if isinstance(inner := document.get(key), dict | list):
                return _listed(inner, label)
        lists = [value for value in document.values() if _is_list_of_records(value)]
        if is_lone and len(lists) == 1 and not any("id" in key.lower() for key in document):
            return lists[0]
    return [document]


def _listed(listing: Record | list[Any], label: str) -> list[Record]:
    if isinstance(listing, list) or not {"photo", "page", "total"} & listing.keys():
        return records_in(listing, label, False)
    # An album names its owner once, above its photos.
    shared = {key: listing[key] for key in ("owner", "ownername") if key in listing}
    return [shared | record for record in records_in(listing.get("photo"), label, False)]


def _is_list_of_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def is_export(record: Record) -> bool:
    return "date_imported" in record or {"photopage", "name"} <= record.keys()


def flattened(record: Record, profile: Any) -> Record:
    """A record with nested keys as `owner.nsid`, and with each format's oddities evened out."""
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner_key}": inner for inner_key, inner in value.items()}
        elif value is not None:
            flat[key] = value
    for key in ("tags", "tags.tag"):
        if isinstance(flat.get(key), list):
            flat[key] = [_first(tag, "tag", "raw", "_content") for tag in flat[key]]
    if is_export(record):
        return flat | _export_fields(record, profile)
    if record.get("category") == "flickr":
        # gallery-dl's `user` is whoever the URL named, who owns neither favourites nor a gallery.
        if record.get("subcategory") in ("favorite", "gallery"):
            flat.pop("user.nsid", None)
        # `date` is the upload time.
        for ours, theirs in (("download_url", "url"), ("posted", "date")):
            if theirs in flat:
                flat[ours] = flat[theirs]
    return flat


def _export_fields(record: Record, profile: Any) -> Record:
    page = _PHOTO_PAGE.search(str(record.get("photopage")))
    owner = page and page[1]
    if not _NSID.fullmatch(owner or "") and isinstance(profile, dict):
        owner = profile.get("nsid") or owner
    uploaded = record.get("date_imported")
    if _CLOCK_TIME.fullmatch(str(uploaded)):
        # The export names no zone. Photos with neighbouring ids show it to be Pacific time.
        uploaded = f"{uploaded} America/Los_Angeles"
    fields = {
        "user_id": owner,
        "user_name": profile.get("screen_name") if isinstance(profile, dict) else None,
        "title": record.get("name"),
        "uploaded_at": uploaded,
        "image_url": record.get("original"),
        "privacy": "public" if str(record.get("privacy")).lower() == "public" else "private",
    }
    place: Any = record.get("geo")
    place = place[0] if isinstance(place, list) and place else place
    for axis in ("latitude", "longitude"):
        # Whole numbers are millionths of a degree.
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            value = str(place[axis])
            fields[axis] = value if "." in value else int(value) / 1e6
    return fields


def in_each_group(fields: Record, record: Record | None) -> Iterator[Record]:
    """The photo's fields, once more for each further pool that its record lists."""
    lists = [record.get(key) for key in ("groups", "pool")] if record else []
    if isinstance(fields.get("group_id"), list):
        lists.append(fields.pop("group_id"))
    pools = {
        str(group): _first(pool, "name", "title") if isinstance(pool, dict) else None
        for listed in lists
        if isinstance(listed, list)
        for pool in listed
        if (group := _pool_id(pool))
    }
    if (named := fields.get("group_id")) or not pools:
        yield fields
        pools.pop(str(named), None)
        fields = fields | {"added_at": None, "record": None}
    for group, name in pools.items():
        yield fields | {"group_id": group, "group_name": name}
        fields = fields | {"record": None}


def _pool_id(pool: Any) -> Any:
    in_url = _GROUP_PAGE.search(str(pool.get("url"))) if isinstance(pool, dict) else None
    return _first(pool, "nsid", "id", "group_id") or (in_url and in_url[1])


def _first(value: Any, *keys: str) -> Any:
    """The first of some keys that a dictionary has. Any other value is given back as it is."""
    if not isinstance(value, dict):
        return value
    return next((value[key] for key in keys if value.get(key)), None)
