import polars as pl
import pytest

from tests.themes.helpers import best_themes, photos_of, planted, run_steps


def by_subject(themes, column):
    return {label[:4]: value for label, value in themes.select("label", column).drop_nulls().rows()}


@pytest.fixture(scope="module")
def first():
    return run_steps(photos_of(planted()))


def test_running_again_changes_nothing(first):
    again = run_steps(first["group_photos"], earlier=first)
    assert all(again[name].equals(first[name]) for name in first)
    assert set(again["theme_history"]["status"]) == {"new"}


def test_themes_keep_their_ids_as_photos_arrive_and_a_new_one_is_marked(first):
    photos = photos_of(planted() + planted(["bird", "moss", "snow", "arch"], 90, 1, first=60))
    second = run_steps(photos, earlier=first)
    expected = by_subject(best_themes(first), "lasting_id") | {"arch": 4}
    assert by_subject(best_themes(second), "lasting_id") == expected
    assert second["theme_history"].select("status", "first_revision", "last_revision").rows() == [
        *[("persisting", 1, 2)] * 3,
        ("new", 2, 2),
    ]
    assert (
        second["themes"].drop("lasting_id").equals(run_steps(photos)["themes"].drop("lasting_id"))
    )
    assert run_steps(photos, earlier=second)["theme_history"].equals(second["theme_history"])


def test_a_vanished_theme_is_marked_loses_its_tags_and_keeps_its_id_to_itself(first):
    ids = by_subject(best_themes(first), "lasting_id")
    kept = first["group_photos"].filter(~pl.col("photo_id").str.starts_with("snow"))
    second = run_steps(kept, earlier=first)
    gone = second["theme_history"].filter(status="vanished")
    assert gone.select("lasting_id", "theme", "label").rows() == [(ids["snow"], None, None)]
    third = run_steps(photos_of(planted(["bird", "moss", "arch"])), earlier=second)
    assert by_subject(best_themes(third), "lasting_id")["arch"] == 4
