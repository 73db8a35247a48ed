"""The client's answer to each kind of failure, its limiter, and its care of the key."""

import logging
import math
import subprocess
import sys
import time
from itertools import pairwise

import pytest

from flickr_assets.crawl.client import Client, Halt, api_key
from flickr_assets.crawl.following import unfollow
from flickr_assets.crawl.pacing import Limiter
from flickr_assets.settings.crawl import CrawlSettings
from flickr_assets.simulator.faults import TRANSIENT, Fault
from flickr_assets.storage.folder import DataFolder

CALLER = """
import sys
from flickr_assets.crawl.finding import search_groups
from flickr_assets.storage.folder import DataFolder
for _ in range(4):
    search_groups(DataFolder(sys.argv[1]), "sea")
"""


@pytest.mark.parametrize("fault", TRANSIENT)
def test_a_passing_fault_is_retried(rig, fault):
    rig.flickr.quirks = type(rig.flickr.quirks)(largest_page=20, pool_depth=20)
    method = "photos.search" if fault is Fault.SEARCH_DOWN else "pools.getPhotos"
    rig.faults.inject(fault, method, times=2)
    assert rig.crawl(group_ids=[rig.group_id])[rig.group_id].status == "done"
    assert sum(call.fault is fault for call in rig.calls()) == 2
    assert rig.status()["distinct_count"] == len(rig.true_pool())


def test_with_a_fifth_of_replies_faulty_the_data_equals_a_clean_crawls(rig):
    rig.configure(people="members", images_per_crawl=30)
    clean = rig.twin()
    clean.crawl()
    rig.faults.at_random(0.2, seed=1)
    assert rig.crawl()["images"].metadata["images fetched"] == 30
    assert sum(bool(call.fault) for call in rig.calls()) > 0.15 * len(rig.calls())
    assert rig.data() == clean.data()


def test_a_silent_server_times_out_and_is_asked_again(rig):
    rig.configure(timeout_seconds=0.3)
    rig.faults.hang_seconds = 600
    rig.faults.inject(Fault.TIMEOUT, "pools.getPhotos")
    assert rig.crawl(group_ids=[rig.group_id])[rig.group_id].status == "done"


def test_a_429_with_an_html_body_pauses_every_caller_of_the_key(rig):
    rig.configure(calls_per_hour=3_600_000, retry_seconds=0.05)
    rig.faults.inject(Fault.HTTP_429)
    assert rig.crawl(group_ids=[rig.group_id])[rig.group_id].status == "done"
    assert rig.calls()[1].at - rig.calls()[0].at >= 0.2

    start = time.time()
    Limiter(3_600_000, rig.flickr.api_key, rig.flickr.api_url).pause(0.3)
    rig.twin().crawl(calls_left=1)
    assert rig.calls()[0].at - start >= 0.3


def test_an_expired_key_stops_at_once_with_advice_and_keeps_the_progress(rig):
    rig.configure(people="members", images_per_crawl=5)
    rig.flickr.quota = 3
    endings = rig.crawl()
    assert len(rig.calls()) == 4
    assert not rig.flickr.image_calls
    (failure,) = (pulled for pulled in endings.values() if pulled.status == "failed")
    assert "FLICKR_API_KEY" in failure.reason
    rig.flickr.quota = None
    rig.crawl(group_ids=[failure.group_id], calls_left=1)
    assert rig.calls()[0].arguments["page"] == "3"


def test_a_request_that_flickr_rejects_stops_the_crawl(rig):
    rig.faults.inject(Fault.LOGIN_REQUIRED)
    reasons = [pulled.reason for pulled in rig.crawl().values() if pulled.status == "failed"]
    assert len(rig.calls()) == len(reasons) == 1
    assert "code 99" in reasons[0]


def test_an_outage_stops_the_crawl_before_it_has_tried_every_group(rig):
    rig.faults.inject(Fault.HTTP_500, times=math.inf)
    endings = rig.crawl()
    assert sorted(endings[group].status for group in rig.group_ids) == [
        "failed",
        "failed",
        "skipped",
    ]


def test_retries_count_against_the_budget(rig):
    rig.faults.inject(Fault.HTTP_500, times=math.inf)
    rig.crawl(calls_left=5)
    assert len(rig.calls()) == 5


def test_two_processes_and_a_restart_together_stay_under_the_limit(rig):
    rig.configure(calls_per_hour=36_000)
    rig.faults.inject(Fault.HTTP_500, times=2)
    commands = [[sys.executable, "-c", CALLER, each.folder.root] for each in (rig, rig.twin())]
    assert [process.wait() for process in list(map(subprocess.Popen, commands))] == [0, 0]
    subprocess.run(commands[0], check=True)
    times = sorted(call.at for call in rig.calls())
    assert len(times) == 3 * 4 + 2
    assert times[9] - times[0] >= 0.8


def test_the_limiter_outlives_its_owner_and_a_damaged_file(tmp_path):
    times = []
    for turn in range(5):
        if turn == 3:
            (path,) = (tmp_path / "state").rglob("next-request-" + "?" * 16)
            path.write_text("")
        times.append(time.time())
        Limiter(72_000, "key").wait()
    times.append(time.time())
    assert all(after - before >= 0.05 for (before, _), (_, after) in pairwise(pairwise(times)))


def test_no_key_says_how_to_get_one_and_what_works_without(rig, monkeypatch):
    monkeypatch.delenv("FLICKR_API_KEY")
    reason = rig.crawl()[rig.group_id].reason
    assert all(advice in reason for advice in ("services/apps/create", "demo", "import"))
    assert not rig.calls()


def test_with_nothing_followed_no_pull_needs_a_key(rig, monkeypatch):
    monkeypatch.delenv("FLICKR_API_KEY")
    unfollow(rig.folder, rig.group_ids)
    endings = rig.crawl(group_ids=["imported"])
    assert {name: pulled.status for name, pulled in endings.items()} == dict.fromkeys(
        ("imported", "people", "images"), "skipped"
    )


def test_a_simulated_folder_is_only_ever_crawled_on_loopback(rig, tmp_path):
    simulated = DataFolder(tmp_path / "simulated").create(simulated=True)
    with pytest.raises(Halt, match="simulated"):
        api_key(simulated, CrawlSettings())
    assert api_key(simulated, rig.folder.settings().crawl) == rig.flickr.api_key


@pytest.mark.parametrize(
    "settings",
    [
        {"calls_per_hour": 3600},
        {"calls_per_hour": 0},
        {"images_per_hour": 0},
        {"api_url": "http://example.invalid/"},
        {"api_url": "https://127.0.0.1.example.invalid/", "calls_per_hour": 0},
        {"api_url": "http://127.0.0.1@example.invalid/"},
        {"api_url": "example.invalid"},
    ],
)
def test_settings_cannot_overrun_the_quota_or_send_the_key_in_the_clear(settings):
    with pytest.raises(ValueError, match="must"):
        CrawlSettings(**settings)


def test_the_key_reaches_no_log_even_at_debug_level(rig, caplog):
    with caplog.at_level(logging.DEBUG):
        rig.crawl(calls_left=2)
    assert "HTTP Request" in caplog.text
    assert rig.flickr.api_key not in caplog.text


def test_a_reply_that_quotes_the_key_loses_it(rig):
    rig.world.edit_photo(rig.true_pool()[0], title=f"asked with {rig.flickr.api_key}")
    client = Client(rig.folder, rig.folder.settings().crawl)
    body = client.call("groups.pools.getPhotos", {"group_id": rig.group_id}).body
    client.close()
    assert b"asked with ..." in body
