"""The eleven API methods, as functions from arguments to the JSON of a reply."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import unquote

import polars as pl

from flickr_assets.simulator.listing import Json, paging, render_rows, unix_seconds
from flickr_assets.simulator.world import World

Arguments = Mapping[str, str]

_CREATIVE_COMMONS = {
    "2.0": {4: "by", 5: "by-sa", 6: "by-nd", 2: "by-nc", 1: "by-nc-sa", 3: "by-nc-nd"},
    "4.0": {11: "by", 12: "by-sa", 13: "by-nd", 14: "by-nc", 15: "by-nc-sa", 16: "by-nc-nd"},
}
_OTHER_LICENSES = {
    0: ("All Rights Reserved", ""),
    7: ("No known copyright restrictions", "https://www.flickr.com/commons/usage/"),
    8: ("United States Government Work", "https://www.usa.gov/government-copyright"),
    9: ("Public Domain Dedication (CC0)", "https://creativecommons.org/publicdomain/zero/1.0/"),
    10: ("Public Domain Mark", "https://creativecommons.org/publicdomain/mark/1.0/"),
}
_SEARCH_FILTERS = {"min_upload_date", "max_upload_date", "group_id", "user_id", "tags", "text"}


@dataclass(frozen=True)
class Quirks:
    """Flickr's limits. Lower them to meet them in a small world."""

    search_depth: int = 4000
    """Pages of a search past this many rows repeat the last page within them."""
    pool_depth: int = 4000
    """The same for a pool. Whether Flickr has this limit is unverified."""
    last_page: int = 10_000
    """A request for a later page is answered with this one, and says so."""
    largest_page: int = 500
    date_slack: int = 60
    """Seconds by which a search overruns its date bounds."""


class Refusal(Exception):
    """An API error, which Flickr sends with HTTP status 200."""

    def __init__(self, code: int, message: str) -> None:
        self.reply = {"stat": "fail", "code": code, "message": message}


def _content(value: object) -> Json:
    return {"_content": value}


def _number(arguments: Arguments, name: str, default: int) -> int:
    """Flickr ignores a number that it cannot read."""
    text = arguments.get(name, "")
    return int(text) if re.fullmatch(r"[0-9]{1,12}", text) else default


class Api:
    """Answers for one revision of a world."""

    def __init__(self, world: World, quirks: Quirks, image_host: str) -> None:
        self._world, self._quirks, self._image_host = world, quirks, image_host
        sizes = world.pools.group_by("group_id").len("listed_count")
        groups = world.groups.join(sizes, on="group_id", how="left", maintain_order="left")
        self._groups = groups.with_columns(
            pool_count=pl.col("listed_count").fill_null(0) + pl.col("unlisted_count")
        ).rows_by_key("group_id", named=True, unique=True, include_key=True)
        self._entries = world.pools.sort("photo_id", "group_id")
        self._latest_pool = ("", world.photos.clear())
        self._methods: dict[str, Callable[[Arguments], Json]] = {
            "flickr.groups.pools.getPhotos": self._pool_photos,
            "flickr.groups.getInfo": self._group_info,
            "flickr.groups.search": self._search_groups,
            "flickr.urls.lookupGroup": self._look_up_group,
            "flickr.people.getPublicPhotos": self._public_photos,
            "flickr.people.getPhotos": self._photos_between_dates,
            "flickr.people.getInfo": self._person_info,
            "flickr.people.getPublicGroups": self._public_groups,
            "flickr.photos.getAllContexts": self._contexts,
            "flickr.photos.search": self._search_photos,
            "flickr.photos.licenses.getInfo": self._licenses,
        }

    def answer(self, arguments: Arguments) -> Json:
        method = arguments.get("method", "")
        try:
            if method not in self._methods:
                raise Refusal(112, f'Method "{method}" not found')
            return {**self._methods[method](arguments), "stat": "ok"}
        except Refusal as refusal:
            return refusal.reply

    def _group(self, id_or_alias: str) -> Json:
        if id_or_alias in self._groups:
            return self._groups[id_or_alias]
        for group in self._groups.values():
            if group["alias"] == id_or_alias.lower():
                return group
        raise Refusal(1, "Group not found")

    def _user(self, arguments: Arguments, code: int) -> Json:
        found = self._world.users.filter(user_id=arguments.get("user_id", ""))
        if found.is_empty():
            raise Refusal(code, "User not found")
        return found.row(0, named=True)

    def _pool(self, group_id: str, code_if_closed: int) -> pl.DataFrame:
        if group_id not in self._groups:
            raise Refusal(1, "Group not found")
        if group_id in self._world.closed_group_ids:
            raise Refusal(code_if_closed, "You don't have permission to view this pool")
        latest = self._latest_pool
        if latest[0] != group_id:
            latest = self._latest_pool = (group_id, self._world.pool(group_id))
        return latest[1]

    def _stream(self, user: Json) -> pl.DataFrame:
        photos = self._world.photos.filter(user_id=user["user_id"])
        return photos.sort("uploaded_at", "photo_id", descending=True)

    def _page(self, arguments: Arguments) -> tuple[int, int]:
        return (
            min(_number(arguments, "page", 1) or 1, self._quirks.last_page),
            min(_number(arguments, "per_page", 100) or 100, self._quirks.largest_page),
        )

    def _listing(
        self,
        photos: pl.DataFrame,
        arguments: Arguments,
        depth: int | None = None,
        is_estimate: bool = False,
    ) -> Json:
        page, per_page = self._page(arguments)
        total, served_page = len(photos), page
        if depth is not None and total > depth:
            served_page = min(page, max(depth // per_page, 1))
        if is_estimate:
            total += total // 500 * (1 - page % 3)
        rows = photos.slice((served_page - 1) * per_page, per_page).join(
            self._world.users, on="user_id", maintain_order="left"
        )
        rendered = render_rows(rows, arguments.get("extras", ""), self._image_host)
        return {"photos": {**paging(page, per_page, total), "photo": rendered}}

    def _pool_photos(self, arguments: Arguments) -> Json:
        photos = self._pool(arguments.get("group_id", ""), code_if_closed=2)
        if "user_id" in arguments:
            photos = photos.filter(user_id=self._user(arguments, 3)["user_id"])
        if "tags" in arguments:
            photos = photos.filter(pl.col("tags").str.split(" ").list.contains(arguments["tags"]))
        return self._listing(photos, arguments, self._quirks.pool_depth)

    def _group_info(self, arguments: Arguments) -> Json:
        group = self._group(arguments.get("group_id") or arguments.get("group_path_alias", ""))
        return {
            "group": {
                "id": group["group_id"],
                "path_alias": group["alias"],
                "iconserver": "0",
                "iconfarm": 0,
                "lang": None,
                "ispoolmoderated": 0,
                "name": _content(group["name"]),
                "description": _content("A <b>simulated</b> group."),
                "rules": _content(""),
                "members": _content(str(group["member_count"])),
                "pool_count": _content(str(group["pool_count"])),
                "topic_count": _content("0"),
                "privacy": _content(3),
                "throttle": {"mode": "none"},
                "restrictions": {"photos_ok": 1, "videos_ok": 1, "safe_ok": 1},
            }
        }

    def _search_groups(self, arguments: Arguments) -> Json:
        words = arguments.get("text", "").lower().split()
        if not words:
            raise Refusal(1, "No text passed")
        found = [
            {"nsid": group["group_id"], "name": group["name"], "eighteenplus": 0, **_sizes(group)}
            for group in self._groups.values()
            if all(word in group["name"].lower() for word in words)
        ]
        page, per_page = self._page(arguments)
        shown = found[(page - 1) * per_page : page * per_page]
        return {"groups": {**paging(page, per_page, len(found)), "group": shown}}

    def _look_up_group(self, arguments: Arguments) -> Json:
        named = re.search(r"flickr\.com/groups/([^/?#]+)", arguments.get("url", ""))
        group = self._group(unquote(named[1]) if named else "")
        return {"group": {"id": group["group_id"], "groupname": _content(group["name"])}}

    def _public_photos(self, arguments: Arguments) -> Json:
        return self._listing(self._stream(self._user(arguments, 1)), arguments)

    def _photos_between_dates(self, arguments: Arguments) -> Json:
        if "user_id" not in arguments:
            raise Refusal(1, "Required arguments missing")
        photos = self._stream(self._user(arguments, 2))
        return self._listing(photos.filter(_within_dates(arguments, slack=0)), arguments)

    def _person_info(self, arguments: Arguments) -> Json:
        if arguments.get("user_id") in self._world.deleted_user_ids:
            raise Refusal(5, "User deleted")
        user = self._user(arguments, 1)
        stream = self._stream(user)
        first = unix_seconds(stream["uploaded_at"][-1]) if len(stream) else None
        return {
            "person": {
                "id": user["user_id"],
                "nsid": user["user_id"],
                "ispro": int(user["is_pro"]),
                "path_alias": user["user_name"] if user["is_pro"] else None,
                "username": _content(user["user_name"]),
                "description": _content("A simulated user."),
                "photos": {
                    "firstdate": _content(first and str(first)),
                    "count": _content(len(stream) if len(stream) % 2 else str(len(stream))),
                },
            }
        }

    def _public_groups(self, arguments: Arguments) -> Json:
        user = self._user(arguments, 1)
        entries = self._world.pools.join(self._stream(user), on="photo_id", how="semi")
        groups = [
            {
                "nsid": group_id,
                "name": html.escape(self._groups[group_id]["name"]).replace("&#x27;", "&#039;"),
                "admin": "",
                "eighteenplus": 0,
                "invitation_only": 0,
                **_sizes(self._groups[group_id]),
            }
            for group_id in entries["group_id"].unique().sort()
            if (group_id, user["user_id"]) not in self._world.former_members
        ]
        return {"groups": {"group": groups}}

    def _contexts(self, arguments: Arguments) -> Json:
        photo_id = arguments.get("photo_id", "")
        if self._world.photo(photo_id).is_empty():
            raise Refusal(1, "Photo not found")
        ids = self._entries["photo_id"]
        first, last = ids.search_sorted(photo_id, "left"), ids.search_sorted(photo_id, "right")
        pools = [
            {
                "id": group_id,
                "title": self._groups[group_id]["name"],
                "url": f"/groups/{self._groups[group_id]['alias']}/pool/",
                **_sizes(self._groups[group_id]),
            }
            for group_id in self._entries["group_id"][first:last]
            if group_id not in self._world.closed_group_ids
        ]
        return {"pool": pools} if pools else {}

    def _search_photos(self, arguments: Arguments) -> Json:
        if not _SEARCH_FILTERS & arguments.keys():
            raise Refusal(3, "Parameterless searches have been disabled")
        photos = self._world.photos
        if "group_id" in arguments:
            photos = self._pool(arguments["group_id"], code_if_closed=4).drop("added_at")
        wanted = _within_dates(arguments, self._quirks.date_slack)
        if "user_id" in arguments:
            wanted &= pl.col("user_id") == self._user(arguments, 2)["user_id"]
        if "tags" in arguments:
            is_asked = pl.element().is_in(arguments["tags"].split(","))
            wanted &= pl.col("tags").str.split(" ").list.eval(is_asked).list.any()
        if "text" in arguments:
            text = pl.concat_str("title", "tags", separator=" ").str.to_lowercase()
            wanted &= text.str.contains(arguments["text"].lower(), literal=True)
        if "license" in arguments:
            wanted &= pl.col("license").cast(pl.String).is_in(arguments["license"].split(","))
        photos = photos.filter(wanted).sort(
            "uploaded_at", "photo_id", descending=arguments.get("sort") != "date-posted-asc"
        )
        return self._listing(photos, arguments, self._quirks.search_depth, is_estimate=True)

    def _licenses(self, _arguments: Arguments) -> Json:
        known = _OTHER_LICENSES | {
            number: (
                f"CC {terms.upper()} {version}",
                f"https://creativecommons.org/licenses/{terms}/{version}/",
            )
            for version, licenses in _CREATIVE_COMMONS.items()
            for number, terms in licenses.items()
        }
        rows = [{"id": number, "name": name, "url": url} for number, (name, url) in known.items()]
        return {"licenses": {"license": rows}}


def _sizes(group: Json) -> Json:
    return {
        "members": str(group["member_count"]),
        "pool_count": str(group["pool_count"]),
        "iconserver": "0",
        "iconfarm": 0,
    }


def _within_dates(arguments: Arguments, slack: int) -> pl.Expr:
    within = pl.lit(True)
    for clock, column in (("upload", "uploaded_at"), ("taken", "taken_at")):
        seconds = pl.coalesce(column, "uploaded_at").dt.epoch("s")
        within &= seconds.is_between(
            _number(arguments, f"min_{clock}_date", 0) - slack,
            _number(arguments, f"max_{clock}_date", 2**40) + slack,
        )
    return within
