"""Taking users and photos out of the stored replies, and finding those that left Flickr."""

from pathlib import Path

from pydantic_core import to_json

from flickr_assets.crawl import layout
from flickr_assets.crawl.following import known_groups
from flickr_assets.crawl.holdings import read_holdings
from flickr_assets.crawl.journal import read_entries, read_lines
from flickr_assets.crawl.withholding import Withholder
from flickr_assets.storage.files import UNFINISHED_SUFFIX, replacing
from flickr_assets.storage.folder import DataFolder

_DIGITS_ONLY = bytes(byte if byte in b"0123456789" else ord(" ") for byte in range(256))


def remove(folder: DataFolder, user_ids: set[str], photo_ids: set[str]) -> None:
    """Rewrite the journals that hold these ids. The caller holds the crawl and build locks."""
    folders = layout.CrawlFolders(folder)
    blocked = {"user": user_ids, "photo": photo_ids}
    withholder = Withholder(folder, lambda kind, identifier: identifier in blocked[kind])
    folders.parsed.unlink(missing_ok=True)
    for draft in folders.root.rglob(f".*{UNFINISHED_SUFFIX}"):
        draft.unlink()
    for route in ("contexts", "memberships"):
        for path in (folders.person(route, user_id) for user_id in user_ids):
            path.unlink(missing_ok=True)
            layout.while_open(path).unlink(missing_ok=True)
    identifiers = user_ids | photo_ids
    for path in layout.journals(folders.root):
        # An open journal may end in half a line, with half an id.
        if layout.is_open(path) or _may_mention(path, identifiers):
            _rewrite(path, withholder)


def gone_photos(folder: DataFolder) -> set[str]:
    """The photos of which `photos.getAllContexts` said "not found", and that are still stored."""
    folders = layout.CrawlFolders(folder)
    gone = set()
    for group in known_groups(folder):
        passes = layout.passes(folders.pool(group.group_id))
        if any(_refused_photos(each.path) for each in passes if each.kind == "checks"):
            gone |= read_holdings(group.group_id, passes).gone
    for path in layout.journals(folders.people):
        if layout.is_open(path) or (layout.last_note(path) or {}).get("gone_count"):
            gone |= _refused_photos(path)
    return gone


def _refused_photos(path: Path) -> set[str]:
    return {
        str(entry.arguments["photo_id"])
        for entry in read_entries(path)
        if entry.reply.is_refusal and "photo_id" in entry.arguments
    }


def _may_mention(path: Path, identifiers: set[str]) -> bool:
    """A quick scan of the bytes, which spares most journals from being parsed."""
    layout.last_note(path)
    words = {word for identifier in identifiers for word in _numbers(identifier.encode())[:1]}
    with path.open("rb") as journal:
        while lines := journal.readlines(1 << 20):
            if not words.isdisjoint(_numbers(b"".join(lines))):
                return True
    return False


def _numbers(text: bytes) -> list[bytes]:
    return text.translate(_DIGITS_ONLY).split()


def _rewrite(path: Path, withholder: Withholder) -> None:
    with replacing(path) as draft, draft.open("wb") as kept:
        for line, content, entry in read_lines(path):
            if withholder.blocks("photo", entry.arguments.get("photo_id")):
                continue
            cleaned = withholder.cleaned(content.get("reply", {}))
            kept.write(to_json({**content, "reply": cleaned}) + b"\n" if cleaned else line)
