"""The step `tag_prediction_metrics`: hides photos' tags, predicts them, and scores each method."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from flickr_assets.algorithms.metrics import ranking_metrics
from flickr_assets.algorithms.ranking import entries
from flickr_assets.algorithms.threads import one_blas_thread
from flickr_assets.analysis.tagging import baselines
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.photos import (
    Catalogue,
    Photos,
    encode,
    main_clock,
    most_telling,
)
from flickr_assets.analysis.tagging.ranker import fit_ranker
from flickr_assets.analysis.tagging.splits import TRAIN_SHARES, split_units, training_masks
from flickr_assets.errors import Skipped
from flickr_assets.settings import Settings
from flickr_assets.storage.steps import Group, Metadata, Outcome

_KEY = ("split", "train_share", "method")


@dataclass(frozen=True)
class Trial:
    """One draw of one split at one share."""

    split: str
    train_share: float
    test: Photos
    predictions: dict[str, np.ndarray]
    """By method: test photos × 10 tags, with -1 for none."""


def score_methods(group: Group) -> Outcome:
    frame = most_telling(group["group_photos"], group.settings.tagging.max_photos)
    if len(frame) < 2:
        raise Skipped("it has one tagged photo, so none can be held out")
    photos, catalogue = encode(frame, group["visual_features"], main_clock(frame))
    trials = run_trials(frame, photos, catalogue, group.settings)
    with one_blas_thread():
        draws = pl.DataFrame([row for trial in trials for row in _scores(trial, catalogue)])
    metrics = (
        draws.group_by(_KEY, maintain_order=True)
        .agg(pl.col(pl.Float64).exclude(_KEY).mean(), pl.col("test_photo_count").sum())
        .sort(_KEY)
    )
    shown = metrics.filter(pl.col("train_share") == TRAIN_SHARES[0])
    metadata: Metadata = {"tagged photos": len(frame)}
    for split, method, ndcg in shown.select("split", "method", "ndcg").rows():
        metadata[f"NDCG of {method}, {split} held out"] = round(ndcg, 3)
    return Outcome({"tag_prediction_metrics": metrics}, metadata)


def run_trials(
    frame: pl.DataFrame, photos: Photos, catalogue: Catalogue, settings: Settings
) -> Iterator[Trial]:
    """Every method's predictions for every split. All that is fitted sees training photos only."""
    for number, (split, units) in enumerate(split_units(photos).items()):
        for repeat in range(settings.tagging.repeats):
            rng = np.random.default_rng([settings.seed, number, repeat])
            ranker = None
            for share, is_training in training_masks(units, rng).items():
                held_out = rng.permutation(np.flatnonzero(~is_training))
                test = photos.take(np.sort(held_out[: settings.tagging.max_test_photos]))
                known, unseen = photos.take(np.flatnonzero(is_training)), test.without_tags()
                themes = baselines.by_themes(frame[known.row], frame[test.row], catalogue, settings)
                memory = Memory(replace(known, theme=themes.strongest), catalogue)
                # The larger share reuses the weights, whose training photos it includes.
                ranker = ranker or fit_ranker(memory, settings.seed)
                looks = memory.look_alikes(unseen)
                predictions = themes.tags | {
                    "Tags": baselines.by_frequency(known, unseen),
                    "Ranker": ranker.rank(memory, unseen, looks)[0],
                }
                if looks.nnz:
                    predictions["Features"] = baselines.by_look_alikes(known, looks)
                yield Trial(split, share, test, predictions)


def _scores(trial: Trial, catalogue: Catalogue) -> Iterator[dict[str, object]]:
    test = trial.test
    for method, tags in trial.predictions.items():
        rows = np.arange(len(test))
        if method in ("Features", "F/T"):
            described = catalogue.features["photo_id"].implode()
            rows = np.flatnonzero(catalogue.photo_ids[test.row].is_in(described))
        if len(rows):
            hits = entries(test.tags, rows[:, None], tags[rows]) > 0
            measures = ranking_metrics(hits, np.diff(test.tags.indptr)[rows])
            yield {
                **dict(zip(_KEY, (trial.split, trial.train_share, method), strict=True)),
                **{name: float(values.mean()) for name, values in measures.items()},
                "test_photo_count": len(rows),
            }
