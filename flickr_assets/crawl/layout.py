"""Where the crawler's files are under `raw/crawl`, and how a journal's name and last line are read.

A journal holds one reply a line. It is named `*.open.jsonl` until its work is finished, and then
ends with a note of how that went.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from flickr_assets.errors import UserError
from flickr_assets.storage.files import listing_digest, safe_name, text_digest
from flickr_assets.storage.folder import DataFolder

Note = dict[str, Any]
PassKind = Literal["full", "new", "checks"]

_OPEN, _FINISHED = ".open.jsonl", ".jsonl"
_LONGEST_NOTE = 4096


class CrawlFolders:
    def __init__(self, folder: DataFolder) -> None:
        self.root = folder.raw / "crawl"
        self.pools = self.root / "pools"
        self.people = self.root / "people"
        self.samples = self.root / "samples"
        self.round_file = self.root / "round.json"
        self.unavailable_images = self.root / "unavailable-images.txt"
        self.refetched_images = self.root / "refetched-images.txt"
        self.parsed = folder.derived / "parsed-replies.parquet"

    def pool(self, group_id: str) -> Path:
        return self.pools / safe_name(group_id)

    def person(self, route: str, user_id: str) -> Path:
        """The journal of a user's crawl. Its name does not give the user away."""
        return self.people / route / f"{text_digest(user_id)}{_FINISHED}"


@dataclass(frozen=True)
class Pass:
    """One journal of a group: a listing of all or of the new photos, or its removal checks."""

    number: int
    kind: str
    path: Path


def passes(directory: Path) -> list[Pass]:
    """A group's journals, oldest first."""
    found = []
    for path in sorted(directory.glob(f"[0-9][0-9][0-9][0-9][0-9][0-9]-*{_FINISHED}")):
        number, _, kind = path.name.split(".")[0].partition("-")
        found.append(Pass(int(number), kind, path))
    return found


def pass_path(directory: Path, number: int, kind: PassKind) -> Path:
    return directory / f"{number:06}-{kind}{_FINISHED}"


def journals(*directories: Path) -> list[Path]:
    return [path for place in directories for path in sorted(place.rglob(f"[!.]*{_FINISHED}"))]


def is_open(path: Path) -> bool:
    return path.name.endswith(_OPEN)


def while_open(path: Path) -> Path:
    """The name that a journal has until it is finished."""
    return path.with_name(path.name.removesuffix(_FINISHED) + _OPEN)


def last_note(path: Path) -> Note | None:
    """The note that ends a journal. Only one that is still open may lack it."""
    with path.open("rb") as journal:
        journal.seek(max(0, journal.seek(0, os.SEEK_END) - _LONGEST_NOTE))
        line = journal.read().removesuffix(b"\n").rpartition(b"\n")[2]
    try:
        entry = json.loads(line)
        return {**entry["note"], "at": float(entry["fetched_at"])}
    except (ValueError, KeyError, TypeError, RecursionError):
        if is_open(path):
            return None
        raise damaged(path) from None


def damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is damaged. Restore it from a backup, or delete it and run "
        "`flickr-assets crawl --full`."
    )


def probe(folder: DataFolder) -> str:
    """A fingerprint of everything that `raw_replies` reads."""
    folders = CrawlFolders(folder)
    return listing_digest(folders.pools, folders.people)
