"""The server speaks Flickr's API over HTTP, quirks and faults included."""

import io
import json
import math
from datetime import UTC

import httpx
import pytest
from PIL import Image

from flickr_assets.simulator import presets
from flickr_assets.simulator.api import Quirks
from flickr_assets.simulator.faults import IMAGE, Fault
from flickr_assets.simulator.process import server_process
from flickr_assets.simulator.server import serve

POOL = "groups.pools.getPhotos"
SIZE = len(presets.tiny().pool("1000000@N00"))
WHOLE = (SIZE, SIZE)
CLIENT = httpx.Client(trust_env=False)


@pytest.fixture
def world():
    return presets.tiny()


@pytest.fixture
def flickr(world):
    with serve(world) as running:
        yield running


@pytest.fixture
def group(world):
    return world.group_ids[0]


@pytest.fixture
def photo(world, group):
    return world.pool(group).row(0, named=True)


def get(flickr, method, **arguments):
    usual = {"api_key": flickr.api_key, "format": "json", "nojsoncallback": 1}
    return CLIENT.get(flickr.api_url, params={"method": f"flickr.{method}", **usual, **arguments})


def call(flickr, method, **arguments):
    return get(flickr, method, **arguments).json()


def ids(flickr, method, **arguments):
    return [row["id"] for row in call(flickr, method, **arguments)["photos"]["photo"]]


def top_image(flickr, group, size="s"):
    listing = call(flickr, POOL, group_id=group, extras=f"url_{size}")
    return listing["photos"]["photo"][0][f"url_{size}"]


def seconds(moment):
    return int(moment.replace(tzinfo=UTC).timestamp())


def test_pages_of_a_pool_give_the_truth_with_the_latest_added_first(flickr, world, group):
    extras = "tags,license,date_upload,date_taken,geo"
    pages = [
        call(flickr, POOL, group_id=group, per_page=25, page=page, extras=extras)["photos"]
        for page in (1, 2, 3, 4)
    ]
    rows = [row for page in pages for row in page["photo"]]
    assert [len(page["photo"]) for page in pages] == [25, 25, SIZE - 50, 0]
    assert {type(page[key]) for page in pages for key in ("total", "pages")} == {int, str}
    assert [row["dateadded"] for row in rows] == sorted(
        (r["dateadded"] for r in rows), reverse=True
    )
    assert rows != sorted(rows, key=lambda row: row["dateupload"], reverse=True)
    known = world.pools.filter(group_id=group).join(world.photos, on="photo_id")
    known = known.rows_by_key("photo_id", named=True, unique=True)
    assert {row["id"] for row in rows} == set(known)
    for row in rows:
        true = known[row["id"]]
        assert (row["owner"], row["title"], row["tags"]) == (
            true["user_id"],
            true["title"],
            true["tags"],
        )
        assert row["dateupload"] == str(seconds(true["uploaded_at"]))
        assert row["dateadded"] == str(seconds(true["added_at"]))
        assert float(row["latitude"]) == (true["latitude"] or 0)
        if true["taken_at"]:
            assert row["datetaken"] == true["taken_at"].strftime("%Y-%m-%d %H:%M:%S")
        else:
            assert row["datetakenunknown"] == "1" or row["datetaken"].startswith("0000")


def test_deep_pages_repeat_while_the_total_promises_more(flickr, group):
    flickr.quirks = Quirks(pool_depth=20, search_depth=20, largest_page=10)
    for method in (POOL, "photos.search"):
        pages = [ids(flickr, method, group_id=group, page=page) for page in (1, 2, 3, 6)]
        assert pages[0] != pages[1] == pages[2] == pages[3]
        assert int(call(flickr, method, group_id=group)["photos"]["pages"]) == math.ceil(SIZE / 10)


def test_a_late_page_is_clamped_and_says_so(flickr, photo):
    reply = call(flickr, "people.getPublicPhotos", user_id=photo["user_id"], page=20_000)
    assert reply["photos"]["page"] == 10_000


def test_search_has_loose_dates_estimated_totals_and_no_date_added():
    world = presets.one_group(1500)
    (group,), middle = world.group_ids, world.photos.row(700, named=True)
    with serve(world) as flickr:
        pages = [call(flickr, "photos.search", group_id=group, page=n)["photos"] for n in (2, 3)]
        assert int(pages[0]["total"]) < 1500 < int(pages[1]["total"])
        assert "dateadded" not in pages[0]["photo"][0]
        late = seconds(middle["uploaded_at"]) + 30
        found = ids(flickr, "photos.search", min_upload_date=late, sort="date-posted-asc")
        assert middle["photo_id"] in found
        assert world.photos["photo_id"][650] not in found


def test_groups_can_be_found_by_url_alias_and_name(flickr, world, group):
    for url in (world.group_url(group) + "pool/page3", f"m.flickr.com/groups/{group}"):
        assert call(flickr, "urls.lookupGroup", url=url)["group"]["id"] == group
    info = call(flickr, "groups.getInfo", group_path_alias="land-sea")["group"]
    assert (info["id"], info["name"]) == (group, {"_content": "Land & Sea (simulated)"})
    assert int(info["pool_count"]["_content"]) >= len(world.pool(group))
    found = call(flickr, "groups.search", text="SEA land")["groups"]["group"]
    assert [row["nsid"] for row in found] == [group]


def test_people_and_contexts_tell_the_truth(flickr, world):
    for user_id, is_pro in world.users.select("user_id", "is_pro").head(4).rows():
        own = world.photos.filter(user_id=user_id)["photo_id"].reverse().to_list()
        assert call(flickr, "people.getInfo", user_id=user_id)["person"]["ispro"] == is_pro
        assert ids(flickr, "people.getPublicPhotos", user_id=user_id) == own
        assert ids(flickr, "people.getPhotos", user_id=user_id) == own
        for photo_id in own:
            reply = call(flickr, "photos.getAllContexts", photo_id=photo_id)
            pools = sorted(world.pools.filter(photo_id=photo_id)["group_id"])
            assert [pool["id"] for pool in reply.get("pool", [])] == pools
            assert ("pool" in reply) == bool(pools)


def test_membership_is_not_sharing_and_names_are_escaped(flickr, world, group, photo):
    def memberships():
        reply = call(flickr, "people.getPublicGroups", user_id=photo["user_id"])
        return {row["nsid"]: row["name"] for row in reply["groups"]["group"]}

    assert memberships()[group] == "Land &amp; Sea (simulated)"
    world.leave_group(group, photo["user_id"])
    assert group not in memberships()
    assert photo["photo_id"] in ids(flickr, POOL, group_id=group, user_id=photo["user_id"])


def test_licences_are_out_of_order(flickr):
    numbers = [row["id"] for row in call(flickr, "photos.licenses.getInfo")["licenses"]["license"]]
    assert numbers != sorted(numbers) == list(range(17))


@pytest.mark.parametrize(
    ("method", "arguments", "code"),
    [
        (POOL, {"group_id": "1@N00"}, 1),
        (POOL, {"group_id": "1000000@N00", "user_id": "1@N00"}, 3),
        ("groups.search", {}, 1),
        ("urls.lookupGroup", {"url": "https://www.flickr.com/groups/nothing/"}, 1),
        ("people.getPhotos", {"user_id": "1@N00"}, 2),
        ("photos.getAllContexts", {"photo_id": "9"}, 1),
        ("photos.search", {}, 3),
        ("photos.dance", {}, 112),
        ("photos.licenses.getInfo", {"api_key": "wrong"}, 100),
    ],
)
def test_errors_arrive_with_status_200(flickr, method, arguments, code):
    reply = get(flickr, method, **arguments)
    assert (reply.status_code, reply.json()["stat"], reply.json()["code"]) == (200, "fail", code)


def test_plain_json_must_be_asked_for(flickr):
    assert get(flickr, "photos.licenses.getInfo", format="").text.startswith("<?xml")
    assert get(flickr, "groups.search", nojsoncallback="").text.startswith("jsonFlickrApi({")


def test_changes_to_the_world_show_at_once(flickr, world, group, photo):
    before, image = ids(flickr, POOL, group_id=group), top_image(flickr, group)
    new = world.add_photos(group, 2)
    world.add_to_pool(group, before[-1])
    world.remove_from_pool(group, before[1])
    assert ids(flickr, POOL, group_id=group) == [before[-1], *new[::-1], before[0], *before[2:-1]]
    world.edit_photo(before[5], tags="edited")
    assert ids(flickr, POOL, group_id=group, tags="edited") == [before[5]]
    world.delete_photo(photo["photo_id"])
    assert CLIENT.get(image).status_code == 404
    world.make_private(photo["photo_id"])
    assert CLIENT.get(image).status_code == 403
    assert call(flickr, "photos.getAllContexts", photo_id=photo["photo_id"])["code"] == 1
    world.delete_user(photo["user_id"])
    assert call(flickr, "people.getInfo", user_id=photo["user_id"])["code"] == 5
    world.close_pool(group)
    assert call(flickr, POOL, group_id=group)["code"] == 2


def test_images_have_the_size_asked_for_and_their_own_faults(flickr, group):
    def fetched(size="s"):
        reply = CLIENT.get(top_image(flickr, group, size), follow_redirects=True)
        image = Image.open(io.BytesIO(reply.content))
        image.load()
        return image.format, image.mode, image.size

    assert fetched("q") == ("JPEG", "RGB", (150, 150))
    for fault in (Fault.GREYSCALE, Fault.PLACEHOLDER, Fault.CORRUPT):
        flickr.faults.inject(fault, IMAGE)
    assert fetched() == ("JPEG", "L", (240, 180))
    assert fetched() == ("PNG", "RGB", (240, 180))
    with pytest.raises(OSError, match="truncated"):
        fetched()
    assert fetched() == ("JPEG", "RGB", (240, 180))


def describe(flickr, group):
    try:
        reply = get(flickr, "photos.search", group_id=group)
        content = reply.raise_for_status().json()
    except httpx.HTTPStatusError as error:
        return error.response.status_code
    except (httpx.TransportError, json.JSONDecodeError) as error:
        return type(error)
    if content["stat"] == "fail":
        return f"code {content['code']}"
    total = content["photos"]["total"]
    return total and int(total), len(content["photos"]["photo"])


@pytest.mark.parametrize(
    ("fault", "expected"),
    {
        Fault.HTTP_429: 429,
        Fault.HTTP_502: 502,
        Fault.RESET: httpx.ReadError,
        Fault.NO_REPLY: httpx.RemoteProtocolError,
        Fault.CUT_OFF: httpx.RemoteProtocolError,
        Fault.CORRUPT: json.JSONDecodeError,
        Fault.HTML: json.JSONDecodeError,
        Fault.XML: json.JSONDecodeError,
        Fault.CODE_105: "code 105",
        Fault.CODE_201: "code 201",
        Fault.CODE_0: "code 0",
        Fault.SEARCH_DOWN: "code 10",
        Fault.KEY_EXPIRED: "code 100",
        Fault.LOGIN_REQUIRED: "code 99",
        Fault.NOT_FOUND: "code 1",
        Fault.EMPTY_TOTAL: ("", 0),
        Fault.SHORT_PAGE: (SIZE, SIZE // 2),
        Fault.EMPTY_PAGE: (SIZE, 0),
    }.items(),
)
def test_an_injected_fault_strikes_once_where_it_was_aimed(flickr, group, fault, expected):
    flickr.faults.inject(fault, "photos.search", after=1, group_id=group)
    assert ids(flickr, POOL, group_id=group)
    assert [describe(flickr, group) for _ in range(3)] == [WHOLE, expected, WHOLE]


def test_a_timeout_keeps_silent(flickr):
    flickr.faults.hang_seconds = 60
    flickr.faults.inject(Fault.TIMEOUT, times=math.inf)
    with pytest.raises(httpx.ReadTimeout):
        CLIENT.get(flickr.api_url, timeout=httpx.Timeout(10, read=0.05))


def test_random_faults_keep_their_rate_whatever_the_order(flickr):
    def struck(pages):
        flickr.faults.at_random(0.2, seed=3)
        return {page: flickr.faults.choose(POOL, {"page": str(page)}) for page in pages}

    forwards = struck(range(2000))
    assert forwards == struck(reversed(range(2000)))
    assert sum(map(bool, forwards.values())) == pytest.approx(400, rel=0.15)


def test_an_overrun_quota_disables_the_key_and_the_log_never_holds_it(flickr, group):
    flickr.quota = 1
    assert [describe(flickr, group) for _ in range(2)] == [WHOLE, "code 100"]
    assert [logged.arguments["group_id"] for logged in flickr.calls] == [group, group]
    assert flickr.api_key not in repr(flickr.calls)


def test_a_stopped_server_answers_no_more_on_connections_kept_alive(world, group):
    with serve(world) as flickr:
        assert flickr.server_address[0] == "127.0.0.1"
        assert describe(flickr, group) == WHOLE
    assert issubclass(describe(flickr, group), httpx.TransportError)


def test_it_runs_in_a_process_of_its_own():
    with server_process("one-group", "--photos", "30") as flickr:
        assert len(ids(flickr, POOL, group_id=flickr.group_ids[0])) == 30
