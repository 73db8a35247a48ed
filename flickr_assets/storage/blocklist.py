"""The users and photos that were purged and must not come back, kept as keyed digests."""

import hashlib
from collections.abc import Iterable
from typing import Literal

from flickr_assets.storage.database import literal
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder

Kind = Literal["user", "photo"]


class Blocklist:
    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._path = folder.raw / "purged.txt"
        self._digests = set(self._path.read_text().split()) if self._path.exists() else set()
        self._secret = folder.secret() if self._digests else ""

    def __bool__(self) -> bool:
        return bool(self._digests)

    def blocks(self, kind: Kind, identifier: str | None) -> bool:
        return bool(self) and self._digest(kind, identifier or "") in self._digests

    def blocks_sql(self, kind: Kind, column: str) -> str:
        """`blocks` as a SQL condition on a column. It is never NULL."""
        if not self:
            return "false"
        digests = ", ".join(map(literal, self._digests))
        digest = f"sha256({column} || {literal(f':{kind}:{self._secret}')})"
        return f"coalesce({digest} in ({digests}), false)"

    def add(self, kind: Kind, identifiers: Iterable[str]) -> None:
        self._secret = self._folder.secret()
        self._digests |= {self._digest(kind, identifier) for identifier in identifiers}
        with replacing(self._path) as draft:
            draft.write_text("\n".join(sorted(self._digests)))

    def _digest(self, kind: Kind, identifier: str) -> str:
        return hashlib.sha256(f"{identifier}:{kind}:{self._secret}".encode()).hexdigest()
