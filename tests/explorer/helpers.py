"""A reader of the site: a browser tab that notes every error, and every request that leaves."""

import csv
import io
import threading
from contextlib import contextmanager
from datetime import date, datetime

import pytest

from flickr_assets.cli.output import spreadsheet_safe
from flickr_assets.explorer.links import group_page
from flickr_assets.explorer.server import SiteServer
from flickr_assets.storage.database import open_warehouse
from tests.helpers import query

OVERVIEWS = ("index.html", "topics.html", "sharing.html", "tag-prediction.html")
NOTICE = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."
PHONE = {"width": 360, "height": 740}

# Markup, a script's end, quotes, SQL, a formula, and what templates and replacements expand.
HOSTILE = "=</script><img src=x onerror=alert(1)>'\"; -- $rows $& {{ 7*7 }} \\ \u2028 ../é"


class Reader:
    def __init__(self, page):
        self.page, self.base = page, None
        self.problems, self.outside = [], []
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        page.on("console", self._note)
        page.on("request", self._see)

    def _note(self, message):
        if message.type in ("error", "warning"):
            self.problems.append(message.text)

    def _see(self, request):
        if not request.url.startswith((self.base, "blob:")):
            self.outside.append(request.url)

    def open(self, base, name):
        """`base` is a site's folder or a server's address."""
        self.base = base if isinstance(base, str) else f"{base.as_uri()}/"
        # Otherwise an address that differs only in its fragment would not load the page anew.
        if self.page.url.partition("#")[0] == self.base + name.partition("#")[0]:
            self.page.goto("about:blank")
        self.page.goto(self.base + name)
        return self.settled()

    def settled(self):
        self.page.wait_for_selector("main[data-drawn]")
        return self.page


@contextmanager
def serving(folder):
    with SiteServer(folder, 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def largest_group(folder):
    """Its id, its page and its best K."""
    [(group_id, k)] = query(
        folder,
        "select group_id, k from modularity_curves join groups using (group_id) where is_best "
        "order by photo_count desc limit 1",
    )
    return group_id, group_page(group_id), k


def each(page, selector, expression):
    return page.eval_on_selector_all(selector, f"all => all.map(it => {expression})")


def saved_csv(figure):
    with figure.page.expect_download() as saving:
        figure.get_by_role("button", name="CSV of").click()
    text = saving.value.path().read_bytes().decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


def assert_csv_is_what_its_sql_gives(figure, folder):
    """Returns the number of rows."""
    head, *saved = saved_csv(figure)
    figure.get_by_role("button", name="SQL of").click()
    sql = figure.locator(".sql").text_content()
    figure.get_by_role("button", name="SQL of").click()
    with open_warehouse(folder) as warehouse:
        rows = warehouse.execute(sql).fetchall()
        assert head == [column[0] for column in warehouse.description]
    assert len(saved) == len(rows), sql
    for cells, row in zip(saved, rows, strict=True):
        for cell, value in zip(cells, row, strict=True):
            if value is None or isinstance(value, bool):
                assert cell == {None: "", True: "true", False: "false"}[value], sql
            elif isinstance(value, str | date | datetime):
                assert cell == str(spreadsheet_safe(value)), sql
            else:
                assert float(cell) == pytest.approx(float(value)), sql
    return len(rows)
