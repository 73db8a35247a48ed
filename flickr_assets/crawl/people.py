"""The pull `raw_people`: users one by one, with their latest photos and those photos' groups."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from flickr_assets.crawl import layout
from flickr_assets.crawl.client import BudgetSpent, Halt, Unavailable
from flickr_assets.crawl.journal import Journal, Source
from flickr_assets.crawl.paging import EXTRAS, PER_PAGE, Listing
from flickr_assets.crawl.rounds import STOPPED, calling, holding_open
from flickr_assets.crawl.sampling import pool_members, sampled_users, shuffled
from flickr_assets.crawl.shapes import Row, number, photo_id
from flickr_assets.errors import UserError
from flickr_assets.progress import progress
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import Metadata, Pull, Pulled


def is_finished(folder: DataFolder, route: str, user_id: str) -> bool:
    """Whether a user was crawled by this route, or by the exact one."""
    folders = layout.CrawlFolders(folder)
    return any(folders.person(each, user_id).exists() for each in {route, "contexts"})


def pull_people(pull: Pull) -> Iterator[Pulled]:
    crawl = pull.settings.crawl
    if crawl.people == "off":
        yield Pulled(None, "skipped", "the setting crawl.people is off")
        return
    if pull.is_stopped:
        yield Pulled(None, "skipped", STOPPED)
        return
    try:
        with calling(pull, crawl.people_calls) as source, holding_open(pull) as counts:
            try:
                _crawl_users(pull, source, counts)
            except BudgetSpent:
                pull.is_stopped = source.client.call_count == pull.calls_left
    except UserError as error:
        pull.is_stopped = isinstance(error, Halt)
        yield Pulled(None, "failed", str(error))
        return
    metadata: Metadata = {**counts, "calls": source.client.call_count}
    yield Pulled(None, metadata=metadata)


def _crawl_users(pull: Pull, source: Source, counts: Counter[str]) -> None:
    folder, crawl = pull.folder, pull.settings.crawl
    is_sample = crawl.people == "sample"
    chosen = sampled_users(folder, pull.settings, source) if is_sample else pool_members(folder)
    waiting = [
        user_id
        for user_id in shuffled(chosen, pull.settings.seed)
        if not is_finished(folder, crawl.people_route, user_id)
    ]
    counts.update({"users finished": 0, "users waiting": len(waiting)})
    with progress("Crawling people", len(waiting)) as advance:
        for user_id in waiting:
            path = layout.CrawlFolders(folder).person(crawl.people_route, user_id)
            try:
                with Journal(path, source) as journal:
                    journal.finish(_crawl_user(journal, user_id, crawl.people_route))
            except Unavailable:
                counts["users unanswered"] += 1  # Unknown, not zero: the next crawl asks again.
            else:
                counts.update({"users finished": 1, "users waiting": -1})
            advance(1)


def _crawl_user(journal: Journal, user_id: str, route: str) -> layout.Note:
    with suppress(Unavailable):
        journal.call("people.getInfo", user_id=user_id)
    stream = Listing(journal, "people.getPublicPhotos", user_id=user_id, extras=EXTRAS)
    rows: list[Row] = []
    for new_rows in stream:
        rows += filter(photo_id, new_rows)
        if len(stream.keys) >= PER_PAGE or stream.per_page >= PER_PAGE:
            break
    if stream.refusal_code is not None:
        return {"ending": "not found"}
    if route == "memberships":
        is_listed = not rows or _ask_groups(journal, user_id, rows)
        return {"ending": "finished" if is_listed else "not found"}
    gone_count = sum(
        journal.call("photos.getAllContexts", photo_id=photo_id(row)).is_refusal for row in rows
    )
    return {"ending": "finished", "gone_count": gone_count}


def _ask_groups(journal: Journal, user_id: str, rows: list[Row]) -> bool:
    """List the user's photos in each of their groups, and say whether Flickr named the groups."""
    memberships = journal.call("people.getPublicGroups", user_id=user_id).groups
    if memberships is None:
        return False
    first_upload = min(number(row.get("dateupload")) or 0 for row in rows)
    for group in memberships.group:
        for shared in Listing(
            journal, "groups.pools.getPhotos", group_id=group.nsid, user_id=user_id
        ):
            # No photo joins a pool before its upload, so later pages hold only older photos.
            if any((number(row.get("dateadded")) or first_upload) < first_upload for row in shared):
                break
    return True
