"""The steps on simulated groups whose themes are known."""

from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pytest

from flickr_assets.analysis.themes.steps import STEPS
from flickr_assets.errors import Skipped
from flickr_assets.settings import Settings
from tests.themes.helpers import START, best_themes, noise, photos_of, planted, run_steps, strongest

FEW = Settings(themes={"max_k": 6})
SPAM = {"photo_id": "spam", "user_id": "moss_owner0", "tags": ["buy", "cars"]}
BRIDGE = {"photo_id": "both", "tags": ["bird0", "bird1", "moss0", "moss1"]}


@pytest.fixture(scope="module")
def photos():
    return photos_of(
        [
            *planted(),
            SPAM,
            BRIDGE,
            {"photo_id": "blank"},
            {"photo_id": "bare", "user_id": "snow_owner1"},
        ]
    )


@pytest.fixture(scope="module")
def frames(photos):
    return run_steps(photos)


def subjects(frames):
    """The planted subject that each theme of the best K is named after."""
    return {
        theme: label[:4] for theme, label in best_themes(frames).select("theme", "label").rows()
    }


def test_planted_themes_are_found_and_named_by_their_own_tags(frames):
    names = subjects(frames)
    assert sorted(names.values()) == ["bird", "moss", "snow"]
    for photo_id, theme in strongest(frames).rows():
        assert photo_id[:4] == names[theme] or not photo_id[-1].isdigit()
    assert "nature" not in frames["theme_label_tags"]["tag"]
    assert best_themes(frames)["stability"].min() > 0.9
    assert frames["group_structure"]["has_structure"].item()


def test_keys_are_unique_and_nothing_is_nan(frames):
    for table in (table for step in STEPS for table in step.tables):
        frame = frames[table.name]
        assert len(frame), table.name
        if key := table.key[1:]:
            assert len(frame.select(key).drop_nulls().unique()) == len(frame), table.name
        assert not any(column.is_nan().any() for column in frame if column.dtype.is_float())


def test_a_photo_needs_data_in_some_relation_to_have_a_theme(frames, photos):
    for k in range(2, 21):
        assert strongest(frames, k)["photo_id"].to_list() == [
            photo_id for photo_id in photos["photo_id"] if photo_id != "blank"
        ]
    assert subjects(frames)[strongest(frames).filter(photo_id="bare")["theme"].item()] == "snow"


def test_summaries_agree_with_counting_the_photos(frames, photos):
    members = frames["theme_photos"].filter("is_strongest").join(photos, on="photo_id")
    owner, time = pl.col("user_id").drop_nulls(), pl.col("uploaded_at").drop_nulls().sort()
    tenth = time.len() // 10
    counted = members.group_by("k", "theme").agg(
        photo_count=pl.len(),
        owner_count=owner.n_unique(),
        top_owner_share=owner.unique_counts().max() / pl.len(),
        active_from=time.slice(tenth).first(),
        active_until=time.reverse().slice(tenth).first(),
    )
    stored = frames["themes"].filter(pl.col("photo_count") > 0).select(counted.columns)
    assert sorted(stored.rows()) == sorted(counted.rows())

    period = {"week": "1w", "month": "1mo"}[frames["theme_timelines"]["period"][0]]
    members = members.with_columns(starts_at=pl.col("uploaded_at").dt.truncate(period), tag="tags")
    for table, rows, key in [
        ("theme_timelines", members, "starts_at"),
        ("theme_contributors", members, "user_id"),
        ("theme_label_tags", members.explode("tag"), "tag"),
    ]:
        stored = frames[table].select("k", "theme", key, "photo_count")
        assert set(stored.rows()) <= set(rows.group_by("k", "theme", key).len().rows())
    assert set(
        frames["theme_timelines"].group_by("k").agg(pl.sum("photo_count"))["photo_count"]
    ) == {180}


def test_owners_tags_and_slots_have_memberships(frames):
    names = subjects(frames)
    owners = frames["theme_users"].filter(pl.col("membership") > 0.5, k=3)
    assert len(owners) == 18
    assert all(
        names[theme] == owner[:4] for theme, owner in owners.select("theme", "user_id").rows()
    )
    shared = frames["theme_tags"].filter(k=3, tag="nature")["membership"]
    assert shared.to_list() == pytest.approx([1 / 3] * 3, abs=0.03)
    first = frames["theme_slots"].filter(k=3).sort("starts_at").row(0, named=True)
    assert names[first["theme"]] == "bird"
    sums = frames["theme_weights"].group_by("k").sum()["weight"]
    assert sums.to_list() == pytest.approx([1] * 19, abs=1e-5)


def test_a_theme_keeps_its_branch_as_k_grows(frames):
    themes = frames["themes"]
    for k in range(2, 21):
        assert sorted(themes.filter(k=k)["branch"]) == list(range(k))
    # From three themes to four, one subject splits and the other two carry on.
    three = themes.filter(k=3).select(parent_theme="theme", parent_branch="branch")
    four = themes.filter(k=4).join(three, on="parent_theme")
    assert four.filter(pl.col("branch") != pl.col("parent_branch"))["branch"].to_list() == [3]
    both = strongest(frames, 3).join(strongest(frames, 4), on="photo_id")
    flows = frames["theme_hierarchy"].filter(k=3).drop("k").rows()
    assert len(flows) >= 4
    assert set(flows) <= set(both.group_by("theme", "theme_right").len().rows())


def test_links_join_themes_through_what_they_share(frames):
    links = frames["theme_links"].filter(k=3)
    between = links.filter(pl.col("theme") != pl.col("other_theme"))
    assert between["relation"].to_list() == ["tag"] * 3
    # A quarter of the tags are `nature`, and two such photos are in a given pair 2 times in 9.
    assert between["probability"].to_list() == pytest.approx([1 / 4 * 2 / 9] * 3, abs=0.02)
    assert links.filter(relation="tag")["probability"].sum() == pytest.approx(1, abs=1e-5)


def test_only_the_photo_whose_tags_fit_nowhere_is_off_theme(frames):
    assert frames["off_theme_photos"]["photo_id"].to_list() == ["spam"]


def test_a_photo_with_the_tags_of_two_themes_bridges_them(frames, tmp_path):
    model = Path(__file__).parents[2] / "dbt_like_sql/marts/bridging_photos.sql"
    with duckdb.connect() as connection:
        for name in ("theme_photos", "modularity_curves"):
            frames[name].with_columns(group_id=pl.lit("group")).write_parquet(tmp_path / name)
            connection.read_parquet(str(tmp_path / name)).create_view(name)
        (bridge,) = pl.DataFrame(connection.sql(model.read_text())).iter_rows(named=True)
    assert bridge["photo_id"] == "both"
    assert {subjects(frames)[bridge[end]] for end in ("theme", "other_theme")} == {"bird", "moss"}


def test_typical_photos_are_not_one_owners_burst():
    burst = {"user_id": "bird_owner0", "uploaded_at": START, "tags": ["bird0", "bird1", "nature"]}
    photos = photos_of([*planted(), *[burst] * 200])
    frames = run_steps(photos, Settings(themes={"min_k": 3, "max_k": 3}))
    shown = frames["typical_photos"].join(photos, on="photo_id")
    assert shown.group_by("theme").agg(pl.col("user_id").n_unique())["user_id"].min() >= 5


def test_typical_photos_hold_no_near_duplicates():
    photos = photos_of(planted())
    settings = Settings(themes={"min_k": 3, "max_k": 3}, visual={"weight": 0})
    shown = run_steps(photos, settings)["typical_photos"].filter(theme=0)["photo_id"]
    twins = photos["photo_id"].is_in(shown[:2].to_list()).to_numpy()
    vectors = np.random.default_rng(0).normal(size=(len(photos), 64)).astype(np.float32)
    vectors[twins] = vectors[twins][0]
    features = photos.select("photo_id", features=pl.Series(vectors.tolist()), space=pl.lit("set"))
    again = run_steps(photos, settings, features)["typical_photos"].filter(theme=0)["photo_id"]
    assert (shown[0] in again, shown[1] in again, len(again)) == (True, False, 8)


def test_looks_alone_can_make_themes():
    photos = photos_of([{}] * 60)
    random = np.random.default_rng(0)
    vectors = random.normal(size=(2, 32)).repeat(30, axis=0) + random.normal(0, 0.3, (60, 32))
    features = photos.select("photo_id", features=pl.Series(vectors.tolist()), space=pl.lit("set"))
    frames = run_steps(photos, FEW, features)
    assert strongest(frames, 2)["theme"].to_list() in ([0] * 30 + [1] * 30, [1] * 30 + [0] * 30)
    assert frames["themes"]["label"].is_null().all()
    assert frames["group_structure"].is_empty()


@pytest.mark.parametrize(("damping", "share"), [(0, 900 / 1000), (0.5, 30 / 70), (1, 1 / 21)])
def test_a_prolific_owners_theme_weighs_less_than_their_share_of_the_photos(damping, share):
    busy = [{"user_id": "busy", "tags": ["rome"]}] * 900
    # Ten owners of one photo and ten of nine: 10 + 30 when each counts by the square root.
    rest = [{"user_id": f"{n}", "tags": ["bird"]} for n in range(20) for _ in range(1 + n % 2 * 8)]
    settings = Settings(relations={"owner_damping": damping}, themes={"max_k": 2})
    frames = run_steps(photos_of(busy + rest), settings)
    theme = frames["themes"].filter(label="rome")["theme"].item()
    assert frames["theme_weights"]["weight"][theme] == pytest.approx(share, abs=0.005)


@pytest.mark.parametrize(("size", "seed"), [(30, 0), (100, 1), (300, 2), (1500, 3)])
def test_noise_is_reported_as_noise(size, seed):
    frames = run_steps(photos_of(noise(size, seed)), FEW, last="modularity_curves")
    assert frames["group_structure"]["has_structure"].to_list() == [False]


def test_themes_of_noise_are_unstable():
    assert best_themes(run_steps(photos_of(noise(400)), FEW))["stability"].mean() < 0.6


def test_the_papers_method_depends_on_the_seed():
    photos = photos_of(planted())

    def objectives(seed):
        settings = Settings(seed=seed, themes={"method": "paper", "max_k": 8})
        return run_steps(photos, settings, last="factorizations")["factorizations"]

    assert objectives(1).equals(objectives(1))
    assert not objectives(1).equals(objectives(2))
    assert not objectives(0).equals(run_steps(photos)["factorizations"].head(7))


@pytest.mark.parametrize(("size", "most"), [(1, 2), (2, 2), (10, 10)])
def test_a_small_group_gets_the_k_that_it_can_support(size, most):
    frames = run_steps(photos_of(planted(["bird", "moss"], size)))
    assert frames["modularity_curves"]["k"].to_list() == list(range(2, most + 1))
    assert frames["themes"].filter(k=2)["photo_count"].to_list() == [size, size]


@pytest.mark.parametrize("missing", [["tags"], ["uploaded_at"], ["user_id"], ["user_id", "tags"]])
def test_a_group_uses_the_relations_that_it_has(missing):
    rows = [{key: row[key] for key in row if key not in missing} for row in planted()]
    themes = run_steps(photos_of(rows), FEW)["themes"].filter(k=3)
    assert themes["photo_count"].sum() == 180
    # Dates alone do not tell the gaps between subjects from those within one.
    assert len(missing) == 2 or themes["photo_count"].to_list() == [60, 60, 60]
    assert themes["label"].is_null().all() == ("tags" in missing)
    assert themes["active_from"].is_null().all() == ("uploaded_at" in missing)
    assert themes["top_owner_share"].is_null().all() == ("user_id" in missing)


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "no photos"),
        ([{}] * 9, "no owners, tags, dates or pixels"),
        ([{"user_id": f"{n % 3}"} for n in range(9)], "no relation but owner"),
        (planted(["bird"], 1), "too few"),
        ([{"user_id": f"{n % 3}", "tags": ["same"]} for n in range(9)], "too much alike"),
    ],
)
def test_a_group_that_cannot_have_themes_is_skipped_with_the_reason(rows, reason):
    with pytest.raises(Skipped, match=reason):
        run_steps(photos_of(rows))
