"""The pull `raw_images`: the 240-pixel images of followed pools, at a pace of their own."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from urllib.parse import urlsplit

from flickr_assets.crawl import layout
from flickr_assets.crawl.holdings import held_rows
from flickr_assets.crawl.pacing import Limiter
from flickr_assets.crawl.pools import chosen_groups
from flickr_assets.crawl.rounds import STOPPED, holding_open
from flickr_assets.crawl.shapes import photo_id
from flickr_assets.crawl.transport import Hiccup, Throttled, Transport
from flickr_assets.errors import UserError
from flickr_assets.progress import progress
from flickr_assets.settings.crawl import is_loopback
from flickr_assets.storage import pixels
from flickr_assets.storage.files import text_digest
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import Pull, Pulled

_GONE_STATUSES = (403, 404, 410)
_JPEG_START = b"\xff\xd8"
_OUTAGE_IMAGES = 3


class _Corrupt(Hiccup):
    """The host sent something other than a whole JPEG."""


class _UrlSet:
    """URLs remembered in a file, as digests, which name no photo."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._digests = set(path.read_bytes().split()) if path.exists() else set()

    def __contains__(self, url: str) -> bool:
        return text_digest(url).encode() in self._digests

    def add(self, url: str) -> None:
        with self._path.open("a") as digests:
            digests.write(f"\n{text_digest(url)}")


def ask_for_refetch(folder: DataFolder) -> None:
    """Have the next crawls fetch every image once more, described or not."""
    folders = layout.CrawlFolders(folder)
    folders.root.mkdir(parents=True, exist_ok=True)
    folders.refetched_images.write_text("")
    folders.unavailable_images.unlink(missing_ok=True)


def wanted_images(pull: Pull, is_refetching: bool = False) -> tuple[dict[str, str], int]:
    """The URL by photo id of what this crawl should fetch, and how many are wanted in all.

    Groups take turns, newest photos first.
    """
    folders, crawl = layout.CrawlFolders(pull.folder), pull.settings.crawl
    is_refetching |= folders.refetched_images.exists()
    seen = set() if is_refetching else pixels.described_ids(pull.folder)
    refetched, unavailable = _UrlSet(folders.refetched_images), _UrlSet(folders.unavailable_images)
    queues, count = [], 0
    for group_id in chosen_groups(pull):
        queue: list[tuple[str, str]] = []
        try:
            for row in held_rows(group_id, folders.pool(group_id)):
                identifier, url = photo_id(row), str(row.get("url_s"))
                if identifier in seen or url in unavailable or url in refetched:
                    continue
                if len(identifier.encode()) <= pixels.MAX_ID_BYTES and may_fetch(
                    url, crawl.api_url
                ):
                    seen.add(identifier)
                    count += 1
                    if len(queue) < crawl.images_per_crawl:
                        queue.append((identifier, url))
        except UserError:
            continue  # The pull of this group's pool names the damaged file.
        queues.append(queue)
    in_turns = filter(None, chain.from_iterable(zip_longest(*queues)))
    return dict(islice(in_turns, crawl.images_per_crawl)), count


def pull_images(pull: Pull) -> Iterator[Pulled]:
    folders, crawl = layout.CrawlFolders(pull.folder), pull.settings.crawl
    pixels.expire(pull.folder, pull.settings)
    if pull.is_stopped:
        yield Pulled(None, "skipped", STOPPED)
        return
    if not crawl.images_per_crawl or not chosen_groups(pull):
        yield Pulled(None, "skipped", "no group is followed, or crawl.images_per_crawl is 0")
        return
    if pull.is_full:
        folders.unavailable_images.unlink(missing_ok=True)
    with holding_open(pull) as counts:
        wanted, wanted_count = wanted_images(pull)
        counts.update(_fetch_all(pull, wanted))
        counts["images pending"] = wanted_count - counts.total()
    if not counts["images pending"] and pull.group_ids is None:
        folders.refetched_images.unlink(missing_ok=True)
    yield Pulled(None, metadata={**counts})


def _fetch_all(pull: Pull, wanted: dict[str, str]) -> Counter[str]:
    folders, crawl = layout.CrawlFolders(pull.folder), pull.settings.crawl
    refetched, unavailable = _UrlSet(folders.refetched_images), _UrlSet(folders.unavailable_images)
    host = crawl.api_url if is_loopback(crawl.api_url) else "flickr"
    counts = Counter({"images fetched": 0, "images unavailable": 0})
    failures_in_a_row = 0
    with (
        closing(Transport(crawl, Limiter(crawl.images_per_hour, "images", host))) as transport,
        progress("Fetching images", len(wanted)) as advance,
    ):
        for identifier, url in wanted.items():
            advance(1)
            try:
                is_kept = transport.retry(partial(_fetch, pull.folder, transport, identifier, url))
            except _Corrupt:
                is_kept = False
            except Hiccup as hiccup:
                failures_in_a_row += 1
                if isinstance(hiccup, Throttled) or failures_in_a_row == _OUTAGE_IMAGES:
                    break
                continue
            failures_in_a_row = 0
            counts["images fetched" if is_kept else "images unavailable"] += 1
            if not is_kept:
                unavailable.add(url)
            elif folders.refetched_images.exists():
                refetched.add(url)
    return counts


def _fetch(folder: DataFolder, transport: Transport, identifier: str, url: str) -> bool:
    """Store one image, or return False if the host no longer has it."""
    response, body = transport.get(url)
    if response.status_code in _GONE_STATUSES or response.is_redirect:
        return False  # A redirect leads to the picture that says "photo unavailable".
    if not response.is_success:
        raise Hiccup(f"HTTP {response.status_code}")
    # Flickr's small sizes are all JPEG, and its placeholder is not.
    if not body.startswith(_JPEG_START):
        raise _Corrupt
    try:
        pixels.save_crawled(folder, identifier, body)
    except pixels.UnreadableImage:
        raise _Corrupt from None
    return True


def may_fetch(url: str, api_url: str) -> bool:
    """A reply may send the crawler only to Flickr's image hosts or, from loopback, to loopback."""
    if is_loopback(api_url):
        return is_loopback(url)
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme == "https" and (parts.hostname or "").endswith(".staticflickr.com")
