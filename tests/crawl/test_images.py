"""Fetching images: what is kept, what is never kept, and what waits."""

import math

import pytest

from flickr_assets.crawl.images import ask_for_refetch, may_fetch
from flickr_assets.simulator.faults import IMAGE, Fault
from flickr_assets.storage import pixels


def stored(rig):
    return pixels.images_in(pixels.PixelFolders(rig.folder).crawled)


def asked(rig):
    return [call.arguments["photo_id"] for call in rig.flickr.image_calls]


def test_groups_take_turns_newest_first_and_a_photo_is_fetched_once(rig):
    rig.configure(images_per_crawl=6)
    rig.crawl()
    first = set(stored(rig))
    assert len(first) == 6
    assert {rig.world.pool(group_id)["photo_id"][0] for group_id in rig.group_ids} <= first
    assert max(pixels.decode(stored(rig)[min(first)], 1000).size) == 240
    rig.crawl()
    assert len(stored(rig)) == 12
    assert first.isdisjoint(asked(rig))


def test_a_refetch_goes_through_every_image_once_over_several_crawls(rig):
    group_id = rig.group_ids[-1]
    size = len(rig.world.pool(group_id))
    rig.configure(images_per_crawl=size)
    rig.crawl(group_ids=[group_id])
    ask_for_refetch(rig.folder)
    rig.configure(images_per_crawl=size - 1)
    counts = []
    for _ in range(3):
        rig.crawl(group_ids=[group_id])
        counts.append(len(asked(rig)))
    assert counts == [size - 1, 1, 0]


def test_a_429_from_the_image_host_leaves_images_pending_not_gone(rig):
    rig.configure(images_per_crawl=4)
    rig.faults.inject(Fault.HTTP_429, IMAGE, times=math.inf)
    pulled = rig.crawl()["images"]
    assert (pulled.metadata["images unavailable"], len(set(asked(rig)))) == (0, 1)
    throttled = asked(rig)[0]
    rig.faults.clear()
    rig.crawl()
    assert throttled in stored(rig)


@pytest.mark.parametrize(
    "fault", [Fault.PLACEHOLDER, Fault.CORRUPT, Fault.HTML, Fault.HTTP_403, Fault.HTTP_410]
)
def test_a_placeholder_or_corrupt_image_is_counted_never_kept_and_waits_for_a_full_pass(rig, fault):
    rig.configure(images_per_crawl=3)
    photo_id = rig.true_pool()[0]
    rig.faults.inject(fault, IMAGE, times=math.inf, photo_id=photo_id)
    metadata = rig.crawl()["images"].metadata
    assert (metadata["images fetched"], metadata["images unavailable"]) == (2, 1)
    assert photo_id not in stored(rig)
    rig.faults.clear()
    rig.crawl()
    assert photo_id not in asked(rig)
    rig.crawl(is_full=True)
    assert photo_id in stored(rig)


def test_a_greyscale_image_is_kept(rig):
    rig.configure(images_per_crawl=1)
    rig.faults.inject(Fault.GREYSCALE, IMAGE)
    assert rig.crawl()["images"].metadata["images fetched"] == 1


def test_images_have_a_limiter_of_their_own(rig):
    rig.configure(images_per_crawl=5, images_per_hour=36_000)
    rig.crawl()
    assert rig.flickr.image_calls[-1].at - rig.flickr.image_calls[0].at >= 0.3


@pytest.mark.parametrize(
    ("url", "api_url", "is_allowed"),
    [
        ("https://live.staticflickr.com/1/2_a_m.jpg", "https://example.invalid/", True),
        ("https://live.staticflickr.com/1/2_a_m.jpg", "http://127.0.0.1:1/", False),
        ("https://staticflickr.com.example.invalid/a.jpg", "https://example.invalid/", False),
        ("http://127.0.0.1:1/a.jpg", "https://example.invalid/", False),
        ("https://[", "https://example.invalid/", False),
    ],
)
def test_a_reply_cannot_send_the_crawler_to_other_hosts(url, api_url, is_allowed):
    assert may_fetch(url, api_url) is is_allowed
