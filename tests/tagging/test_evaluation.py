from collections import Counter
from math import log2

import numpy as np
import polars as pl
import pytest

from flickr_assets.analysis.tagging.evaluation import run_trials
from flickr_assets.analysis.tagging.photos import encode
from flickr_assets.errors import Skipped
from tests.tagging.helpers import group_of, metrics_of, photo_frame, river_photos, subject_features

PHOTOS = river_photos()
FEATURES = subject_features(PHOTOS)
METHODS = {"Tags", "RSC", "Features", "F/T", "Ranker"}


def trials_of(frame):
    """For each split and share: the held-out ids, and each method's lists of tags."""
    _, catalogue = encode(frame)
    spellings = [*catalogue.spellings, None]
    return {
        (trial.split, trial.train_share): (
            frame["photo_id"][trial.test.row].to_list(),
            {
                method: [[spellings[tag] for tag in row] for row in tags]
                for method, tags in trial.predictions.items()
            },
        )
        for trial in run_trials(group_of(frame, FEATURES))
    }


@pytest.fixture(scope="module")
def trials():
    return trials_of(PHOTOS)


@pytest.fixture(scope="module")
def metrics():
    return metrics_of(PHOTOS, FEATURES)


def test_stored_metrics_agree_with_an_independent_implementation(trials, metrics):
    truth = dict(PHOTOS.select("photo_id", "tags").rows())
    assert len(metrics) == 3 * 2 * len(METHODS)
    for row in metrics.iter_rows(named=True):
        ids, predictions = trials[row["split"], row["train_share"]]
        scores = []
        for photo_id, tags in zip(ids, predictions[row["method"]], strict=True):
            ranks = [rank for rank, tag in enumerate(tags, 1) if tag in truth[photo_id]]
            ideal = sum(1 / log2(2 + place) for place, _ in enumerate(truth[photo_id][:10]))
            gain = sum(1 / log2(1 + rank) for rank in ranks)
            scores.append(
                (bool(ranks), len(ranks) / 10, 1 / min(ranks, default=np.inf), gain / ideal)
            )
        stored = [row[name] for name in ("s_at_10", "p_at_10", "mrr", "ndcg")]
        assert stored == pytest.approx(np.mean(scores, axis=0))
        assert row["test_photo_count"] == len(ids)


@pytest.mark.parametrize("share", [0.7, 0.9])
@pytest.mark.parametrize("split", ["random", "owner_days", "owners"])
def test_changing_held_out_tags_moves_no_prediction(trials, split, share):
    ids, predictions = trials[split, share]
    # New spellings, title words, and other photos' tags.
    wrong = pl.concat_list(pl.lit("aa") + pl.col("photo_id"), pl.lit("last"), pl.lit("camera3"))
    changed = PHOTOS.with_columns(
        tags=pl.when(pl.col("photo_id").is_in(ids)).then(wrong).otherwise("tags")
    )
    after = trials_of(changed)
    assert set(predictions) == METHODS
    assert after[split, share] == (ids, predictions)
    # Where the same photos train, the change does show.
    other = ("owners" if split == "random" else "random", 0.9)
    assert after[other][1]["Ranker"] != trials[other][1]["Ranker"]


@pytest.mark.parametrize(
    ("split", "unit"),
    [
        ("random", pl.col("photo_id")),
        ("owner_days", pl.struct("user_id", pl.col("uploaded_at").dt.date())),
        ("owners", pl.col("user_id")),
    ],
)
def test_a_split_holds_out_whole_units(trials, split, unit):
    for share in (0.7, 0.9):
        is_held_out = pl.col("photo_id").is_in(trials[split, share][0])
        held_out = PHOTOS.group_by(unit.alias("unit")).agg(part=is_held_out.mean())["part"]
        assert set(held_out) == {0, 1}
        assert held_out.mean() == pytest.approx(1 - share)


def test_a_photo_of_unknown_owner_is_scored_only_in_the_random_split():
    is_known = pl.col("photo_id").str.contains("[02468]$")
    unknown = set(PHOTOS.remove(is_known)["photo_id"])
    found = trials_of(PHOTOS.with_columns(user_id=pl.when(is_known).then("user_id")))
    for split in ("random", "owner_days", "owners"):
        assert bool(unknown & set(found[split, 0.7][0])) == (split == "random")


def test_tags_is_the_frequency_among_training_photos(trials):
    ids, predictions = trials["random", 0.7]
    counts = Counter(PHOTOS.filter(~pl.col("photo_id").is_in(ids))["tags"].explode())
    assert predictions["Tags"][0] == sorted(counts, key=lambda tag: (-counts[tag], tag))[:10]


def test_each_method_finds_the_pattern_that_it_can_see(metrics):
    ndcg = {
        (s, m): v for s, m, v in metrics.filter(train_share=0.7)["split", "method", "ndcg"].rows()
    }
    for method in METHODS - {"Tags"}:
        assert ndcg["random", method] > ndcg["random", "Tags"] + 0.1
    assert ndcg["random", "Ranker"] > 0.95
    assert ndcg["random", "Ranker"] > ndcg["owner_days", "Ranker"] > ndcg["owners", "Ranker"]
    # A new owner's camera and trip cannot be known, so three tags of five is the most.
    assert 0.7 < ndcg["owners", "Ranker"] < 0.7228


def test_results_follow_the_seed_and_not_the_order_of_rows(metrics):
    assert metrics_of(PHOTOS.reverse(), FEATURES.reverse()).equals(metrics)
    assert not metrics_of(PHOTOS, FEATURES, seed=1).equals(metrics)


def test_settings_bound_and_repeat_the_scoring():
    found = metrics_of(PHOTOS, tagging={"repeats": 2, "max_test_photos": 5, "max_photos": 100})
    assert set(found["test_photo_count"]) == {10}
    assert set(found["method"]) == {"Tags", "RSC", "Ranker"}


def test_visual_methods_score_only_photos_with_features():
    found = metrics_of(PHOTOS, FEATURES.gather_every(2)).filter(split="owners", train_share=0.7)
    counts = dict(found["method", "test_photo_count"].rows())
    assert counts["Features"] == counts["F/T"] == counts["Tags"] / 2


@pytest.mark.parametrize(
    ("missing", "splits"),
    [
        (["uploaded_at"], {"random", "owners"}),
        (["user_id", "title"], {"random"}),
        (["user_id", "title", "uploaded_at"], {"random"}),
    ],
)
def test_a_group_uses_what_it_has(missing, splits):
    small = river_photos(5, 2, 2)
    found = metrics_of(
        small.with_columns(pl.lit(None, small[name].dtype).alias(name) for name in missing)
    )
    assert set(found["split"]) == splits
    assert found.filter(method="Ranker")["s_at_10"].min() == 1


@pytest.mark.parametrize("shape", [(1, 1, 2), (2, 1, 1), (1, 3, 1), (3, 1, 2)])
def test_the_smallest_groups_are_scored(shape):
    photos = river_photos(*shape)
    assert metrics_of(photos, subject_features(photos)).filter(method="Ranker")["ndcg"].min() > 0


@pytest.mark.parametrize(("tags", "reason"), [([], "no tags"), (["one"], "one tagged photo")])
def test_a_group_with_nothing_to_predict_is_skipped(tags, reason):
    with pytest.raises(Skipped, match=reason):
        metrics_of(photo_frame([{"photo_id": "1"}, {"photo_id": "2", "tags": tags}]))
