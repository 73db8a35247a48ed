import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from scipy.stats import zscore
from sklearn.neighbors import NearestNeighbors

from flickr_assets import describe_image
from flickr_assets.algorithms.visual_neighbours import nearest
from flickr_assets.algorithms.visual_space import unit_rows
from flickr_assets.analysis.visual.look_alikes import look_alikes, nearest_photos
from flickr_assets.analysis.visual.relation import MOST_ANCHORS, MOST_BOOST, fit_visual_relation
from flickr_assets.errors import Skipped
from flickr_assets.images.vocabulary import built_in_space, feature_vector
from flickr_assets.settings import Settings
from flickr_assets.storage.pixels import decode
from flickr_assets.storage.steps import Group
from tests.images.helpers import drawing, encoded


def frame(values, space="a", first=0):
    return pl.DataFrame(
        {
            "photo_id": [f"{first + number:05}" for number in range(len(values))],
            "features": pl.Series(np.asarray(values, np.float32)).arr.to_list(),
            "space": space,
        }
    )


def originals(features):
    found = look_alikes(Group("g", Settings(), {"visual_features": features}))
    return dict(found.frames["near_duplicates"].cast(pl.Int32).rows())


def planted(count, kinds=4):
    """Photo i is of kind i % kinds. Scales differ wildly, and the largest column is noise."""
    random = np.random.default_rng(0)
    values = random.normal(size=(kinds, 60))[np.arange(count) % kinds]
    values[:, -1] = 0
    return (values + random.normal(0, 0.7, values.shape)) * np.geomspace(1e-5, 1e6, 60)


@pytest.mark.parametrize(("count", "least_recall"), [(300, 1), (12_000, 0.95)])
def test_neighbours_are_those_of_an_exact_search(count, least_recall):
    points = unit_rows(np.random.default_rng(0).standard_normal((count, 8), np.float32))
    found, cosines = nearest(points[:200], points, 5)
    exact = NearestNeighbors(n_neighbors=5).fit(points).kneighbors(points[:200])[1]
    assert (found == exact).mean() >= least_recall
    assert cosines == pytest.approx(np.einsum("qd,qnd->qn", points[:200], points[found]), abs=1e-5)


@pytest.mark.parametrize("count", [60, 3000])
def test_photos_of_one_kind_share_anchors_and_new_ones_fold_in(count):
    features = frame(planted(count + 40))
    old, new = features["photo_id"][:count], features["photo_id"][count:]
    relation = fit_visual_relation(old, features, Settings())
    rows = relation.rows(old, features)
    assert rows.shape[1] <= MOST_ANCHORS and rows.nnz <= 10 * count
    assert rows.sum(axis=1) == pytest.approx(1)
    by_kind = np.array([rows[kind::4].sum(axis=0) for kind in range(4)])
    assert (relation.rows(new, features) @ by_kind.T).argmax(axis=1).tolist() == [0, 1, 2, 3] * 10


def test_the_order_of_rows_does_not_matter():
    features = frame(planted(700))
    ids, shuffled = features["photo_id"], features.sample(fraction=1, shuffle=True, seed=1)
    first = fit_visual_relation(ids, features, Settings()).rows(ids, features)
    second = fit_visual_relation(shuffled["photo_id"], shuffled, Settings()).rows(ids, shuffled)
    assert (first != second).nnz == 0


def test_the_relation_is_the_same_whether_or_not_look_alikes_ran_first():
    features = frame(planted(90)).reverse()
    ids, group = features["photo_id"].sort(), Group("g", Settings(), {"visual_features": features})
    look_alikes(group)
    alone = fit_visual_relation(ids, features, Settings())
    after = fit_visual_relation(ids, features, Settings(), group.shared)
    assert group.shared and (alone.rows(ids, features) != after.rows(ids, features)).nnz == 0


def test_photos_without_comparable_features_have_empty_rows_and_no_look_alikes():
    features = pl.concat([frame(planted(30)), frame(planted(8), space="b", first=30)])
    ids = [*features["photo_id"], "no pixels", "none either"]
    relation = fit_visual_relation(ids, features, Settings())
    assert relation.rows(ids, features).sum(axis=1) == pytest.approx([1] * 30 + [0] * 10)
    assert relation.weight == pytest.approx(Settings().visual.weight * MOST_BOOST * 0.75)
    places, _ = nearest_photos(ids, ids, features, 35)
    assert places.max() == 29 and (places[30:] == -1).all() and (places[:, 30:] == -1).all()


@pytest.mark.parametrize("values", [np.ones((0, 3)), np.eye(2), np.ones((9, 3))])
def test_features_that_say_nothing_give_no_relation(values):
    features = frame(values).cast({"photo_id": pl.String}).head(len(values))
    assert fit_visual_relation(features["photo_id"], features, Settings()) is None
    with pytest.raises(Skipped):
        look_alikes(Group("g", Settings(), {"visual_features": features}))


def test_the_papers_matrix_is_the_logistic_of_standard_scores():
    values = planted(20)
    features, settings = frame(values), Settings(visual={"relation": "logistic"})
    relation = fit_visual_relation(features["photo_id"], features, settings)
    rows = relation.rows(features["photo_id"], features).toarray()
    assert rows == pytest.approx(expit(zscore(values)), abs=1e-5)


def test_each_photo_lists_others_of_its_kind_in_order():
    group = Group("g", Settings(), {"visual_features": frame(planted(40))})
    table = look_alikes(group).frames["look_alikes"]
    assert table["rank"].to_list() == [1, 2, 3, 4, 5] * 40
    assert (np.diff(table["similarity"].to_numpy().reshape(40, 5)) <= 0).all()
    gap = table["photo_id"].cast(int) - table["look_alike_id"].cast(int)
    assert (gap != 0).all() and (gap % 4 == 0).all()
    assert not table["is_near_duplicate"].any()


def test_a_cropped_and_compressed_copy_is_a_near_duplicate():
    images = [drawing(seed, (240, 180)) for seed in range(60)]
    images.append(np.asarray(decode(encoded(images[3][3:, 4:], quality=70), 200)))
    features = frame([feature_vector(describe_image(image)) for image in images], built_in_space())
    assert originals(features) == {60: 3}


def test_a_long_burst_is_one_set_but_a_slow_pan_is_not():
    values = planted(60)
    values[30:] = values[29]
    burst = frame(values)
    assert originals(burst) == dict.fromkeys(range(30, 60), 29)

    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    pan = frame(np.c_[np.cos(angles), np.sin(angles)])
    assert 8 < len(set(originals(pan).values())) < 30
