"""Reading a listing to its end, though pages can be short, repeat, or not be those asked for."""

from collections.abc import Iterator

from flickr_assets.crawl.journal import Journal
from flickr_assets.crawl.shapes import Page, Row, row_key

PER_PAGE = 500
EXTRAS = "date_upload,date_taken,tags,license,owner_name,geo,url_s"
SEARCH_DEPTH = 4000
LAST_SECOND = 2**31 - 1

_BARREN_PAGES = 3
# Pages often lack a few photos that a key cannot see. One that lacks more is asked for again.
_FULL_ENOUGH = 0.9
_REPEATED_ASKS = 3
_LARGEST_WINDOW = 3000
_SHORTEST_WINDOW = 300


class Listing:
    """One listing. Iterate over it for each page's new rows; the attributes say how it went."""

    def __init__(self, journal: Journal, method: str, **arguments: str | int) -> None:
        self._journal, self._method, self._arguments = journal, method, arguments
        self.doubts_short_pages = True
        self.keys: set[str] = set()
        self.total: int | None = None
        self.per_page = 0
        self.fetched_count = 0
        self.refusal_code: int | None = None
        self.ending = "last page"

    def __iter__(self) -> Iterator[list[Row]]:
        number, last, barren_count = 0, 1, 0
        while number < last:
            number += 1
            page = self._page(number)
            if page is None:
                self.ending = "not found" if self.refusal_code == 1 else "not viewable"
                return
            # A later page that reports nothing at all does not shorten the listing.
            if number == 1 or page.total:
                self.total, self.per_page, last = page.total, page.perpage, page.pages
            new = {key: row for row in page.photo if (key := row_key(row)) and key not in self.keys}
            self.keys.update(new)
            yield list(new.values())
            if page.page != number and page.total:
                self.ending = "clamped"
                return
            barren_count = 0 if new else barren_count + 1
            if barren_count == _BARREN_PAGES or (
                barren_count and number >= last and len(self.keys) < page.total
            ):
                self.ending = "repeated" if page.photo else "empty pages"
                return

    def _page(self, number: int, asks_left: int = _REPEATED_ASKS) -> Page | None:
        reply = self._journal.call(self._method, **self._arguments, per_page=PER_PAGE, page=number)
        if not (page := reply.photos):
            self.refusal_code = reply.code
            return None
        self.fetched_count += len(page.photo)
        promised = min(page.perpage, page.total - (page.page - 1) * page.perpage)
        if len(page.photo) >= _FULL_ENOUGH * promised or not self.doubts_short_pages:
            return page
        if not asks_left:
            self.doubts_short_pages = False  # So this listing's pages are short by nature.
            return page
        again = self._page(number, asks_left - 1)
        return again and again.model_copy(update={"photo": page.photo + again.photo})


class Search:
    """`photos.search` past its depth limit, by halving time until each window is small enough."""

    def __init__(self, journal: Journal, **arguments: str | int) -> None:
        self._journal, self._arguments = journal, arguments
        self.fetched_count = 0

    def windows(self, first: int, last: int) -> Iterator[tuple[int, int, list[Row]]]:
        """Each window's first and last second and its rows, oldest first. Bounds are loose."""
        listing = Listing(
            self._journal,
            "photos.search",
            **self._arguments,
            min_upload_date=first,
            max_upload_date=last,
            sort="date-posted-asc",
        )
        can_split = last - first > _SHORTEST_WINDOW
        rows: list[Row] = []
        is_crowded = False
        for new_rows in listing:
            if is_crowded := can_split and (listing.total or 0) >= _LARGEST_WINDOW:
                break
            rows += new_rows
        self.fetched_count += listing.fetched_count
        if is_crowded or (can_split and listing.ending in ("repeated", "clamped")):
            middle = (first + last) // 2
            yield from self.windows(first, middle)
            yield from self.windows(middle + 1, last)
        else:
            yield first, last, rows
