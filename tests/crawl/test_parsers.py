"""Seeded property tests: any input gives rows or a clear error."""

import json
import random
from contextlib import suppress
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flickr_assets.crawl.client import Halt, Unavailable, read_answer
from flickr_assets.crawl.following import follow, followed_groups, group_segment
from flickr_assets.crawl.transport import Hiccup
from flickr_assets.errors import UserError
from flickr_assets.simulator.replies import json_reply
from flickr_assets.storage.database import connect
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.replies import ROW_TYPE, row_columns_sql

SEEDED = settings(derandomize=True, deadline=None, max_examples=150, database=None)
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, "", "0", "-5", "1e999", "nan", "a\0b", "٣", "9" * 5000),
    *("0000-00-00 00:00:00", "infinity", [], [[]], [1, None], {}, {"_content": {}}),
]


@pytest.mark.parametrize(
    ("pasted", "segment"),
    [
        ("https://www.flickr.com/groups/central", "central"),
        ("https://www.flickr.com/groups/central/pool/", "central"),
        ("http://flickr.com/groups/central/pool/page30", "central"),
        ("https://m.flickr.com/groups/-dash_/discuss/72157/", "-dash_"),
        ("secure.flickr.com/groups/34427469792@N01/?x=1", "34427469792@N01"),
        (" <WWW.Flickr.com/groups/34427469792%40N01#top>\n", "34427469792@N01"),
        ("34427469792@n01", "34427469792@N01"),
        ("central", "central"),
        ("flic.kr/g/4Xyz", "https://flic.kr/g/4Xyz"),
    ],
)
def test_every_form_of_group_url_is_read(pasted, segment):
    assert group_segment(pasted) == segment


@pytest.mark.parametrize(
    "pasted",
    ["", "../x", "flickr.com", "flickr.com/groups/", "flickr.com/photos/a/", "a.invalid/groups/b"],
)
def test_what_names_no_group_is_refused_with_an_example(pasted):
    with pytest.raises(UserError, match="Give a URL such as"):
        group_segment(pasted)


@SEEDED
@given(st.sampled_from(["", "flickr.com/groups/", "flic.kr/g/"]), st.text())
def test_any_text_gives_a_segment_or_a_clear_error(prefix, text):
    with suppress(UserError):
        segment = group_segment(prefix + text)
        assert (
            group_segment(f"flickr.com/groups/{segment}" if "/" not in segment else segment)
            == segment
        )


def test_an_alias_costs_one_call_once_and_a_bad_url_does_not_stop_the_others(rig, tmp_path):
    url = rig.world.group_url(rig.group_id)
    assert follow(rig.folder, [url + "pool/page3"]) == follow(rig.folder, [url]) == [rig.group_id]
    assert len(rig.calls()) == 1
    with pytest.raises(UserError, match=r"no public group at .*/nosuch"):
        follow(rig.folder, ["nosuch", "1@N00"])
    assert "1@N00" in followed_groups(rig.folder)


def test_an_id_is_followed_without_a_key(tmp_path):
    folder = DataFolder(tmp_path / "new")
    assert follow(folder, ["1@N00", "1@N00"]) == followed_groups(folder) == ["1@N00"]


@SEEDED
@given(
    st.binary() | st.text().map(lambda text: json.dumps({"stat": "ok", "photos": text}).encode())
)
def test_bytes_that_are_no_listing_are_retried(body):
    with pytest.raises(Hiccup):
        read_answer("photos.search", body)


@pytest.mark.parametrize(
    ("method", "code", "failure"),
    [
        ("photos.search", 10, Hiccup),
        ("photos.search", 105, Hiccup),
        ("photos.search", 112, Halt),
        ("photos.getAllContexts", 2, Unavailable),
    ],
)
def test_a_code_is_read_together_with_its_method(method, code, failure):
    with pytest.raises(failure):
        read_answer(method, json.dumps({"stat": "fail", "code": code}).encode())


def spoil(value, luck, rate):
    if luck.random() < rate:
        return luck.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: spoil(item, luck, rate) for key, item in value.items() if luck.random() > rate}
    return [spoil(item, luck, rate) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize(("seed", "route"), list(enumerate(["contexts", "memberships"] * 2)))
def test_whatever_json_the_server_sends_can_be_stored_and_parsed(rig, monkeypatch, seed, route):
    luck, respond = random.Random(seed), rig.flickr.respond

    def respond_oddly(target, user_agent):
        reply, fault = respond(target, user_agent)
        return json_reply(spoil(json.loads(reply.body), luck, 0.03)), fault

    monkeypatch.setattr(rig.flickr, "respond", respond_oddly)
    rig.configure(people="members", people_route=route, people_calls=80)
    rig.crawl()
    rig.crawl(is_full=True)
    tables = rig.tables()
    assert len(tables["crawled_photos"]) > 50
    assert tables["crawled_photos"]["photo_id"].null_count() == 0
    assert tables["crawled_pools"].select("group_id", "photo_id").null_count().row(0) == (0, 0)


def test_rows_are_read_whatever_their_types_and_stand_ins_are_null():
    rows = [
        {"id": 7, "dateupload": "86400", "license": "4", "latitude": "1.5", "longitude": 0}
        | {"datetaken": "2001-02-03 04:05:06", "datetakenunknown": 0, "ispublic": 1},
        {"id": "8", "dateupload": 0, "license": "", "latitude": 0, "longitude": "0"}
        | {"datetaken": "2001-02-03 04:05:06", "datetakenunknown": "1", "ispublic": "0"},
        {"id": "9", "datetaken": "0000-01-01 00:00:00", "latitude": 91, "longitude": 1},
    ]
    query = f"""
        select photo_id, uploaded_at, license, latitude, taken_at, is_public
        from (select {row_columns_sql("r")} from unnest(from_json(?, ?)) as rows(r))
    """
    assert connect().execute(query, [json.dumps(rows), json.dumps([ROW_TYPE])]).fetchall() == [
        ("7", datetime(1970, 1, 2), 4, 1.5, datetime(2001, 2, 3, 4, 5, 6), True),
        ("8", None, None, None, None, False),
        ("9", None, None, None, None, None),
    ]
