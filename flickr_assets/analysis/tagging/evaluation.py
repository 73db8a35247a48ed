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
from flickr_assets.analysis.tagging.photos import Catalogue, Photos, encode_group
from flickr_assets.analysis.tagging.priors import PRIORS
from flickr_assets.analysis.tagging.ranker import Ranker, fit_ranker
from flickr_assets.analysis.tagging.splits import TRAIN_SHARES, split_units, training_masks
from flickr_assets.errors import Skipped
from flickr_assets.settings import Settings
from flickr_assets.storage.steps import Group, Metadata, Outcome

_KEY = ("split", "train_share", "method")
_EXAMPLES = 400


@dataclass(frozen=True)
class Trial:
    """One draw of one split at one share."""

    split: str
    train_share: float
    test: Photos
    predictions: dict[str, np.ndarray]
    """By method: test photos × 10 tags, with -1 for none."""


def score_methods(group: Group) -> Outcome:
    with one_blas_thread():
        draws = pl.DataFrame([row for trial in run_trials(group) for row in _scores(trial)])
    metrics = (
        draws.group_by(_KEY, maintain_order=True)
        .agg(pl.col(pl.Float64).exclude(_KEY).mean(), pl.col("test_photo_count").sum())
        .sort(_KEY)
    )
    shown = metrics.filter(pl.col("train_share") == TRAIN_SHARES[0])
    metadata: Metadata = {}
    for split, method, ndcg in shown.select("split", "method", "ndcg").rows():
        metadata[f"NDCG of {method}, {split} held out"] = round(ndcg, 3)
    return Outcome({"tag_prediction_metrics": metrics}, metadata)


def run_trials(group: Group) -> Iterator[Trial]:
    """Every method's predictions for every split. All that is fitted sees training tags only."""
    frame, photos, catalogue = encode_group(group)
    if len(frame) < 2:
        raise Skipped("it has one tagged photo, so none can be held out")
    settings = group.settings
    methods = baselines.theme_methods(group, frame, catalogue)
    for draw in range(settings.tagging.repeats):
        yield from _draw(photos, catalogue, methods, settings, draw)


def _draw(
    photos: Photos,
    catalogue: Catalogue,
    methods: dict[str, baselines.ByThemes],
    settings: Settings,
    draw: int,
) -> Iterator[Trial]:
    """One draw of each split. The photos that none holds out give the ranker its weights, and
    each factorization its start, which saves fitting both six times over."""
    rng = np.random.default_rng([settings.seed, draw])
    masks = {split: training_masks(units, rng) for split, units in split_units(photos).items()}
    is_shared = np.all([shares[TRAIN_SHARES[0]] for shares in masks.values()], axis=0)
    shared = photos.take(np.flatnonzero(is_shared))
    starts = {name: method.start(shared.row) for name, method in methods.items()}

    def remembered(known: Photos, themes: dict[str, np.ndarray]) -> Memory:
        if "RSC" in themes:
            known = replace(known, theme=themes["RSC"][known.row].argmax(axis=1))
        return Memory(known, catalogue)

    ranker = Ranker(PRIORS)
    if len(shared):
        ranker = fit_ranker(remembered(shared, starts), settings.seed, _EXAMPLES)
    for split, shares in masks.items():
        # The larger share goes on from the themes of the smaller, whose photos it includes.
        themes = dict(starts)
        for share, is_training in shares.items():
            # A photo of unknown owner may have its owner's others in training.
            is_scored = ~is_training & (photos.has_owner | (split == "random"))
            held_out = rng.permutation(np.flatnonzero(is_scored))
            if not len(held_out):
                continue
            test = photos.take(np.sort(held_out[: settings.tagging.max_test_photos]))
            known, unseen = photos.take(np.flatnonzero(is_training)), test.without_tags()
            predictions = {"Tags": baselines.by_frequency(known, unseen)}
            for name, method in methods.items():
                predictions[name], themes[name] = method.predict(themes[name], known.row, test.row)
            memory = remembered(known, themes)
            looks = memory.look_alikes(unseen)
            predictions["Ranker"] = ranker.rank(memory, unseen, looks)[0]
            if looks.nnz:
                predictions["Features"] = baselines.by_look_alikes(known, looks)
            yield Trial(split, share, test, predictions)


def _scores(trial: Trial) -> Iterator[dict[str, object]]:
    test = trial.test
    predicted = np.stack(list(trial.predictions.values()))
    are_hits = entries(test.tags, np.arange(len(test))[:, None], predicted) > 0
    for method, hits in zip(trial.predictions, are_hits, strict=True):
        rows = np.arange(len(test))
        if method in ("Features", "F/T"):
            rows = np.flatnonzero(test.look.any(axis=1))
        if len(rows):
            measures = ranking_metrics(hits[rows], np.diff(test.tags.indptr)[rows])
            yield {
                **dict(zip(_KEY, (trial.split, trial.train_share, method), strict=True)),
                **{name: float(values.mean()) for name, values in measures.items()},
                "test_photo_count": len(rows),
            }
