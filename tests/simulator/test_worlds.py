"""The generated worlds are consistent, repeatable, and shaped as they claim."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.neighbors import NearestCentroid

from flickr_assets.simulator import drawing, presets, truth, vectors
from flickr_assets.simulator.subjects import SUBJECTS
from flickr_assets.storage import records

WORLDS = {
    "tiny": presets.tiny,
    "demo": presets.demo,
    "one photo": lambda seed: presets.one_group(1, seed=seed),
    "one group": lambda seed: presets.one_group(900, seed=seed),
    "least population": lambda seed: presets.negoescu(0.001, seed=seed),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", WORLDS)
def test_a_world_is_consistent_before_and_after_time_passes(name, seed):
    world = WORLDS[name](seed)
    for _ in range(2):
        ids = world.photos["photo_id"]
        assert ids.is_sorted() and ids.is_unique().all()
        assert set(world.photos["user_id"]) <= set(world.users["user_id"])
        assert world.groups["alias"].is_unique().all()
        assert set(world.pools["group_id"]) <= set(world.groups["group_id"])
        assert world.pools.select("group_id", "photo_id").is_unique().all()
        entries = world.pools.join(world.photos, on="photo_id")
        assert len(entries) == len(world.pools)
        assert (entries["uploaded_at"] <= entries["added_at"]).all()
        assert entries["added_at"].max() <= world.now
        world.advance(60)


@pytest.mark.parametrize("name", ["demo", "least population"])
def test_the_seed_decides_the_world_and_its_future(name):
    first, again, other = (WORLDS[name](seed) for seed in (4, 4, 5))
    assert first.advance(30) == again.advance(30)
    for frame in ("users", "groups", "photos", "pools", "themes"):
        assert_frame_equal(getattr(first, frame), getattr(again, frame))
    assert not first.pools.equals(other.pools)


def test_time_brings_photos_at_the_recent_rate():
    world = presets.demo()
    opening = world.now
    recent = world.photos.filter(pl.col("uploaded_at") > opening - timedelta(days=180))
    new = world.advance(90)
    assert world.now == opening + timedelta(days=90)
    assert len(new) == pytest.approx(len(recent) / 2, rel=0.15)
    assert new == world.photos.filter(pl.col("uploaded_at") > opening)["photo_id"].to_list()


def test_lins_study_has_the_papers_size_and_heavy_tailed_owners():
    world = presets.lin()
    owned = world.photos["user_id"].value_counts(sort=True)["count"]
    assert (len(world.group_ids), len(world.photos), len(owned)) == (120, 111_108, 8_117)
    assert owned.head(len(owned) // 10).sum() > 0.5 * owned.sum()


def test_a_tenth_of_negoescus_study_shares_much_as_in_the_paper():
    world = presets.negoescu(0.1)
    assert len(world.photos) == pytest.approx(692_662, rel=0.001)
    assert world.photos["tags"].str.count_matches(r"\S+").sum() == pytest.approx(2.3e6, rel=0.03)
    sharers = (
        world.photos.join(world.pools, on="photo_id", how="left")
        .group_by("user_id")
        .agg(
            photos=pl.col("photo_id").n_unique(),
            shared=pl.col("photo_id").filter(pl.col("group_id").is_not_null()).n_unique(),
            groups=pl.col("group_id").drop_nulls().n_unique(),
            shares=pl.col("group_id").count(),
        )
        .filter(pl.col("shared") > 0)
        .with_columns(
            ratio=pl.col("shared") / pl.col("photos"),
            gamma=pl.col("shares") / pl.col("shared"),
            pi=pl.col("shares") / pl.col("groups"),
        )
        .join(world.users, on="user_id")
    )
    assert len(sharers) / len(world.users) == pytest.approx(0.509, abs=0.03)
    table_1 = {
        "photos": (382.2, 500),
        "shared": (106.4, 50),
        "groups": (49.62, 16),
        "ratio": (0.296, 0.171),
        "gamma": (3.1, 1.5),
        "pi": (9.6, 5.1),
    }
    for name, expected in table_1.items():
        assert (sharers[name].mean(), sharers[name].median()) == pytest.approx(expected, rel=0.2)
    assert sharers.filter("is_pro")["photos"].mean() == pytest.approx(450.1, rel=0.05)
    assert sharers.remove("is_pro")["photos"].mean() == pytest.approx(220.3, rel=0.1)


def test_planted_themes_are_busiest_near_their_peaks():
    world = presets.demo()
    photos = world.pools.join(world.photos, on="photo_id").cast({"subject": pl.String})
    themes = photos.join(world.themes, on=["group_id", "subject"])
    assert len(themes) == len(photos) - 2 * len(world.group_ids), "all but the strays"
    offsets = (
        themes.filter(pl.col("group_id").is_in(world.group_ids))
        .group_by("group_id", "subject")
        .agg(offset=(pl.col("uploaded_at") - pl.col("peak_at")).dt.total_days().abs().median())
    )
    # Photos spread evenly over the four years would be a year or more from any date.
    assert offsets["offset"].median() < 180


def test_the_demo_has_words_with_two_meanings_and_groups_that_overlap():
    world = presets.demo()
    jaguars = world.photos.filter(pl.col("tags").str.contains(r"\bjaguar\b"))
    assert set(jaguars["subject"]) == {"jaguars", "cars", "aircraft"}
    featured = world.pools.filter(pl.col("group_id").is_in(world.group_ids))
    assert featured["photo_id"].n_unique() == 2000 < len(featured)
    assert world.groups["name"].str.ends_with("(simulated)").all()


def test_every_subject_has_as_many_tags_and_titles_as_the_vocabulary_expects():
    sizes = {(len(set(s.tags.split())), len(s.titles.split(";"))) for s in SUBJECTS.values()}
    assert sizes == {(18, 6)}


def test_images_differ_between_photos_and_give_their_subject_away():
    labels = np.repeat(list(SUBJECTS), 6)
    images = [drawing.draw(subject, str(number)) for number, subject in enumerate(labels)]
    assert len({image.tobytes() for image in images}) == len(images)
    assert drawing.draw(labels[0], "0").tobytes() == images[0].tobytes()
    coarse = np.array([np.ravel(image.resize((2, 4))) for image in images])
    assert NearestCentroid().fit(coarse[::2], labels[::2]).score(coarse[1::2], labels[1::2]) > 0.85


def test_vectors_give_their_subject_away():
    world = presets.tiny()
    rows = vectors.theme_vectors(world).join(world.photos, on="photo_id")
    features, labels = rows["features"].to_numpy(), rows["subject"].to_numpy()
    assert features.shape == (world.pools["photo_id"].n_unique(), 1064)
    assert (
        NearestCentroid().fit(features[::2], labels[::2]).score(features[1::2], labels[1::2]) > 0.9
    )


def test_records_have_the_sources_shapes_and_streams_hold_the_latest_500():
    world = presets.one_group(20)
    world.add_photos(world.group_ids[0], 600)
    found = truth.as_records(world)
    for name in ("photo", "pool", "group", "user", "stream"):
        record = getattr(records, f"{name.upper()}_RECORD")
        assert getattr(found, f"{name}s").columns == [column.name for column in record]
    latest = world.photos.top_k(500, by="uploaded_at")
    assert set(found.streams["photo_id"]) == set(latest["photo_id"])


@pytest.mark.parametrize("name", ["world.csv", "world.parquet"])
def test_the_import_file_holds_the_featured_pools(tmp_path, name):
    world = presets.tiny()
    truth.write_import_file(world, tmp_path / name)
    rows = (pl.read_csv if name.endswith("csv") else pl.read_parquet)(tmp_path / name)
    written = rows.select("group", pl.col("id").cast(pl.String), pl.from_epoch("dateadded"))
    featured = world.pools.filter(pl.col("group_id").is_in(world.group_ids))
    assert written.rows() == featured.rows()
