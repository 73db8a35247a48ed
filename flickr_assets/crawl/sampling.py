"""Choosing the users to crawl, in a seeded random order whose every start is a fair sample."""

import random
from datetime import UTC, date, datetime

from flickr_assets.crawl import layout
from flickr_assets.crawl.following import followed_groups
from flickr_assets.crawl.holdings import held_rows
from flickr_assets.crawl.journal import Journal, Source
from flickr_assets.crawl.paging import Search
from flickr_assets.crawl.shapes import Row, number, photo_id
from flickr_assets.errors import UserError
from flickr_assets.settings import Settings
from flickr_assets.storage.files import text_digest
from flickr_assets.storage.folder import DataFolder

PHOTOS_PER_MOMENT = 3900
# Where few photos were uploaded, new moments keep finding the same ones.
_BARREN_MOMENTS = 3


def shuffled(user_ids: set[str], seed: int) -> list[str]:
    """A random order in which two users keep their places when others join."""
    return sorted(user_ids - {""}, key=lambda user_id: text_digest(seed, user_id))


def pool_members(folder: DataFolder) -> set[str]:
    """Who has a photo in a followed pool. A key alone cannot list a group's other members."""
    folders = layout.CrawlFolders(folder)
    return {
        _owner(row)
        for group_id in followed_groups(folder)
        for row in held_rows(group_id, folders.pool(group_id))
    }


def sampled_users(folder: DataFolder, settings: Settings, source: Source) -> set[str]:
    """The owners of the first 3,900 photos after each of some random moments (Negoescu, 4.1)."""
    crawl = settings.crawl
    first, last = _midnight(crawl.sample_from), _midnight(crawl.sample_until) + 24 * 3600 - 1
    path = layout.CrawlFolders(folder).samples / f"{text_digest(settings.seed, first, last)}.jsonl"
    moments = random.Random(settings.seed)
    owners: dict[str, str] = {}
    barren_count = 0
    with Journal(path, source) as journal:
        search = Search(journal, extras="date_upload")
        while len(owners) < crawl.sample_photos and barren_count < _BARREN_MOMENTS:
            count_before = len(owners)
            wanted = min(PHOTOS_PER_MOMENT, crawl.sample_photos - count_before)
            rows = _first_uploads(search, moments.randint(first, last), last, wanted)
            owners.update((photo_id(row), _owner(row)) for row in rows)
            barren_count = 0 if len(owners) > count_before else barren_count + 1
        if owners:
            journal.finish({"ending": "drawn"})
    if not owners:
        layout.while_open(path).unlink()
        raise UserError(
            f"Flickr's search found no photo uploaded from {crawl.sample_from} to "
            f"{crawl.sample_until}. Change the settings crawl.sample_from and crawl.sample_until."
        )
    return set(owners.values())


def _first_uploads(search: Search, moment: int, last: int, count: int) -> list[Row]:
    found: list[Row] = []
    for start, end, rows in search.windows(moment, last):
        found += (row for row in rows if start <= _uploaded(row) <= end)
        if len(found) >= count:
            break
    return sorted(found, key=lambda row: (_uploaded(row), photo_id(row)))[:count]


def _uploaded(row: Row) -> int:
    return number(row.get("dateupload")) or 0


def _owner(row: Row) -> str:
    return str(row.get("owner") or "")


def _midnight(day: date) -> int:
    return int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
