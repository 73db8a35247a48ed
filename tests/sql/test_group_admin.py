"""What a group's admin sees, on cases worked out on paper."""

from datetime import date

import pytest

from tests.sql.helpers import Models, pools

DATES = {
    "1": "2020-01-05",
    "2": "2020-01-20",
    "3": "2022-06-01",
    "4": "2020-01-09",
    "5": "2022-05-02",
}
HELD = {
    "dated": {"1": "ann", "2": "ann", "3": "ann", "4": "bob", "5": "cat", "6": "ann"},
    "undated": {"7": "ann", "8": "dan"},
    "twin": {"7": "ann"},
}


@pytest.fixture(scope="module")
def models():
    dates = [{"photo_id": p, "uploaded_at": at} for p, at in (DATES | {"6": "2999-01-01"}).items()]
    return Models(**pools(HELD, imported_photos=dates))


def test_contributors_are_ranked_and_marked_as_new_or_lapsed(models):
    columns = "rank, user_id, photo_count, is_newcomer, is_lapsed"
    assert models.rows("group_contributors", columns, "group_id = 'dated'") == [
        (1, "ann", 4, False, False),
        (2, "bob", 1, False, True),
        (3, "cat", 1, True, False),
    ]


def test_concentration(models):
    columns = (
        "group_id, top_owner_share, half_owner_count, effective_owner_count, gini, lapsed_count"
    )
    # Gini for 4, 1, 1: the ordered pairs differ by 12 in all, over 2 × 3 members × 6 photos.
    assert models.rows("group_concentration", columns, "group_id <> 'twin'") == [
        ("dated", 4 / 6, 1, 36 / 18, 12 / 36, 1),
        ("undated", 0.5, 1, 2, 0, None),
    ]


def test_monthly_activity_names_its_clock_and_ignores_impossible_dates(models):
    assert models.rows("group_activity") == [
        ("dated", date(2020, 1, 1), "uploaded", 3, 2, 2, 1),
        ("dated", date(2022, 5, 1), "uploaded", 1, 1, 1, 1),
        ("dated", date(2022, 6, 1), "uploaded", 1, 1, 0, 1),
    ]


def test_groups_that_share_members_or_photos(models):
    assert models.rows("group_overlaps", "*", "group_id = 'undated'") == [
        ("undated", "dated", 1, 0, 1 / 4, 0),
        ("undated", "twin", 1, 1, 1 / 2, 1 / 2),
    ]
