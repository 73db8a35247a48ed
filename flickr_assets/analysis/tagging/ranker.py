"""The learned ranker: one logistic model weighs an owner's other photos, and another scores tags.

Known and new owners have a scorer each, since their evidence has so little in common.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.metrics import DEPTH, ideal_gain
from flickr_assets.algorithms.ranking import entries, fit_logistic, sigmoid
from flickr_assets.analysis.tagging.likeness import likeness_signals, pair_up
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.photos import Photos
from flickr_assets.analysis.tagging.priors import PRIORS
from flickr_assets.analysis.tagging.rehearsal import Examples, rehearse
from flickr_assets.analysis.tagging.relevance import relevance_signals
from flickr_assets.errors import UserError

_BLOCK = 1000
# The pull of each weight towards its prior, in the units of the examples' weights.
# It is slight for the signals whose worth differs most from group to group.
_STIFFNESS, _SLIGHT_STIFFNESS = 60.0, 2.0
_UNSETTLED = ("near_in_taking", "looks_alike", "look_alikes", "look_alikes_only", "has_pixels")


@dataclass(frozen=True)
class Ranker:
    weights: dict[str, dict[str, float]]
    """By model, then by signal."""

    def rank(
        self, memory: Memory, photos: Photos, looks: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each photo's ten best tags (-1 for none), and the estimated chance that each is used."""
        if len(photos) <= _BLOCK:
            return self._rank(memory, photos, looks)
        blocks = np.split(np.arange(len(photos)), range(_BLOCK, len(photos), _BLOCK))
        ranked = [self._rank(memory, photos.take(rows), looks[rows]) for rows in blocks]
        return np.vstack([tags for tags, _ in ranked]), np.vstack([odds for _, odds in ranked])

    def logits(self, model: str, signals: dict[str, np.ndarray]) -> np.ndarray:
        # Not a matrix product, whose rounding would depend on the other photos asked about.
        terms = (np.float32(weight) * signals[name] for name, weight in self.weights[model].items())
        return reduce(np.add, terms)

    def _rank(
        self, memory: Memory, photos: Photos, looks: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        known = memory.photos
        own = memory.own_photos(photos, np.ones(len(known), bool))
        own[known.photo[own] == photos.photo[:, None]] = -1
        pairs = pair_up(own, len(known))
        alike = self.logits("likeness", likeness_signals(memory, photos, own, pairs, looks))
        tags, signals = relevance_signals(memory, photos, own, pairs, alike, looks)
        logits = np.where(
            pairs.has_any[:, None],
            self.logits("known_owner", signals),
            self.logits("new_owner", signals),
        )
        best = np.argsort(np.where(tags < 0, np.inf, -logits), axis=1, kind="stable")[:, :DEPTH]
        return np.take_along_axis(tags, best, 1), sigmoid(np.take_along_axis(logits, best, 1))

    def to_frame(self) -> pl.DataFrame:
        """The rows of `tag_ranker_weights`."""
        rows = [(model, *row) for model, rows in self.weights.items() for row in rows.items()]
        return pl.DataFrame(rows, schema=["model", "signal", "weight"], orient="row")

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Ranker:
        stored = {(model, signal): weight for model, signal, weight in frame.iter_rows()}
        if stored.keys() != {(model, signal) for model in PRIORS for signal in PRIORS[model]}:
            raise UserError(
                "The tag ranker was fitted by another version. Refit it with `flickr-assets run`."
            )
        return cls({m: {signal: stored[m, signal] for signal in PRIORS[m]} for m in PRIORS})


@dataclass(frozen=True)
class Lesson:
    """What one model is fitted to."""

    model: str
    inputs: np.ndarray
    """Signals × examples."""
    targets: np.ndarray
    weights: np.ndarray


def fit_ranker(memory: Memory, seed: int, example_count: int) -> Ranker:
    """Move the prior weights as far as the known photos, each posed as new, bear out."""
    ranker = Ranker(dict(PRIORS))
    for lesson in lessons(ranker, memory, rehearse(memory, seed, example_count)):
        prior = PRIORS[lesson.model]
        fitted = fit_logistic(
            lesson.inputs,
            lesson.targets,
            lesson.weights,
            np.array(list(prior.values())),
            np.where(np.isin(list(prior), _UNSETTLED), _SLIGHT_STIFFNESS, _STIFFNESS),
        )
        ranker.weights[lesson.model] = dict(zip(prior, fitted.tolist(), strict=True))
    return ranker


def lessons(ranker: Ranker, memory: Memory, examples: Examples) -> Iterator[Lesson]:
    """Each model's in turn. The scorers' use the likeness weights that the ranker has by then."""
    photos, truth, own, looks = examples.photos, examples.truth, examples.own, examples.looks
    counts = np.diff(truth.indptr)
    pairs = pair_up(own, len(memory.photos))
    signals = likeness_signals(memory, photos, own, pairs, looks)
    shared = truth[pairs.rows].multiply(memory.photos.tags[pairs.others]).sum(axis=1)
    jaccard = shared / (counts[pairs.rows] + memory.tag_counts[pairs.others] - shared)
    inputs = _stacked(signals, "likeness", shared.shape)
    # Squared, since the photo with the very same tags is the one worth finding.
    yield Lesson("likeness", inputs, jaccard**2, np.full(len(shared), 0.2))

    alike = ranker.logits("likeness", signals)
    tags, signals = relevance_signals(memory, photos, own, pairs, alike, looks)
    hits = entries(truth, np.arange(len(tags))[:, None], tags)
    # Each hit is weighted by what it is worth to NDCG.
    worth = (tags >= 0) / ideal_gain(counts)[:, None]
    for model, is_chosen in (("known_owner", pairs.has_any), ("new_owner", ~pairs.has_any)):
        chosen = {
            name: np.broadcast_to(signals[name], tags.shape)[is_chosen] for name in PRIORS[model]
        }
        inputs = _stacked(chosen, model, hits[is_chosen].shape)
        yield Lesson(model, inputs, hits[is_chosen].ravel(), worth[is_chosen].ravel())


def _stacked(signals: dict[str, np.ndarray], model: str, shape: tuple[int, ...]) -> np.ndarray:
    stacked = np.empty((len(PRIORS[model]), *shape), np.float32)
    for layer, name in zip(stacked, PRIORS[model], strict=True):
        layer[:] = signals[name]
    return stacked.reshape(len(stacked), -1)
