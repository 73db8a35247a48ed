"""The commands as users run them, through Dagster: killed half-way, and searched for the key."""

import math
import random
import subprocess
import sys
import threading
from collections import Counter

from flickr_assets.crawl.following import completeness, follow, followed_groups, unfollow
from flickr_assets.simulator.faults import Fault
from tests.crawl.helpers import COMMAND

PULLS = """
import sys
from flickr_assets.crawl import images, people, pools
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import Pull
folder = DataFolder(sys.argv[1])
pull = Pull(folder, folder.settings())
for step in (pools.pull_pools, people.pull_people, images.pull_images):
    list(step(pull))
"""


def command(rig, *arguments):
    done = subprocess.run(
        [COMMAND, *arguments, "--data", rig.folder.root], capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


def kill_near_call(rig, monkeypatch, arguments, call_count, delay):
    """Start a process, and kill -9 it a moment after the server has seen that many calls."""
    respond, reached = rig.flickr.respond, threading.Event()

    def respond_and_count(*request):
        if len(rig.flickr.calls) + 1 >= call_count:
            reached.set()
        return respond(*request)

    with monkeypatch.context() as patch:
        patch.setattr(rig.flickr, "respond", respond_and_count)
        with subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as process:
            assert reached.wait(120)
            threading.Event().wait(delay)
            process.kill()


def test_after_kill_9_nothing_stored_is_lost_or_fetched_again(rig, monkeypatch):
    rig.configure(people="members")
    clean = rig.twin()
    clean.crawl()
    needed = len(clean.calls())
    rig.flickr.calls.clear()
    luck = random.Random(0)
    points = [4, 11, *sorted(luck.sample(range(30, needed - 60), 2))]
    for point in points:
        arguments = [sys.executable, "-c", PULLS, rig.folder.root]
        if point == points[0]:
            arguments = [COMMAND, "crawl", "--data", rig.folder.root]
        kill_near_call(rig, monkeypatch, arguments, point, luck.random() * 0.004)
        rig.tables()
    calls = rig.calls()
    rig.crawl()
    requests = Counter(str(call.arguments) for call in calls + rig.calls())
    assert len(requests) == needed
    assert requests.total() <= needed + len(points)
    assert rig.data() == clean.data()


def test_the_key_is_in_no_file_log_or_output(rig):
    rig.configure(people="members", people_calls=10, images_per_crawl=2)
    rig.faults.at_random(0.2)
    rig.faults.inject(Fault.RESET, "getPhotos", times=math.inf, group_id=rig.group_id)
    code, failed = command(rig, "crawl")
    assert code == 1
    assert "Traceback" not in failed
    assert "failed 8 times" in failed
    rig.flickr.quota = 0
    code, refused = command(rig, "crawl")
    assert (code, refused.count("refused the key")) == (1, 1)
    assert rig.files_holding("refused the key"), "Dagster's logs are among the files searched"
    assert rig.flickr.api_key not in failed + refused
    assert rig.files_holding(rig.flickr.api_key) == []
    assert not any(rig.flickr.api_key in str(path) for path in rig.folder.root.parent.rglob("*"))


def test_a_dry_run_prices_the_crawl_and_stores_nothing(rig):
    before = sorted(rig.folder.root.rglob("*"))
    rig.configure(calls_per_hour=360_000, images_per_crawl=100, images_per_hour=50)
    code, printed = command(rig, "crawl", "--dry-run")
    rows = [line.split() for line in printed.splitlines()]
    assert (code, len(rig.calls())) == (0, 3)
    assert ["pools", "6", "0"] in rows
    assert ["images", "100", "2"] in rows
    assert sorted(rig.folder.root.rglob("*")) == before


def test_groups_are_searched_for_removed_and_added(rig):
    code, printed = command(rig, "add", "--search", "sea")
    assert (code, rig.group_id in printed, "Land & Sea" in printed) == (0, True, True)
    assert command(rig, "remove", rig.group_id)[0] == 0
    assert rig.group_id not in followed_groups(rig.folder)
    assert command(rig, "add", rig.world.group_url(rig.group_id))[0] == 0
    assert rig.group_id in followed_groups(rig.folder)


def test_a_crawl_without_a_key_points_to_the_demo_and_import(rig, monkeypatch):
    monkeypatch.delenv("FLICKR_API_KEY")
    code, printed = command(rig, "crawl")
    assert (code, "flickr-assets demo" in printed, "Traceback" in printed) == (1, True, False)


def test_a_mistyped_id_leaves_no_trace_once_it_is_removed(rig):
    follow(rig.folder, ["999@N01"])
    assert rig.crawl()["999@N01"].status == "failed"
    unfollow(rig.folder, ["999@N01"])
    assert "999@N01" not in str(rig.tables()["crawled_groups"].rows() + completeness(rig.folder))
