from datetime import datetime, timedelta

import numpy as np
import pytest
from pydantic import ValidationError

from flickr_assets.analysis.themes.problem import Problem, stored_photo_ids
from flickr_assets.analysis.themes.relations import build_relations, owner_weights
from flickr_assets.analysis.themes.time_axis import choose_axis, slot_numbers, slot_starts
from flickr_assets.settings import Settings
from flickr_assets.settings.relations import RelationSettings
from flickr_assets.storage.steps import Group
from tests.themes.helpers import START, photos_of, run_steps

DEFAULTS = RelationSettings()


def dated(column, times):
    return photos_of({column: time} for time in times)


def days(count, step=1):
    return [START + timedelta(step * day) for day in range(count)]


def test_matrices_carry_sorted_labels_and_keep_a_row_for_every_photo():
    photos = photos_of(
        [{"user_id": "b", "tags": ["sea", "空"]}, {}, {"user_id": "a", "tags": ["sea"]}]
    )
    found = build_relations(photos, DEFAULTS).matrices
    assert list(found) == ["user", "tag"]
    assert found["user"].columns.to_list() == ["a", "b"]
    assert found["user"].values.toarray().tolist() == [[0, 1], [0, 0], [1, 0]]
    assert found["tag"].columns.to_list() == ["sea", "空"]
    assert found["tag"].values.toarray().tolist() == [[1, 1], [0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("smoothing", "heights"), [("rectangular", [1, 1, 1, 1, 1]), ("triangular", [1, 2, 3, 2, 1])]
)
def test_a_photo_is_smoothed_over_the_slots_around_its_own(smoothing, heights):
    settings = RelationSettings(slot="day", smoothing=smoothing, smoothing_slots=5)
    time = build_relations(dated("uploaded_at", days(2)), settings).matrices["time"]
    expected = np.array([[*heights, 0], [0, *heights]]) / sum(heights)
    assert time.values.toarray() == pytest.approx(expected)
    assert slot_starts(time.columns.to_numpy(), "day")[2] == np.datetime64(START)


def test_a_kernel_without_a_middle_is_refused():
    with pytest.raises(ValidationError, match="odd"):
        RelationSettings(smoothing_slots=4)


@pytest.mark.parametrize(
    ("slot", "start"),
    [("week", "1969-08-11"), ("month", "1969-08-01"), ("quarter", "1969-07-01"), ("year", "1969")],
)
def test_slots_follow_the_calendar_even_before_1970(slot, start):
    sunday = np.array(["1969-08-17T23:00"], "datetime64[us]")
    assert slot_starts(slot_numbers(sunday, slot), slot) == np.datetime64(start)


@pytest.mark.parametrize(
    ("step", "slot"), [(0.1, "hour"), (4, "day"), (20, "week"), (100, "month")]
)
def test_the_slot_suits_the_span(step, slot):
    assert choose_axis(dated("uploaded_at", days(50, step)), DEFAULTS).slot == slot


@pytest.mark.parametrize("column", ["uploaded_at", "taken_at"])
@pytest.mark.parametrize("year", [1, 1970, 2099, 9999])
def test_an_impossible_date_does_not_stretch_the_axis(column, year):
    relations = build_relations(dated(column, [*days(20), datetime(year, 1, 1)]), DEFAULTS)
    clean = build_relations(dated(column, days(20)), DEFAULTS)
    assert relations.matrices["time"].columns.equals(clean.matrices["time"].columns)
    assert relations.matrices["time"].values[[20]].nnz == 0


def test_a_photo_cannot_be_taken_after_its_upload_but_can_be_old():
    taken = [
        datetime(1890, 1, 1),
        datetime(1930, 1, 1),
        START + timedelta(hours=9),
        datetime(2016, 1, 1),
    ]
    photos = photos_of({"uploaded_at": START, "taken_at": time} for time in taken)
    axis = choose_axis(photos, RelationSettings(clock="taken"))
    assert (axis.clock, np.isnat(axis.times(photos)).tolist()) == ("taken", [False] * 3 + [True])


def test_a_group_uses_the_clock_that_it_has_and_names_it():
    rows = [{"taken_at": time} for time in days(9)] + [{"uploaded_at": START}]
    shapes = run_steps(photos_of(rows), last="feature_matrices")["feature_matrices"]
    assert shapes.select("relation", "clock", "photo_count").rows() == [("time", "taken", 9)]


def test_place_and_title_words_can_be_turned_on_and_tags_stopped():
    photos = photos_of(
        [
            {"title": "IMG_001 Été au lac, été", "latitude": 46.512, "longitude": -6.633},
            {"title": "Le Lac", "latitude": 46.551, "longitude": -6.633, "tags": ["nikon", "sea"]},
            {"latitude": 46.5},
        ]
    )
    assert list(build_relations(photos, DEFAULTS).matrices) == ["tag"]
    settings = RelationSettings(weights={"place": 1, "title": 1}, stop_tags=["nikon"])
    found = build_relations(photos, settings).matrices
    assert found["tag"].columns.to_list() == ["sea"]
    assert found["title"].columns.to_list() == ["lac", "été"]
    shared_cells = (found["place"].values @ found["place"].values.T).toarray()
    assert shared_cells.tolist() == [[3, 2, 0], [2, 3, 0], [0, 0, 0]]


def test_photos_count_less_the_more_their_owner_has():
    photos = photos_of({"user_id": owner} for owner in ["a"] * 4 + ["b", None, None])
    assert (
        owner_weights(photos, RelationSettings(owner_damping=0.5)).tolist() == [0.5] * 4 + [1] * 3
    )
    assert owner_weights(photos, RelationSettings(owner_damping=0)).tolist() == [1] * 7


def test_stored_matrices_come_back_weighted_and_without_photos_that_have_no_data():
    rows = [{"tags": ["b"]}, {}, {"user_id": "u", "tags": ["a", "b"]}, {"user_id": "u"}]
    settings = Settings(relations={"owner_damping": 1, "weights": {"tag": 2}})
    group = Group("group", settings, run_steps(photos_of(rows), settings, last="feature_matrices"))
    problem = Problem.read(group)
    assert stored_photo_ids(group).to_list() == ["000000", "000002", "000003"]
    assert problem.weighted()["tag"].toarray().tolist() == [[0, 1], [0.5, 0.5], [0, 0]]
    assert problem.relation_weights == {"tag": 2, "user": 1}
