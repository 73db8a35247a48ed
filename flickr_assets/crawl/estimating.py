"""What a crawl will cost, before it starts."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from flickr_assets.crawl import layout
from flickr_assets.crawl.images import wanted_images
from flickr_assets.crawl.journal import read_entries
from flickr_assets.crawl.paging import PER_PAGE, SEARCH_DEPTH
from flickr_assets.crawl.people import is_finished
from flickr_assets.crawl.pools import chosen_groups, plan_task
from flickr_assets.crawl.rounds import calling, current_round
from flickr_assets.crawl.sampling import PHOTOS_PER_MOMENT, pool_members
from flickr_assets.crawl.shapes import number
from flickr_assets.storage.steps import Pull

# Negoescu and Gatica-Perez drew 22,414 users from 187,000 photos, with 309 photos each, and a
# user who shared at all did so in about 50 groups.
_USERS_PER_PHOTO = 22_414 / 187_000
_CALLS_PER_USER = {"contexts": 2 + 309, "memberships": 3 + 50}
# Narrowing a search from all time to one window, and then reading windows about half full.
_NARROWING_CALLS = 20
_SEARCH_OVERHEAD = 1.5


@dataclass(frozen=True)
class Estimate:
    pool_calls: int
    people_calls: int
    people_calls_in_all: int
    """Over as many crawls as `crawl.people_calls` makes of it."""
    images: int
    images_in_all: int
    calls_spent: int
    """On the estimate itself: one for each group whose size was not known."""


def estimate(pull: Pull, is_refetching: bool = False) -> Estimate:
    crawl = pull.settings.crawl
    round_ = current_round(pull.folder, pull.is_full)
    tasks = [plan_task(pull, round_, group_id) for group_id in chosen_groups(pull)]
    sizes = {task.group_id: _known_size(task.directory) for task in tasks}
    unknown = [group_id for group_id, size in sizes.items() if size is None]
    sizes.update(_ask_sizes(pull, unknown))
    pool_calls = 0
    for task in tasks:
        if task.is_due:
            calls = _full_pass_calls(sizes[task.group_id] or 0) if task.is_full else 2
            pool_calls += max(1, calls - _calls_made(task.directory))
    unlisted = sum(sizes[group_id] or 0 for group_id in unknown)
    people = _people_calls(pull, unlisted)
    images = wanted_images(pull, is_refetching)[1] + unlisted if crawl.images_per_crawl else 0
    return Estimate(
        pool_calls,
        min(people, crawl.people_calls),
        people,
        min(images, crawl.images_per_crawl),
        images,
        len(unknown),
    )


def _known_size(directory: Path) -> int | None:
    notes = (layout.last_note(each.path) or {} for each in reversed(layout.passes(directory)))
    sizes = (note.get("reported_count") for note in notes)
    return next((size for size in sizes if size is not None), None)


def _ask_sizes(pull: Pull, group_ids: list[str]) -> dict[str, int]:
    if not group_ids:
        return {}
    sizes = {}
    with calling(replace(pull, calls_left=None)) as source:
        for group_id in group_ids:
            group = source.client.call("groups.getInfo", {"group_id": group_id}).reply.group
            sizes[group_id] = number(group and group.pool_count.text) or 0
    return sizes


def _full_pass_calls(size: int) -> int:
    pages = max(1, math.ceil(size / PER_PAGE))
    if size <= SEARCH_DEPTH:
        return 1 + pages
    # If the listing repeats, as is assumed here, it is given up after three more pages.
    return 1 + min(pages, SEARCH_DEPTH // PER_PAGE + 3) + _search_calls(size)


def _search_calls(photo_count: int) -> int:
    return _NARROWING_CALLS + math.ceil(_SEARCH_OVERHEAD * photo_count / PER_PAGE)


def _calls_made(directory: Path) -> int:
    """The calls of an interrupted pass, which are not made again."""
    paths = (each.path for each in layout.passes(directory) if layout.is_open(each.path))
    return sum(bool(entry.method) for path in paths for entry in read_entries(path))


def _people_calls(pull: Pull, unlisted_photo_count: int) -> int:
    folder, crawl = pull.folder, pull.settings.crawl
    if crawl.people == "off":
        return 0
    per_user = _CALLS_PER_USER[crawl.people_route]
    if crawl.people == "members":
        waiting = sum(not is_finished(folder, crawl.people_route, u) for u in pool_members(folder))
        return per_user * (waiting + math.ceil(unlisted_photo_count * _USERS_PER_PHOTO))
    folders = layout.CrawlFolders(folder)
    drawing = math.ceil(crawl.sample_photos / PHOTOS_PER_MOMENT) * _search_calls(PHOTOS_PER_MOMENT)
    begun = len(layout.journals(folders.people / crawl.people_route))
    waiting = max(0, math.ceil(crawl.sample_photos * _USERS_PER_PHOTO) - begun)
    return per_user * waiting + (0 if begun else drawing)
