"""Negoescu's statistics, on cases worked out on paper."""

import statistics

import pytest

from tests.sql.helpers import Models, pools

# ann: 3 photos, 5 instances, 3 groups. bob: 2 photos, 2 instances, 1 group. cat: 1, 2, 2.
HELD = {
    "a": {"1": "ann", "2": "ann", "3": "ann", "4": "bob", "5": "bob"},
    "b": {"1": "ann", "6": "cat"},
    "c": {"1": "ann", "6": "cat"},
}
FIGURES = "user_id, photo_count, shared_photo_count, group_count, share_count, sharing_ratio"


def crawled(streams, pro=()):
    return pools(
        HELD,
        crawled_users=[{"user_id": u, "route": "contexts", "is_pro": u in pro} for u in streams],
        crawled_streams=[{"user_id": u, "photo_id": p} for u in streams for p in streams[u]],
        crawled_photos=[{"user_id": u, "photo_id": p} for u in streams for p in streams[u]],
    )


@pytest.fixture(scope="module")
def from_pools():
    return Models(**pools(HELD))


@pytest.fixture(scope="module")
def from_people():
    streams = {"ann": "123x", "bob": "45abcdef", "cat": "6", "dan": "pq", "eve": ""}
    return Models(**crawled(streams, pro={"ann", "cat", "dan"}))


def test_pools_give_gamma_and_pi_but_no_ratio(from_pools):
    assert from_pools.rows("user_sharing", f"{FIGURES}, gamma, pi, basis") == [
        ("ann", 3, 3, 3, 5, None, 5 / 3, 5 / 3, "pools"),
        ("bob", 2, 2, 1, 2, None, 1, 2, "pools"),
        ("cat", 1, 1, 2, 2, None, 2, 1, "pools"),
    ]


def test_what_pools_cannot_tell_is_null(from_pools):
    known = from_pools.rows("sharing_summary", "account, measure", "mean is not null")
    assert known == [("all", m) for m in ("gamma", "group_count", "pi", "shared_photo_count")]
    assert from_pools.rows("sharing_correlations", "correlation", "x_measure <> 'gamma'") == [
        (None,)
    ]
    assert from_pools.rows("sharing_points", "*", "figure = 5") == []


def test_files_are_not_passed_off_as_groups():
    assert Models(**pools(HELD, "file")).rows("user_sharing", "distinct basis") == [("files",)]


def test_crawled_people_have_true_ratios(from_people):
    assert from_people.rows("user_sharing", f"{FIGURES}, sharer_class") == [
        ("ann", 4, 3, 3, 5, 0.75, "moderate"),
        ("bob", 8, 2, 1, 2, 0.25, "moderate"),
        ("cat", 1, 1, 2, 2, 1, "moderate"),
        ("dan", 2, 0, 0, 0, 0, "none"),
        ("eve", 0, 0, 0, 0, None, "none"),
    ]


def test_only_a_crawled_users_latest_photos_count():
    rows = Models(**crawled({"ann": "2x"})).rows("user_sharing", FIGURES, "user_id = 'ann'")
    assert rows == [("ann", 2, 1, 1, 1, 0.5)]


def test_table_one_splits_sharers_by_account(from_people):
    ratios = "measure = 'sharing_ratio'"
    assert from_people.rows("sharing_summary", "account, user_count, mean, median", ratios) == [
        ("all", 3, pytest.approx(2 / 3), 0.75),
        ("free", 1, 0.25, 0.25),
        ("pro", 2, 0.875, 0.875),
    ]


def test_the_correlations_are_pearsons(from_people):
    assert from_people.rows("sharing_correlations", "x_measure, correlation") == [
        ("gamma", pytest.approx(statistics.correlation([5 / 3, 1, 2], [5 / 3, 2, 1]))),
        ("photo_count", pytest.approx(statistics.correlation([4, 8, 1, 2], [0.75, 0.25, 1, 0]))),
    ]


def test_histograms_bin_counts_by_doubling_and_shares_by_twentieths(from_people):
    bins = "bin_start, bin_end, item_count"
    assert from_people.rows("sharing_histograms", bins, "figure = 3") == [
        (0, 1, 2),
        (1, 2, 1),
        (2, 4, 2),
    ]
    assert from_people.rows("sharing_histograms", bins, "figure = 8") == [
        (0.5, 0.55, 1),
        (0.6, 0.65, 1),
        (0.95, 1, 1),
    ]


def test_sharers_are_classed_by_their_number_of_groups():
    counts = {"4": 4, "5": 5, "99": 99, "100": 100}
    held = {f"g{n}": {user: user for user in counts if n < counts[user]} for n in range(100)}
    assert dict(Models(**pools(held)).rows("user_sharing", "user_id, sharer_class")) == {
        "4": "moderate",
        "5": "average",
        "99": "average",
        "100": "extreme",
    }
