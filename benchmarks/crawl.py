"""Crawling the simulated Flickr: calls, time, memory, and equality under faults.

The world has the size of Lin's data: 120 pools, 111,000 photos. Limiters and images are off, and
what is timed runs in a process apart from the simulator, whose replies are cached.

- Calls are counted in the simulator's log, for the pools under the repeat depth.
- Time: the command `flickr-assets crawl`, against a fresh Python process that GETs the same URLs
  with httpx and parses nothing, plus Dagster's start-up. That is a fresh process that imports
  Dagster and materializes one empty asset on a new instance on disk. Each is the best of 3.
- Memory: the command's peak for 12 of the pools and for all 120.
- Faults: a fifth of the replies get one of the simulator's passing faults, and the records must
  equal a clean crawl's, bar the times of fetching.

With FLICKR_BENCHMARK_DATA set, the three real replies in pools/ also go through the crawler's
checks and its parser.
"""

import json
import math
import os
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.harness import COMMAND, real_data, report, run_measured
from flickr_assets.crawl import layout
from flickr_assets.crawl.client import read_answer
from flickr_assets.crawl.following import completeness
from flickr_assets.crawl.journal import read_entries
from flickr_assets.crawl.paging import PER_PAGE
from flickr_assets.simulator import presets
from flickr_assets.simulator.server import serve
from flickr_assets.storage.database import connect, file_literal
from flickr_assets.storage.replies import LISTING_TYPE, row_columns_sql
from tests.crawl.helpers import Rig

BARE_GETS = """
import sys, httpx
with httpx.Client() as client:
    for url in open(sys.argv[1]).read().split():
        client.get(url).raise_for_status()
"""
DAGSTER_START = """
import tempfile, dagster
with tempfile.TemporaryDirectory() as home:
    instance = dagster.DagsterInstance.local_temp(home, overrides={"telemetry": {"enabled": False}})
    quiet = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
    empty = dagster.asset(lambda: None, name="empty")
    dagster.materialize([empty], instance=instance, run_config=quiet)
"""


def count_calls(rig):
    sizes = {group_id: len(rig.world.pool(group_id)) for group_id in rig.group_ids}
    shallow = {group: size for group, size in sizes.items() if size <= rig.flickr.quirks.pool_depth}

    def calls():
        return sum(call.arguments.get("group_id") in shallow for call in rig.calls())

    pages = sum(math.ceil(size / PER_PAGE) for size in shallow.values())
    print(f"{len(sizes)} pools, {sum(sizes.values())} photos; {len(shallow)} under the depth")
    rig.crawl()
    report("calls / (pages + 2 x groups)", calls() / (pages + 2 * len(shallow)), at_most=1.1)
    rig.crawl()
    report("calls for each unchanged group", len(rig.calls()) / len(sizes), at_most=2)


def compare_under_faults(clean):
    faulty = clean.twin("faulty")
    faulty.faults.hang_seconds = 0.01
    faulty.faults.at_random(0.2)
    faulty.crawl()
    faulty.faults.clear()
    report(
        "share of faulty replies", sum(bool(c.fault) for c in faulty.calls()) / len(faulty.calls())
    )
    expected, found = clean.data(), faulty.data()
    different = sum(len(expected[table] ^ found[table]) for table in expected)
    report(f"records that differ, of {sum(map(len, expected.values()))}", different, at_most=0)


def run_crawl(rig):
    measured = run_measured(COMMAND, "crawl", "--data", rig.folder.root)
    assert all(row["is_truncated"] is False for row in completeness(rig.folder))
    return measured


def time_command(rig, scratch):
    first = rig.twin("urls")
    first.crawl()
    fixed = {"api_key": rig.flickr.api_key, "format": "json", "nojsoncallback": 1}
    urls = scratch / "urls.txt"
    urls.write_text(
        "\n".join(
            f"{rig.flickr.api_url}?"
            + urlencode({"method": f"flickr.{entry.method}", **entry.arguments, **fixed})
            for path in layout.journals(layout.CrawlFolders(first.folder).pools)
            for entry in read_entries(path)
            if entry.method
        )
    )
    bare, start, command = [], [], []
    for turn in range(3):
        bare.append(run_measured(sys.executable, "-c", BARE_GETS, urls))
        start.append(run_measured(sys.executable, "-c", DAGSTER_START))
        command.append(run_crawl(rig.twin(str(turn))))
    (bare, _), (start, _), (seconds, peak) = min(bare), min(start), min(command)
    report("bare GETs", bare, " s")
    report("Dagster's start-up", start, " s")
    report("flickr-assets crawl", seconds, " s")
    report("crawl / (bare GETs + Dagster's start-up)", seconds / (bare + start), at_most=2)
    report("crawl / (2 x bare GETs + Dagster's start-up)", seconds / (2 * bare + start))
    tenth = Rig(rig.flickr, scratch / "tenth", rig.group_ids[::10])
    report("peak, 12 pools", run_crawl(tenth)[1], " MB")
    report("peak, 120 pools", peak, " MB")


def read_real_replies():
    for path in sorted(real_data("pools").glob("*.json")):
        checked = read_answer("groups.pools.getPhotos", path.read_bytes()).reply.rows
        listing = f"read_json({file_literal(path)}, columns = {{photos: '{LISTING_TYPE}'}})"
        rows = f"select {row_columns_sql('r')} from (select unnest(photos.photo) r from {listing})"
        [(parsed,)] = connect().execute(f"select count(added_at) from ({rows})").fetchall()
        listed = len(json.loads(path.read_bytes())["photos"]["photo"])
        report(f"rows read of {path.name}", min(len(checked), parsed), at_least=listed)


def main():
    if os.environ.get("FLICKR_BENCHMARK_DATA"):
        read_real_replies()
    with tempfile.TemporaryDirectory() as name, serve(presets.lin()) as flickr:
        scratch = Path(name)
        os.environ |= {"FLICKR_API_KEY": flickr.api_key, "XDG_STATE_HOME": name}
        rig = Rig(flickr, scratch / "clean")
        count_calls(rig)
        compare_under_faults(rig)
        time_command(rig, scratch)


if __name__ == "__main__":
    main()
