from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from threadpoolctl import threadpool_limits

from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.photos import encode_group, most_telling
from flickr_assets.analysis.tagging.ranker import Ranker
from flickr_assets.analysis.tagging.rehearsal import rehearse
from flickr_assets.analysis.tagging.training import tag_ranker
from flickr_assets.errors import UserError
from tests.tagging.helpers import (
    START,
    SUBJECTS,
    group_of,
    photo_frame,
    river_photos,
    subject_features,
    subject_vector,
    suggester,
)

PHOTOS = river_photos()
FEATURES = subject_features(PHOTOS)
IN_A_BATCH = {"user_id": "7@N01", "uploaded_at": START + timedelta(days=107, seconds=15)}


@pytest.fixture(scope="module")
def suggested():
    return suggester(PHOTOS, FEATURES)


def test_a_photo_gets_its_batchs_tags(suggested):
    [tags] = suggested(IN_A_BATCH)
    assert set(tags[:3]) == {"river", "camera7", "trip7x1"}


def test_a_new_day_gets_the_owners_habits(suggested):
    [tags] = suggested({"user_id": "7@N01", "uploaded_at": START + timedelta(days=900)})
    assert set(tags[:2]) == {"river", "camera7"}


def test_a_stranger_gets_ten_tags_from_the_group_and_the_title(suggested):
    bare, titled = suggested({}, {"user_id": "99@N01", "title": "OTTER, swimming"})
    assert bare[0] == "river"
    assert len(set(bare)) == 10
    assert set(titled[:3]) == {"river", "otter", "otterkind"}


def test_typed_tags_bring_their_companions_and_are_not_repeated(suggested):
    [tags] = suggested({"tags": ["frog", "river", "unheardof"]})
    assert tags[0] == "frogkind"
    assert not {"frog", "river", "unheardof"} & set(tags)


def test_ten_remain_however_many_are_typed(suggested):
    everything = sorted(set(PHOTOS["tags"].explode()))
    most, nearly_all = suggested({"tags": everything[20:]}, {"tags": everything[3:]})
    assert len(most) == 10
    assert set(most) < set(everything[:20])
    assert set(nearly_all) == set(everything[:3])


@pytest.mark.parametrize("subject", SUBJECTS[:3])
def test_pixels_bring_the_tags_of_look_alikes(suggested, subject):
    vector = subject_vector(subject, np.random.default_rng(5)).tolist()
    features = pl.DataFrame([("new0", vector, "subjects", "")], FEATURES.schema, orient="row")
    [tags] = suggested({}, new_features=features)
    assert set(tags[:3]) == {"river", subject, f"{subject}kind"}


def test_a_photos_suggestions_do_not_depend_on_the_others_asked_about(suggested):
    rows = [IN_A_BATCH, {"title": "Heron by the mill"}, {"tags": ["canoe"]}, {"user_id": "3@N01"}]
    crowd = [IN_A_BATCH | {"title": f"Aardvark {n}", "tags": ["river"]} for n in range(1100)]
    assert suggested(*crowd, *rows)[-4:] == [suggested(row)[0] for row in rows]


def test_a_title_can_suggest_a_tag_that_nobody_has_used():
    names = [f"lake{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(200)]
    photos = photo_frame(
        {"photo_id": str(n), "user_id": str(n), "title": name, "tags": [name, "water"]}
        for n, name in enumerate(names)
    )
    [tags] = suggester(photos)({"title": "Zürichsee"})
    assert set(tags[:2]) == {"zürichsee", "water"}


@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 2, 2)])
def test_a_small_group_gets_sensible_suggestions(shape):
    photos = river_photos(*shape)
    [tags] = suggester(photos)({"user_id": "0@N01", "uploaded_at": START})
    assert {"river", "camera0", "trip0x0"} < set(tags[:5])
    assert len(tags) == min(10, len({*photos["tags"].explode(), "2020"}))


def test_no_training_example_sees_itself():
    memory = Memory(*encode_group(group_of(PHOTOS, FEATURES))[1:])
    examples = rehearse(memory, 0, 600)
    places = examples.photos.place
    assert not (examples.own == places[:, None]).any()
    assert examples.looks.nnz
    assert not examples.looks[np.arange(len(places)), places].any()

    is_found = examples.own >= 0
    in_batch = (is_found & (memory.photos.day[examples.own] == examples.photos.day[:, None])).any(1)
    kinds = [in_batch, is_found.any(1) & ~in_batch, ~is_found.any(1)]
    assert min(kind.mean() for kind in kinds) > 0.1


def test_a_large_group_keeps_every_owners_latest_photos():
    kept = most_telling(PHOTOS, 120)
    assert kept.equals(PHOTOS.filter(pl.col("uploaded_at") >= START + timedelta(days=200)))


def test_the_weights_do_not_depend_on_the_number_of_threads():
    group, found = group_of(river_photos(100, 3, 6)), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            found.append(tag_ranker(group).frames["tag_ranker_weights"])
    assert found[0].equals(found[1])


def test_weights_of_another_version_are_refused():
    stored = tag_ranker(group_of(river_photos(3))).frames["tag_ranker_weights"]
    with pytest.raises(UserError, match="flickr-assets run"):
        Ranker.from_frame(stored[1:])
