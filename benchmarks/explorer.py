"""The explorer's speed: a large group's page, writing 120 groups' site, and a very large warehouse.

Name `page`, `site` or `large` to run one part. Pages are timed in the `chromium` on the PATH.

- `page` imports Glacier Bay, a park of 10,107 photos.
- `site` cuts the 18 parks, in order of upload, into 120 groups, and times `run` and the site.
- `large` pads a park's warehouse with simulated rows: 50,000 groups that are only rows, 5 million
  photos with 15 million tags, and 200,000 search words with 2 million scores.
"""

import shutil
import statistics
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import duckdb
from playwright.sync_api import sync_playwright

from benchmarks.harness import COMMAND, real_data, report, run_measured
from flickr_assets.explorer.links import group_page
from flickr_assets.storage.database import literal

PARK = "glba"

# From the event until the frame after it has been drawn.
_TIME_EVENT = """async ([selector, value, until]) => {
    const input = document.querySelector(selector), start = performance.now();
    input.value = value;
    input.dispatchEvent(new Event("input"));
    do await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    while (until && !document.querySelector(until));
    return performance.now() - start;
}"""
_TIME_LOAD = """() => new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""

_PADDING = """
insert into groups by name
select 'g' || i as group_id, 'Simulated group ' || hash(i) as name, 'seen' as origin,
    100 as photo_count, hash(i) % 100 as owner_count, false as is_partition
from range(50000) as rows(i);
insert into group_topics
select group_id, 1, 1, 1, true from groups where not is_partition;
insert into group_topic_profiles
select group_id, 20, true, 1, 1, 1, hash(name) % 997 / 997, hash(group_id) % 997 / 997
from groups where not is_partition;
insert into photos by name
select 'p' || i as photo_id, 'u' || i // 250 as user_id, 'Photo ' || i as title
from range(5000000) as rows(i);
insert into pool_photos select 'g' || i // 100, 'p' || i, null from range(5000000) as rows(i);
insert into photo_tags select 'p' || i // 3, 'w' || hash(i) % 200000
from range(15000000) as rows(i);
insert into search_words select 'w' || i as word, false, 10
from range(200000) as rows(i) order by 1;
insert into search_scores
select 'w' || i // 10 as word, 'g' || i * 7919 % 50000, i % 300, 0, i % 300, 0
from range(2000000) as rows(i) order by 1;
"""


def analysed(source, data):
    """Import a file and run everything. Returns the run's seconds."""
    run_measured(COMMAND, "import", source, "--data", data)
    return run_measured(COMMAND, "run", "--data", data)[0]


def write_site(data):
    return run_measured(COMMAND, "explore", "--data", data, "--out", data.with_name("site"))


@contextmanager
def opened(path):
    """A page in a browser that has cached nothing, and the milliseconds until its first screen."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True)
        page.goto(path.as_uri())
        load = page.evaluate(_TIME_LOAD)
        assert page.locator(".chart > *").count()
        page.wait_for_selector("[data-drawn]")
        yield page, load


def group_page_times(work):
    analysed(real_data("parks") / f"{PARK}.csv", work / "data")
    write_site(work / "data")
    path = work / "site" / group_page(PARK)
    loads, changes = [], []
    for _ in range(3):
        with opened(path) as (page, load):
            loads.append(load)
            # Both of the charts that cost most, the stream and the cards, are on screen.
            page.evaluate("scrollTo(0, 200)")
            for k in range(2, 21):
                changes.append(page.evaluate(_TIME_EVENT, ["[type=range]", k, None]))
                page.wait_for_selector("[data-drawn]")
    report("Page drawn, median of 3 cold starts", statistics.median(loads), " ms", at_most=1000)
    report("Changing K, median", statistics.median(changes), " ms", at_most=100)
    report("Changing K, slowest of 57", max(changes), " ms", at_most=100)
    tables = work / "site" / "tables" / f"{path.stem}.js"
    report("The page's data", tables.stat().st_size / 1e6, " MB", at_most=1)


def site_time(work):
    duckdb.execute(f"""
        copy (
            select 'part' || ntile(120) over (order by filename, dateupload, id) as group_id,
                id, owner, title, tags, dateupload
            from read_csv({literal(real_data("parks") / "*.csv")}, all_varchar = true,
                header = true, quote = '"', escape = '"', filename = true)
        ) to {literal(work / "parts.csv")}
    """)
    run = analysed(work / "parts.csv", work / "data")
    seconds, megabytes = write_site(work / "data")
    assert len(list((work / "site").glob("group-*.html"))) == 120
    report("120 groups, run", run, " s")
    report("120 groups, site", seconds, " s")
    report("120 groups, site against run", seconds / run, "×", at_most=0.1)
    report("120 groups, site's peak memory", megabytes, " MB")


def large_warehouse_times(work):
    analysed(real_data("parks") / "voya.csv", work / "data")
    build = (work / "data" / "flickr.duckdb").resolve()
    build.chmod(0o644)
    with duckdb.connect(build) as warehouse:
        warehouse.execute(_PADDING)
    seconds, megabytes = write_site(work / "data")
    report("Large, site", seconds, " s")
    report("Large, site's peak memory", megabytes, " MB")
    with opened(work / "site" / "index.html") as (page, load):
        report("Large, Home drawn", load, " ms")
        page.get_by_role("button", name="All (").click()
        report("Large, filter", page.evaluate(_TIME_EVENT, [".field input", "12", None]), " ms")
        search = page.evaluate(_TIME_EVENT, ["search input", "w77 w150000", ".ranking"])
        report("Large, first search", search, " ms")
    with opened(work / "site" / "topics.html") as (page, load):
        report("Large, Topics drawn", load, " ms")


PARTS = {"page": group_page_times, "site": site_time, "large": large_warehouse_times}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
