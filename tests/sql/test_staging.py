"""Merging records, and cleaning tags."""

import string
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sql.helpers import Models, pools


def test_a_repeated_id_is_one_photo_that_can_be_in_many_groups():
    models = Models(**pools({"a": {"1": "ann"}, "b": {"1": "ann"}}))
    assert models.rows("photos", "photo_id") == [("1",)]
    assert models.rows("pool_photos", "group_id") == [("a",), ("b",)]


@pytest.mark.parametrize("order", [1, -1])
def test_known_beats_missing_then_crawled_then_later_then_greater(order):
    old, new = (
        {"photo_id": "1", "observed_at": "2020-01-01"},
        {"photo_id": "1", "observed_at": "2021-01-01"},
    )
    imports = [
        old | {"user_id": "ann", "license": 9, "title": "old"},
        new | {"license": 4, "title": "new", "image_url": "a", "tags": "gone"},
        new | {"image_url": "b"},
    ]
    crawls = [old | {"title": "crawled", "tags": ""}]
    models = Models(imported_photos=imports[::order], crawled_photos=crawls)
    assert models.rows("photos", "user_id, title, license, image_url") == [
        ("ann", "crawled", 4, "b")
    ]
    assert models.rows("photo_tags") == []


def test_a_place_that_its_owner_removed_does_not_come_back_from_an_older_record():
    placed = {"observed_at": "2020-01-01", "latitude": 47.0, "longitude": 8.0}
    bare = {"observed_at": "2021-01-01"}
    models = Models(
        crawled_photos=[record | {"photo_id": "1"} for record in (placed, bare)],
        imported_photos=[record | {"photo_id": "2"} for record in (placed, bare)],
    )
    assert models.rows("photos", "photo_id, latitude, longitude") == [
        ("1", None, None),
        ("2", 47, 8),
    ]


def test_tags_are_cleaned_in_every_script_and_machine_tags_kept_apart():
    line = "Mid-Atlantic b&w BW ÉTÉ 東京 กรุงเทพ Москва ©2020 l’eau !!! geo:lat=45.788 e=mc2"
    models = Models(imported_photos=[{"photo_id": "1", "tags": line}])
    expected = {"midatlantic", "bw", "été", "東京", "กรุงเทพ", "москва", "©2020", "l’eau", "emc2"}
    assert models.rows("photo_tags", "tag") == [(tag,) for tag in sorted(expected)]
    assert models.rows("photo_machine_tags", "tag") == [("geo:lat=45788",)]


CLEANER = Models().connection


@given(st.text(string.printable.replace("=", "") + "éÉñÑжЖ東ไ้", max_size=30))
def test_cleaning_agrees_with_plain_python(line):
    words = unicodedata.normalize("NFC", line).replace("\v", "").lower().split()
    expected = {"".join(c for c in word if c not in string.punctuation) for word in words} - {""}
    assert CLEANER.execute("select clean_tags(?)", [line]).fetchall() == [(sorted(expected),)]
