"""Crawling pools, compared with the simulated world's truth."""

import math
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from flickr_assets.crawl import layout
from flickr_assets.crawl.estimating import estimate
from flickr_assets.crawl.following import unfollow
from flickr_assets.crawl.purge import gone_photos
from flickr_assets.errors import UserError
from flickr_assets.simulator import presets
from flickr_assets.simulator.api import Quirks
from flickr_assets.simulator.faults import Fault
from flickr_assets.simulator.truth import as_records
from tests.crawl.helpers import Rig

POOL = "pools.getPhotos"


def journals(rig):
    return layout.journals(layout.CrawlFolders(rig.folder).pool(rig.group_id))


def latest_tags(rig, photo_id):
    return rig.tables()["crawled_photos"].filter(photo_id=photo_id).sort("observed_at")["tags"][-1]


def test_a_crawl_holds_exactly_what_the_pools_hold_for_a_call_a_page(rig):
    rig.crawl()
    tables, truth = rig.tables(), as_records(rig.world)
    pools = truth.pools.filter(pl.col("group_id").is_in(rig.group_ids))
    photos = truth.photos.join(pools, on="photo_id", how="semi")
    groups = tables["crawled_groups"].drop_nulls("name")
    for held, true in (
        (tables["crawled_pools"], pools),
        (tables["crawled_photos"], photos),
        (groups, truth.groups.filter(origin="pool")),
    ):
        held, true = (each.drop("observed_at", "image_url", strict=False) for each in (held, true))
        assert_frame_equal(held.unique(), true, check_row_order=False, check_dtypes=False)
    pages = sum(math.ceil(size / 10) for size in pools.group_by("group_id").len()["len"])
    assert len(rig.calls()) == pages + len(rig.group_ids)
    assert rig.calls()[0].user_agent.startswith("flickr-assets/")
    assert tables["pool_completeness"].select("ending", "is_truncated").unique().rows() == [
        ("last page", False)
    ]


def test_an_unchanged_group_costs_two_calls(rig):
    rig.crawl()
    rig.crawl()
    assert len(rig.calls()) == 2 * len(rig.group_ids)
    assert (rig.status()["ending"], rig.status()["is_truncated"]) == ("caught up", False)


def test_a_later_crawl_takes_only_what_is_new(rig):
    rig.crawl()
    rig.world.add_photos(rig.group_id, 13)
    assert rig.crawl(group_ids=[rig.group_id])[rig.group_id].metadata["new"] == 13
    assert len(rig.calls(POOL)) == 2
    assert rig.pool() == set(rig.true_pool())


def test_a_photo_approved_late_is_found_behind_known_ones(rig):
    rig.world.add_photos(rig.group_id, 25)
    late = rig.world.pools.filter(photo_id=rig.true_pool()[22], group_id=rig.group_id)
    rig.world.remove_from_pool(rig.group_id, late["photo_id"].item())
    rig.crawl()
    rig.world.pools = pl.concat([rig.world.pools, late])
    rig.world.revision += 1
    rig.crawl()
    assert late["photo_id"].item() in rig.pool()


def test_a_full_pass_finds_removals_and_edited_tags_and_replaces_older_listings(rig):
    rig.crawl()
    removed, deleted, edited = rig.true_pool()[-3:]
    rig.world.remove_from_pool(rig.group_id, removed)
    rig.world.delete_photo(deleted)
    rig.world.edit_photo(edited, tags="sea gull")
    rig.crawl()
    assert {removed, deleted} <= rig.pool()
    rig.crawl(is_full=True)
    assert rig.pool() == set(rig.true_pool())
    assert latest_tags(rig, edited) == "sea gull"
    assert gone_photos(rig.folder) == {deleted}
    assert [path.name for path in journals(rig)] == ["000003-checks.jsonl", "000003-full.jsonl"]

    rig.world.add_to_pool(rig.group_id, removed)
    rig.crawl()
    assert removed in rig.pool()


def test_absence_from_a_listing_deletes_nothing(rig):
    rig.crawl()
    rig.faults.inject(Fault.SHORT_PAGE, POOL, times=math.inf, page=2)
    rig.crawl(is_full=True)
    assert rig.calls("getAllContexts")
    pool = rig.tables()["crawled_pools"].filter(group_id=rig.group_id)
    assert set(pool["photo_id"]) == set(rig.true_pool())
    assert pool["added_at"].null_count() == 0


def test_an_outage_is_never_a_deletion(rig):
    rig.crawl()
    before = rig.pool()
    rig.world.delete_photo(rig.true_pool()[0])
    rig.faults.inject(Fault.CODE_105, "getAllContexts", times=math.inf)
    assert rig.crawl(is_full=True)[rig.group_id].status == "done"
    rig.faults.inject(Fault.NOT_FOUND, times=math.inf)
    assert rig.crawl(is_full=True)[rig.group_id].status == "failed"
    assert rig.pool() == before
    assert gone_photos(rig.folder) == set()


def test_pages_past_the_depth_repeat_so_the_rest_comes_by_search_without_added_at(rig):
    rig.flickr.quirks = Quirks(largest_page=10, pool_depth=20, search_depth=20)
    rig.crawl(group_ids=[rig.group_id])
    pool = rig.tables()["crawled_pools"].group_by("photo_id").agg(pl.max("added_at"))
    assert set(pool["photo_id"]) == set(rig.true_pool())
    assert set(pool.drop_nulls()["photo_id"]) == set(rig.true_pool()[:20])
    assert len(rig.calls(POOL)) == 5
    assert (rig.status()["ending"], rig.status()["is_truncated"]) == ("repeated", False)


def test_repeating_pages_stop_the_crawl_and_mark_the_pool_truncated_if_search_cannot_help(rig):
    rig.flickr.quirks = Quirks(largest_page=10, pool_depth=20)
    rig.faults.inject(Fault.NOT_FOUND, "photos.search", times=math.inf)
    rig.crawl(group_ids=[rig.group_id])
    assert rig.pool() == set(rig.true_pool()[:20])
    status = rig.status()
    assert (status["reported_count"], status["distinct_count"]) == (len(rig.true_pool()), 20)
    assert (status["fetched_count"], status["is_truncated"]) == (50, True)


@pytest.mark.parametrize("size", [4200, 7000])
def test_a_pool_past_flickrs_real_depth_is_crawled_whole_near_its_estimate(rig, tmp_path, size):
    rig.flickr.world, rig.flickr.quirks = presets.one_group(size), Quirks()
    large = Rig(rig.flickr, tmp_path / "large")
    expected = estimate(large.pull()).pool_calls
    large.crawl()
    assert large.pool() == set(large.true_pool())
    assert 0.6 * expected <= len(large.calls()) <= 1.2 * expected


def test_a_short_page_in_mid_listing_neither_ends_the_crawl_nor_passes_as_complete(rig):
    rig.faults.inject(Fault.SHORT_PAGE, POOL, times=math.inf, page=2)
    rig.crawl()
    assert set(rig.true_pool()[20:]) <= rig.pool()
    assert rig.status()["distinct_count"] == len(rig.true_pool()) - 5
    assert rig.status()["is_truncated"]


def test_an_empty_page_in_mid_listing_does_not_end_the_crawl(rig):
    rig.faults.inject(Fault.EMPTY_PAGE, POOL, times=math.inf, page=2)
    rig.crawl()
    assert set(rig.true_pool()[20:]) <= rig.pool()
    assert rig.status()["is_truncated"]


def test_a_clamped_page_number_is_noticed_and_does_not_loop(rig):
    rig.flickr.quirks = replace(rig.flickr.quirks, last_page=3)
    rig.crawl(group_ids=[rig.group_id])
    assert len(rig.calls(POOL)) == 4
    assert rig.status()["ending"] == "clamped"
    assert rig.pool() == set(rig.true_pool())


def test_an_empty_total_is_retried_and_never_wipes_the_group(rig):
    rig.faults.inject(Fault.EMPTY_TOTAL, POOL, times=3)
    rig.crawl()
    rig.faults.inject(Fault.EMPTY_TOTAL, POOL, times=math.inf, group_id=rig.group_id)
    endings = rig.crawl(is_full=True)
    assert [endings[group].status for group in rig.group_ids] == ["failed", "done", "done"]
    assert rig.pool() == set(rig.true_pool())
    assert (rig.status()["ending"], rig.status()["distinct_count"]) == ("failed", len(rig.pool()))


def test_a_refused_optional_look_up_keeps_the_photos(rig):
    rig.faults.inject(Fault.NOT_FOUND, "groups.getInfo", times=3)
    rig.crawl()
    assert rig.pool() == set(rig.true_pool())


def test_a_closed_pool_fails_alone_and_keeps_its_data(rig):
    rig.crawl()
    rig.world.close_pool(rig.group_id)
    endings = rig.crawl(is_full=True)
    assert [endings[group].status for group in rig.group_ids] == ["failed", "done", "done"]
    assert rig.status()["ending"] == "not viewable"
    assert rig.pool() == set(rig.true_pool())


def test_an_empty_pool_is_complete(rig):
    for photo_id in rig.true_pool():
        rig.world.remove_from_pool(rig.group_id, photo_id)
    rig.crawl()
    assert (rig.status()["distinct_count"], rig.status()["is_truncated"]) == (0, False)


def test_a_spent_budget_stops_cleanly_and_the_next_crawls_go_on_from_there(rig):
    clean = rig.twin()
    clean.crawl()
    needed = len(clean.calls())
    made = 0
    for _ in range(math.ceil(needed / 3)):
        endings = rig.crawl(calls_left=3)
        assert len(rig.calls()) <= 3
        assert all(pulled.status != "failed" for pulled in endings.values())
        made += len(rig.calls())
    assert made == needed
    assert rig.data() == clean.data()


def test_an_interrupted_full_pass_stays_full(rig):
    rig.crawl()
    for group_id in rig.group_ids:
        rig.world.edit_photo(rig.world.pool(group_id)["photo_id"][-1], tags="edited")
    rig.crawl(is_full=True, calls_left=3)
    rig.crawl()
    for group_id in rig.group_ids:
        assert latest_tags(rig, rig.world.pool(group_id)["photo_id"][-1]) == "edited"


def test_photos_added_during_a_pause_are_neither_lost_nor_doubled(rig):
    rig.crawl(group_ids=[rig.group_id], calls_left=3)
    rig.world.add_photos(rig.group_id, 7)
    rig.crawl()
    rig.crawl()
    assert rig.pool() == set(rig.true_pool())
    assert rig.status()["distinct_count"] == len(rig.true_pool())


def test_a_reply_half_written_is_fetched_again_and_nothing_else(rig):
    rig.crawl(group_ids=[rig.group_id], calls_left=4)
    (path,) = journals(rig)
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:3]) + lines[3][:200])
    assert (rig.status()["ending"], len(rig.pool())) == ("interrupted", 20)
    rig.crawl(group_ids=[rig.group_id])
    assert rig.calls()[0].arguments["page"] == "3"
    assert rig.pool() == set(rig.true_pool())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"".join(content.splitlines(keepends=True)[:2]),
        lambda content: content[:900] + b"\x00\xff" * 40 + content[900:],
        lambda content: b"",
    ],
)
def test_a_damaged_journal_is_named_and_stops_only_its_group(rig, spoil):
    rig.crawl()
    rig.tables()
    (path,) = journals(rig)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(UserError) as refusal:
        rig.tables()
    assert str(path) in str(refusal.value)
    endings = rig.crawl()
    assert [endings[group].status for group in rig.group_ids] == ["failed", "done", "done"]
    assert str(path) in endings[rig.group_id].reason


def test_only_new_journals_are_parsed_and_a_damaged_cache_is_rebuilt(rig):
    rig.crawl()
    assert rig.parse()[1]["journals parsed"] == 3
    rig.world.add_photos(rig.group_id)
    rig.crawl(group_ids=[rig.group_id])
    assert rig.parse()[1]["journals parsed"] == 1
    cached = rig.data()
    layout.CrawlFolders(rig.folder).parsed.write_bytes(b"damaged")
    assert rig.data() == cached


def test_awkward_text_and_unknown_licences_are_kept(rig):
    photo_id = rig.true_pool()[0]
    late = rig.world.now + timedelta(days=400)
    rig.world.edit_photo(photo_id, title='a\0b\n"c"', license=99, taken_at=late)
    rig.crawl()
    photo = rig.tables()["crawled_photos"].filter(photo_id=photo_id)
    assert photo.select("title", "license", "taken_at").row(0) == ('ab\n"c"', 99, late)


def test_a_followed_group_is_a_group_before_its_crawl_and_after_its_removal(rig):
    tables = rig.tables()
    assert set(tables["crawled_groups"].select("group_id", "origin").rows()) == {
        (group_id, "pool") for group_id in rig.group_ids
    }
    assert set(tables["pool_completeness"]["ending"]) == {"not crawled"}
    rig.crawl(group_ids=[rig.group_id])
    unfollow(rig.folder, rig.group_ids)
    rig.crawl()
    assert not rig.calls()
    assert set(rig.tables()["crawled_groups"]["group_id"]) == {rig.group_id}
    assert rig.pool() == set(rig.true_pool())
