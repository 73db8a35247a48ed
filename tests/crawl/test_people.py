"""Crawling people, by both routes and for both choices of users."""

import math
from collections import Counter

import polars as pl

from flickr_assets.crawl.purge import gone_photos
from flickr_assets.simulator import presets
from flickr_assets.simulator.api import Quirks
from flickr_assets.simulator.faults import Fault
from tests.crawl.helpers import Rig

SPAN = {"sample_from": "2022-01-01", "sample_until": "2025-12-31"}


def members(rig):
    return {user for group_id in rig.group_ids for user in rig.world.pool(group_id)["user_id"]}


def finished(tables):
    return set(tables["crawled_users"].drop_nulls("route")["user_id"])


def assert_true_for(rig, tables, users):
    photos = rig.world.photos.filter(pl.col("user_id").is_in(users))
    assert set(tables["crawled_streams"].rows()) == set(photos.select("user_id", "photo_id").rows())
    held, true = (
        set(pools.join(photos, on="photo_id").select("group_id", "photo_id").rows())
        for pools in (tables["crawled_pools"], rig.world.pools)
    )
    assert held == true


def test_members_streams_groups_and_pro_status_match_the_truth(rig):
    rig.configure(people="members")
    rig.crawl()
    tables = rig.tables()
    assert finished(tables) == members(rig)
    assert_true_for(rig, tables, members(rig))
    columns = ("user_id", "user_name", "is_pro")
    assert set(tables["crawled_users"].select(columns).rows()) <= set(
        rig.world.users.select(columns).rows()
    )
    seen = tables["crawled_groups"].filter(origin="seen").select("group_id", "name")
    assert set(seen.rows()) == set(rig.world.groups.select("group_id", "name").rows())
    rig.crawl()
    assert len(rig.calls()) == 2 * len(rig.group_ids)


def test_the_cheaper_route_agrees_for_members_and_is_replaced_by_the_exact_one(rig):
    rig.configure(people="members", people_route="memberships")
    rig.crawl()
    cheap_calls, tables = len(rig.calls()), rig.tables()
    assert set(tables["crawled_users"]["route"]) == {"memberships"}
    assert_true_for(rig, tables, members(rig))
    assert "Editor's Choice (simulated)" in tables["crawled_groups"].filter(origin="seen")["name"]
    rig.configure(people_route="contexts")
    rig.crawl()
    assert len(rig.calls()) > cheap_calls
    assert rig.tables()["crawled_users"]["route"].to_list() == ["contexts"] * len(members(rig))


def test_the_budget_finishes_users_one_by_one_and_repeats_no_call(rig):
    rig.configure(people="members", people_calls=70)
    requests = Counter()
    for turn in range(20):
        waiting = rig.crawl()["people"].metadata["users waiting"]
        calls = [call for call in rig.calls() if "flickr.groups" not in call.method]
        assert len(calls) <= 70
        requests.update(str(call.arguments) for call in calls)
        if turn == 0:
            tables = rig.tables()
            assert 0 < len(finished(tables)) < len(members(rig))
            assert tables["crawled_users"]["route"].null_count() <= 1
            assert_true_for(rig, tables, finished(tables))
        if not waiting:
            break
    assert (waiting, max(requests.values())) == (0, 1)


def test_a_group_list_that_always_times_out_is_unknown_not_zero(rig):
    rig.configure(people="members", people_route="memberships")
    user_id = min(members(rig))
    rig.faults.inject(Fault.HTTP_504, "getPublicGroups", times=math.inf, user_id=user_id)
    assert rig.crawl()["people"].metadata["users unanswered"] == 1
    tables = rig.tables()
    assert finished(tables) == members(rig) - {user_id}
    assert user_id not in tables["crawled_streams"]["user_id"]


def test_a_refused_profile_keeps_the_users_photos_with_pro_status_unknown(rig):
    rig.configure(people="members", people_route="memberships")
    rig.faults.inject(Fault.NOT_FOUND, "people.getInfo", times=math.inf)
    rig.crawl()
    tables = rig.tables()
    assert finished(tables) == members(rig)
    assert set(tables["crawled_users"]["is_pro"]) == {None}


def test_deleted_users_and_photos_are_passed_over(rig):
    rig.crawl()
    users = members(rig)
    user_id = min(users)
    rig.world.delete_user(user_id)
    photo_id = rig.true_pool()[0]
    rig.faults.inject(Fault.NOT_FOUND, "getAllContexts", photo_id=photo_id)
    rig.configure(people="members")
    rig.crawl()
    tables = rig.tables()
    assert finished(tables) == users - {user_id}
    assert photo_id not in tables["crawled_streams"]["photo_id"]
    assert gone_photos(rig.folder) == {photo_id}


def test_only_the_latest_500_photos_count(rig, tmp_path):
    world = presets.one_group(620)
    world.photos = world.photos.with_columns(user_id=pl.lit(world.users["user_id"][0]))
    rig.flickr.world, rig.flickr.quirks = world, Quirks()
    prolific = Rig(rig.flickr, tmp_path / "prolific")
    prolific.configure(people="members", people_route="memberships")
    prolific.crawl()
    latest = world.photos.sort("uploaded_at", "photo_id").tail(500)["photo_id"]
    assert set(prolific.tables()["crawled_streams"]["photo_id"]) == set(latest)


def test_the_sample_is_the_owners_of_the_first_uploads_after_a_random_moment(rig):
    rig.configure(people="sample", people_route="memberships", sample_photos=6, **SPAN)
    rig.crawl()
    moment = int(rig.calls("photos.search")[0].arguments["min_upload_date"])
    later = rig.world.photos.filter(pl.col("uploaded_at").dt.epoch("s") >= moment)
    assert finished(rig.tables()) == set(later.sort("uploaded_at", "photo_id")["user_id"][:6])
    rig.crawl()
    assert not rig.calls("photos.search")


def test_a_date_window_that_empties_the_sample_is_named(rig):
    rig.configure(people="sample")
    pulled = rig.crawl()["people"]
    assert pulled.status == "failed"
    assert "2004-12-22" in pulled.reason
    assert "crawl.sample_from" in pulled.reason
    assert rig.crawl()[rig.group_id].status == "done"
