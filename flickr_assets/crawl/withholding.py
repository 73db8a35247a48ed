"""Taking purged users and photos, and photos that are not public, out of replies."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from flickr_assets.crawl.shapes import WITHHELD, Row, photo_id
from flickr_assets.storage.blocklist import ID_IN_TEXT, Kind, mentioned_id
from flickr_assets.storage.files import text_digest
from flickr_assets.storage.folder import DataFolder

# Ids also turn up in text: a link in a group's rules, the cover of an album, a title.
_ID = re.compile(ID_IN_TEXT)
# Here, digits that equal a photo's id do so by chance.
_NOT_MENTIONS = {"id", "nsid", "total", "dateadded", "dateupload", "latitude", "longitude"}
_NOT_PUBLIC = (0, "0", "false")


class Withholder:
    def __init__(self, folder: DataFolder, blocks: Callable[[Kind, str], bool] | None) -> None:
        """Without `blocks`, only photos that are not public are withheld."""
        self._folder, self._blocks = folder, blocks

    def blocks(self, kind: Kind, identifier: object) -> bool:
        return bool(self._blocks and identifier and self._blocks(kind, str(identifier)))

    def cleaned(self, reply: dict[str, Any]) -> dict[str, Any] | None:
        """A reply without what may not be stored, or None if all of it may.

        A withheld row leaves a keyed digest in its place, so that paging and counts still work.
        """
        cleaned = reply
        rows = (reply.get("photos") or {}).get("photo", [])
        if any(map(self._withholds, rows)):
            kept = [self._stand_in(row) if self._withholds(row) else row for row in rows]
            cleaned = {**reply, "photos": {**reply["photos"], "photo": kept}}
        if self._blocks:
            cleaned = self._without_mentions(cleaned)
        return None if cleaned is reply or cleaned == reply else cleaned

    def _withholds(self, row: Row) -> bool:
        return row.get("ispublic") in _NOT_PUBLIC or bool(
            self._blocks
            and (self.blocks("photo", row.get("id")) or self.blocks("user", row.get("owner")))
        )

    def _stand_in(self, row: Row) -> Row:
        return {WITHHELD: f"~{text_digest(self._secret, photo_id(row))}"}

    @cached_property
    def _secret(self) -> str:
        return self._folder.secret()

    def _without_mentions(self, value: Any) -> Any:
        if isinstance(value, str):
            return _ID.sub(self._unless_blocked, value)
        if isinstance(value, list):
            return [self._without_mentions(item) for item in value]
        if isinstance(value, dict):
            return {
                key: item if key in _NOT_MENTIONS else self._without_mentions(item)
                for key, item in value.items()
            }
        return value

    def _unless_blocked(self, found: re.Match[str]) -> str:
        return "" if self.blocks(*mentioned_id(found[0])) else found[0]
