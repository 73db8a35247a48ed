"""Who was purged and must not come back, kept as keyed digests, and purges still under way."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from flickr_assets.errors import UserError
from flickr_assets.storage.database import literal
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder

Kind = Literal["user", "photo"]

# In free text, anything shorter is more likely a word or a count than an id.
SHORTEST_MENTION = 5
# A user's id as Flickr writes it, in a link, or cleaned into a tag; or a photo's id.
ID_IN_TEXT = rf"[0-9]+(?:@|%40)?[Nn][0-9]{{2}}|[0-9]{{{SHORTEST_MENTION},}}"


def mentioned_id(text: str) -> tuple[Kind, str]:
    """The id that a match of `ID_IN_TEXT` spells."""
    return ("photo", text) if text.isdigit() else ("user", re.sub("(@|%40)?[Nn]", "@N", text))


class Blocklist:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._path = folder.raw / "purged.txt"
        self._digests: set[str] = set()
        if self._path.exists():
            self._secret = folder.secret()
            seal, _, listed = self._path.read_text(errors="replace").partition("\n")
            if seal != self._digest("list", listed):
                raise UserError(
                    f"{self._path} is damaged, or {folder.raw / 'secret.key'} is not the key that "
                    "made it. Restore both from a backup, or delete the list and purge those "
                    "people again."
                )
            self._digests = set(listed.split())

    def __bool__(self) -> bool:
        return bool(self._digests)

    def blocks(self, kind: Kind, identifier: str | None) -> bool:
        return bool(self) and self._digest(kind, identifier or "") in self._digests

    def blocks_sql(self, kind: Kind, column: str) -> str:
        """`blocks` as a SQL condition on a column. It is never NULL."""
        if not self:
            return "false"
        digests = f"select unnest(split({literal(' '.join(self._digests))}, ' '))"
        digest = f"sha256({column} || {literal(f':{kind}:{self._secret}')})"
        return f"coalesce({digest} in ({digests}), false)"

    def add(self, kind: Kind, identifiers: Iterable[str]) -> None:
        """The caller holds the import lock."""
        self._secret = self._folder.secret()
        self._digests |= {self._digest(kind, identifier) for identifier in identifiers}
        listed = "\n".join(sorted(self._digests))
        with replacing(self._path) as draft:
            draft.write_text(f"{self._digest('list', listed)}\n{listed}")

    def _digest(self, kind: str, text: str) -> str:
        return hashlib.sha256(f"{text}:{kind}:{self._secret}".encode()).hexdigest()


@dataclass(frozen=True)
class Pending:
    """The ids that an unfinished purge is removing. It deletes their file last."""

    user_ids: set[str]
    photo_ids: set[str]

    @classmethod
    def read(cls, folder: DataFolder) -> "Pending":
        path = _pending_path(folder)
        try:
            user_ids, photo_ids = json.loads(path.read_bytes()) if path.exists() else ([], [])
            return cls(set(user_ids), set(photo_ids))
        except (ValueError, TypeError):
            raise UserError(f"{path} is damaged. Delete it, and repeat the last purge.") from None

    @classmethod
    def add(cls, folder: DataFolder, user_ids: set[str], photo_ids: set[str]) -> None:
        held = cls.read(folder)
        ids = [sorted(held.user_ids | user_ids), sorted(held.photo_ids | photo_ids)]
        with replacing(_pending_path(folder)) as draft:
            draft.write_text(json.dumps(ids))

    @staticmethod
    def clear(folder: DataFolder) -> None:
        _pending_path(folder).unlink()


def is_purging(folder: DataFolder) -> bool:
    return _pending_path(folder).exists()


def _pending_path(folder: DataFolder) -> Path:
    return folder.raw / "purging.json"
