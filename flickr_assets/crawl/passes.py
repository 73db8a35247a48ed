"""One pass over one group's pool: a full listing with its removal checks, or only what is new."""

import html
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from flickr_assets.crawl import layout
from flickr_assets.crawl.client import BudgetSpent, Halt, Unavailable
from flickr_assets.crawl.holdings import read_holdings
from flickr_assets.crawl.journal import Journal, Source, read_entries
from flickr_assets.crawl.paging import EXTRAS, LAST_SECOND, Listing, Search
from flickr_assets.crawl.shapes import Row, number, photo_id

REFUSED_ENDINGS = ("not found", "not viewable")
_CUT_ENDINGS = ("repeated", "clamped", "empty pages")
_WEEK = 7 * 24 * 3600


@dataclass(frozen=True)
class History:
    """Where a group's crawl stands."""

    passes: list[layout.Pass]
    unfinished: layout.Pass | None
    last_note: layout.Note | None
    """That of the last finished listing."""

    @property
    def needs_full_pass(self) -> bool:
        return not self.last_note or self.last_note["ending"] in (*REFUSED_ENDINGS, "failed")


def read_history(directory: Path) -> History:
    passes = layout.passes(directory)
    listings = [each for each in passes if each.kind != "checks"]
    unfinished = listings.pop() if listings and layout.is_open(listings[-1].path) else None
    return History(passes, unfinished, layout.last_note(listings[-1].path) if listings else None)


class PoolPass:
    """Goes on with the group's unfinished pass if it has one, whatever `is_full` says."""

    def __init__(self, group_id: str, directory: Path, source: Source, is_full: bool) -> None:
        history = read_history(directory)
        self._group_id, self._directory, self._source = group_id, directory, source
        if history.unfinished:
            self._number, self._is_full = (
                history.unfinished.number,
                history.unfinished.kind == "full",
            )
        else:
            self._number = max((each.number for each in history.passes), default=0) + 1
            self._is_full = is_full or history.needs_full_pass
        self._earlier = [each for each in history.passes if each.number < self._number]
        self._last_note = history.last_note or {}
        self._holdings = read_holdings(group_id, self._earlier)
        self._held_before = self._holdings.photo_ids.copy()
        if self._is_full:
            self._holdings.withheld.clear()
        self._name = self._last_note.get("name")
        self._newest: int = self._last_note.get("newest_added", 0)
        self._searched: set[str] = set()
        self._has_info = False

    def run(self) -> layout.Note:
        """Crawl to the end and return the closing note. Raises what the client raises."""
        path = layout.pass_path(self._directory, self._number, "full" if self._is_full else "new")
        with Journal(path, self._source) as journal:
            self._listing = Listing(
                journal, "groups.pools.getPhotos", group_id=self._group_id, extras=EXTRAS
            )
            self._search = Search(journal, group_id=self._group_id, extras=EXTRAS)
            try:
                ending = self._crawl(journal)
            except (BudgetSpent, Halt):
                journal.note(self._note("stopped"))
                raise
            except Unavailable:
                journal.note(self._note("failed"))
                # A page that stays broken must not keep the first pages from being read anew.
                if time.time() - next(read_entries(layout.while_open(path))).fetched_at > _WEEK:
                    journal.finish(self._note("failed"))
                raise
            note = self._note(ending)
            journal.finish(note)
        if self._is_full and self._has_info and ending not in REFUSED_ENDINGS:
            self._drop_superseded()
        return note

    def _crawl(self, journal: Journal) -> str:
        with suppress(Unavailable):
            info = journal.call("groups.getInfo", group_id=self._group_id).group
            self._has_info = info is not None
            if info and info.name.text:
                self._name = html.unescape(info.name.text)[:300]
        listing = self._listing
        listing.doubts_short_pages = self._is_full or not self._last_note.get("is_truncated")
        for rows in listing:
            self._holdings.add(rows)
            added = [moment for row in rows if (moment := number(row.get("dateadded")))]
            self._newest = max([self._newest, *added])
            if not self._is_full and added and self._has_caught_up(min(added)):
                return "caught up"
        if listing.ending in _CUT_ENDINGS and len(listing.keys) < (listing.total or 0):
            for _, _, rows in self._search.windows(1, LAST_SECOND):
                self._holdings.add(rows)
                self._searched.update(map(photo_id, rows))
        if self._is_full and listing.ending not in REFUSED_ENDINGS:
            self._check_absent()
        return listing.ending

    def _has_caught_up(self, oldest_added: int) -> bool:
        """Whether the listing is back among known photos, and its growth is accounted for.

        A moderated photo may be dated by its submission, so growth is sought a week further back.
        """
        known_until = self._last_note.get("newest_added", 0)
        if oldest_added > known_until:
            return False
        growth = (self._listing.total or 0) - (self._last_note.get("reported_count") or 0)
        found = len(self._holdings.photo_ids) - len(self._held_before)
        return growth <= found or oldest_added < known_until - _WEEK

    def _check_absent(self) -> None:
        """Ask about each photo that the pool no longer lists: only the answer removes it."""
        absent = sorted(self._held_before - self._listing.keys - self._searched)
        if not absent:
            return
        with Journal(
            layout.pass_path(self._directory, self._number, "checks"), self._source
        ) as checks:
            for identifier in absent:
                with suppress(Unavailable):
                    contexts = checks.call("photos.getAllContexts", photo_id=identifier)
                    self._holdings.apply_check(self._group_id, identifier, contexts)
            checks.finish({"ending": "checked"})

    def _drop_superseded(self) -> None:
        """Delete earlier listings that say nothing more, or weekly passes would fill the disk."""

        def is_superseded(row: Row) -> bool:
            identifier = photo_id(row)
            return (
                identifier not in self._holdings.photo_ids
                or identifier in self._listing.keys
                or (identifier in self._searched and "dateadded" not in row)
            )

        for each in self._earlier:
            rows = (row for entry in read_entries(each.path) for row in entry.reply.rows)
            if each.kind != "checks" and all(map(is_superseded, rows)):
                each.path.unlink()

    def _note(self, ending: str) -> layout.Note:
        total = self._listing.total
        reported = self._last_note.get("reported_count") if total is None else total
        held, withheld = len(self._holdings.photo_ids), len(self._holdings.withheld)
        return {
            "ending": ending,
            "name": self._name,
            "is_full": self._is_full,
            "newest_added": self._newest,
            "reported_count": reported,
            "fetched_count": self._listing.fetched_count + self._search.fetched_count,
            "distinct_count": held,
            "new_count": len(self._holdings.photo_ids - self._held_before),
            "removed_count": len(self._held_before - self._holdings.photo_ids),
            "left_out_count": withheld,
            "is_truncated": reported is None or held + withheld < reported,
        }
