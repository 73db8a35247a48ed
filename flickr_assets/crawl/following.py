"""Which groups are followed, and how complete their pools are. Quick to import and to read."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from flickr_assets.crawl import layout
from flickr_assets.errors import UserError
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder

_NSID = re.compile(r"[0-9]{1,20}@N[0-9]{2}", re.IGNORECASE)
_ALIAS = re.compile(r"[\w~+-][\w.~+-]{0,99}")
_GROUP_URL = re.compile(r"(?:https?://)?(?:\w+\.)?flickr\.com/groups/([^/?#]+)", re.IGNORECASE)
_SHORT_LINK = re.compile(r"(?:https?://)?(flic\.kr/g/\w{1,30})/?", re.IGNORECASE)


@dataclass(frozen=True)
class KnownGroup:
    group_id: str
    is_followed: bool
    name: str | None = None
    alias: str | None = None


def known_groups(folder: DataFolder) -> list[KnownGroup]:
    """Every group that is or was followed, in the order of their ids."""
    paths = layout.CrawlFolders(folder).pools.glob("*/group.json")
    return sorted(map(_read_group, paths), key=lambda group: group.group_id)


def followed_groups(folder: DataFolder) -> list[str]:
    return [group.group_id for group in known_groups(folder) if group.is_followed]


def group_segment(text: str) -> str:
    """The id, the alias or the short link by which a pasted URL names a group."""
    pasted = text.strip().strip("<>\"'")
    if short := _SHORT_LINK.fullmatch(pasted):
        return f"https://{short[1]}"
    url = _GROUP_URL.match(pasted)
    segment = unquote(url[1] if url else pasted)
    if _NSID.fullmatch(segment):
        return segment.upper()
    if _ALIAS.fullmatch(segment) and (url or "." not in segment):
        return segment
    raise UserError(
        f"{text[:200]!r} does not name a Flickr group. Give a URL such as "
        "https://www.flickr.com/groups/central/ or an id such as 34427469792@N01, or find one "
        "with `flickr-assets add --search TEXT`."
    )


def follow(folder: DataFolder, urls_or_ids: Iterable[str]) -> list[str]:
    """Follow groups and return their ids. Only an alias not met before costs a call, and a key.

    If some cannot be followed, the others are, and a `UserError` then names the former.
    """
    known = known_groups(folder)
    group_ids, problems = [], []
    for text in urls_or_ids:
        try:
            segment = group_segment(text)
            group = _find(known, segment) or _look_up(folder, segment)
        except UserError as error:
            problems.append(str(error))
            continue
        _write_group(folder, replace(group, is_followed=True))
        group_ids.append(group.group_id)
    if problems:
        followed = [f"Now following {', '.join(group_ids)}."] if group_ids else []
        raise UserError("\n".join([*dict.fromkeys(problems), *followed]))
    return list(dict.fromkeys(group_ids))


def followed_ids(folder: DataFolder, urls_or_ids: Iterable[str]) -> list[str]:
    """The ids of followed groups, named as they were added. Any other name is refused."""
    followed = [group for group in known_groups(folder) if group.is_followed]
    group_ids = []
    for text in urls_or_ids:
        group = _find(followed, group_segment(text))
        if group is None:
            raise UserError(
                f"{text!r} is not a followed group, or was added under another name. "
                "`flickr-assets status` lists the groups' ids."
            )
        group_ids.append(group.group_id)
    return list(dict.fromkeys(group_ids))


def unfollow(folder: DataFolder, urls_or_ids: Iterable[str]) -> list[str]:
    """Stop crawling groups and return their ids. What was crawled stays."""
    group_ids = followed_ids(folder, urls_or_ids)
    for group in known_groups(folder):
        if group.group_id in group_ids:
            _write_group(folder, replace(group, is_followed=False))
    return group_ids


def completeness(folder: DataFolder) -> list[dict[str, Any]]:
    """The rows of `pool_completeness`, as of now, each with the group's `name` too."""
    rows = []
    for group in known_groups(folder):
        directory = layout.CrawlFolders(folder).pool(group.group_id)
        note = _latest_note(directory)
        if not group.is_followed and not (note or {}).get("distinct_count") and not _is_begun(note):
            continue
        note = note or {"ending": "not crawled"}
        counts = ("reported_count", "fetched_count", "distinct_count", "left_out_count")
        at = note.get("at")
        rows.append(
            {
                "group_id": group.group_id,
                "name": note.get("name") or group.name,
                "is_followed": group.is_followed,
                **{count: note.get(count) for count in counts},
                "crawled_at": at and datetime.fromtimestamp(int(at), UTC).replace(tzinfo=None),
                "ending": note.get("ending"),
                "is_truncated": note.get("is_truncated"),
            }
        )
    return rows


def _is_begun(note: layout.Note | None) -> bool:
    return note is not None and note["ending"] == "interrupted"


def _latest_note(directory: Path) -> layout.Note | None:
    listings = [each.path for each in layout.passes(directory) if each.kind != "checks"]
    if not listings:
        return None
    try:
        if note := layout.last_note(listings[-1]):
            return note
        if len(listings) == 1:
            return {"ending": "interrupted", "is_truncated": True}
        earlier = layout.last_note(listings[-2]) or {}
    except FileNotFoundError:
        return _latest_note(directory)  # A running crawl has just finished the journal.
    return {**earlier, "ending": "interrupted", "fetched_count": None}


def _find(known: list[KnownGroup], segment: str) -> KnownGroup | None:
    for group in known:
        if segment.lower() in (group.group_id.lower(), (group.alias or "").lower()):
            return group
    return None


def _look_up(folder: DataFolder, segment: str) -> KnownGroup:
    if _NSID.fullmatch(segment):
        return KnownGroup(segment, True)

    from flickr_assets.crawl.finding import look_up_group

    found = look_up_group(folder, segment)
    return KnownGroup(found.id, True, found.groupname.text, segment)


def _read_group(path: Path) -> KnownGroup:
    try:
        return KnownGroup(**json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise UserError(
            f"{path} is damaged. Delete it, and follow the group again with `flickr-assets add`."
        ) from None


def _write_group(folder: DataFolder, group: KnownGroup) -> None:
    folder.create(simulated=folder.is_simulated)
    with replacing(layout.CrawlFolders(folder).pool(group.group_id) / "group.json") as draft:
        draft.write_text(json.dumps(asdict(group)))
