"""Taking users and photos out of the stored replies, and finding those that left Flickr."""

from contextlib import suppress
from pathlib import Path

from pydantic_core import to_json

from flickr_assets.crawl import layout
from flickr_assets.crawl.following import known_groups
from flickr_assets.crawl.holdings import read_holdings
from flickr_assets.crawl.journal import read_entries, read_lines
from flickr_assets.crawl.shapes import photo_id
from flickr_assets.crawl.withholding import Withholder
from flickr_assets.errors import UserError
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder

_DIGITS_ONLY = bytes(byte if byte in b"0123456789" else ord(" ") for byte in range(256))
# Up to this many, a search for each id is quicker than splitting the text into numbers.
_FEW_IDS = 12


def remove(folder: DataFolder, user_ids: set[str], photo_ids: set[str]) -> None:
    """Rewrite the journals that hold these ids. The caller holds the crawl and build locks."""
    folders = layout.CrawlFolders(folder)
    blocked = {"user": user_ids, "photo": photo_ids}
    withholder = Withholder(folder, lambda kind, identifier: identifier in blocked[kind])
    for route in ("contexts", "memberships"):
        for path in (folders.person(route, user_id) for user_id in user_ids):
            path.unlink(missing_ok=True)
            layout.while_open(path).unlink(missing_ok=True)
    numbers = _leading_numbers(user_ids | photo_ids)
    for path in layout.journals(folders.root):
        # An open journal may end in half a line, with half an id.
        if layout.is_open(path) or _may_mention(path, numbers):
            _rewrite(path, withholder)


def photos_of(folder: DataFolder, user_ids: set[str]) -> set[str]:
    """These users' photos in any stored reply, whether or not a pool still lists them."""
    numbers = _leading_numbers(user_ids)
    return {
        identifier
        for path in layout.journals(layout.CrawlFolders(folder).root)
        if _may_mention(path, numbers)
        for entry in read_entries(path)
        for row in entry.reply.rows
        if str(row.get("owner") or entry.arguments.get("user_id")) in user_ids
        and (identifier := photo_id(row))
    }


def gone_photos(folder: DataFolder) -> set[str]:
    """The photos of which `photos.getAllContexts` said "not found", and that are still stored.

    A damaged journal is passed over here, since the steps that read it name it.
    """
    folders = layout.CrawlFolders(folder)
    gone = set()
    for group in known_groups(folder):
        passes = layout.passes(folders.pool(group.group_id))
        with suppress(UserError):
            if any(_refused_photos(each.path) for each in passes if each.kind == "checks"):
                gone |= read_holdings(group.group_id, passes).gone
    for path in layout.journals(folders.people):
        with suppress(UserError):
            if layout.is_open(path) or (layout.last_note(path) or {}).get("gone_count"):
                gone |= _refused_photos(path)
    return gone


def _refused_photos(path: Path) -> set[str]:
    return {
        str(entry.arguments["photo_id"])
        for entry in read_entries(path)
        if entry.reply.is_refusal and "photo_id" in entry.arguments
    }


def _may_mention(path: Path, numbers: set[bytes]) -> bool:
    """A quick scan of the bytes, which spares most journals from being parsed."""
    layout.last_note(path)
    with path.open("rb") as journal:
        while text := b"".join(journal.readlines(1 << 20)):
            if len(numbers) <= _FEW_IDS and not any(number in text for number in numbers):
                continue
            if not numbers.isdisjoint(_numbers(text)):
                return True
    return False


def _leading_numbers(identifiers: set[str]) -> set[bytes]:
    return {number for identifier in identifiers for number in _numbers(identifier.encode())[:1]}


def _numbers(text: bytes) -> list[bytes]:
    return text.translate(_DIGITS_ONLY).split()


def _rewrite(path: Path, withholder: Withholder) -> None:
    with replacing(path) as draft, draft.open("wb") as kept:
        for line, content, entry in read_lines(path):
            if withholder.blocks("photo", entry.arguments.get("photo_id")):
                continue
            cleaned = withholder.cleaned(content.get("reply", {}))
            kept.write(to_json({**content, "reply": cleaned}) + b"\n" if cleaned else line)
