"""The learned ranker: one network weighs an owner's other photos, and another scores tags.

Known and new owners have a scorer each, since their evidence has so little in common.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.algorithms.metrics import DEPTH, ideal_gain
from flickr_assets.algorithms.ranking import Network, averaged, entries, fit_network, sigmoid
from flickr_assets.analysis.tagging import likeness, relevance
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.neighbours import own_photos
from flickr_assets.analysis.tagging.photos import Photos
from flickr_assets.analysis.tagging.rehearsal import rehearse
from flickr_assets.errors import UserError

_BLOCK = 1000
_LIKENESS_STEPS_AN_EXAMPLE = 0.05
_RELEVANCE_STEPS_AN_EXAMPLE = 0.1
_FITS = 2
_SIGNALS = {
    "likeness": likeness.PRIOR,
    "known_owner": relevance.PRIOR,
    "new_owner": relevance.PRIOR,
}


@dataclass(frozen=True)
class Ranker:
    likeness: Network
    known_owner: Network
    new_owner: Network

    def rank(
        self, memory: Memory, photos: Photos, looks: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each photo's ten best tags (-1 for none), and the estimated chance that each is used."""
        blocks = np.split(np.arange(len(photos)), range(_BLOCK, len(photos), _BLOCK))
        ranked = [self._rank(memory, photos.take(rows), looks[rows]) for rows in blocks]
        return np.vstack([tags for tags, _ in ranked]), np.vstack([odds for _, odds in ranked])

    def _rank(
        self, memory: Memory, photos: Photos, looks: sparse.csr_array
    ) -> tuple[np.ndarray, np.ndarray]:
        known = memory.photos
        own = own_photos(known, memory.words, memory.tags, photos, np.ones(len(known), bool))
        own[known.photo[own] == photos.photo[:, None]] = -1
        pairs = likeness.pair_up(own, len(known))
        alike = self.likeness.logits(likeness.likeness_signals(memory, photos, own, pairs, looks))
        tags, signals = relevance.relevance_signals(
            memory, photos, own, pairs, alike, looks, pad=True
        )
        inputs = signals.reshape(len(signals), -1)
        logits = np.where(
            pairs.has_any[:, None],
            self.known_owner.logits(inputs).reshape(tags.shape),
            self.new_owner.logits(inputs).reshape(tags.shape),
        )
        best = np.argsort(np.where(tags < 0, np.inf, -logits), axis=1, kind="stable")[:, :DEPTH]
        return np.take_along_axis(tags, best, 1), sigmoid(np.take_along_axis(logits, best, 1))

    def to_frame(self) -> pl.DataFrame:
        """The rows of `tag_ranker_weights`."""
        rows = []
        for name, signals in _SIGNALS.items():
            network = getattr(self, name)
            weights = [*network.first.tolist(), network.second.tolist()]
            rows += [(name, *row) for row in zip([*signals, "output"], weights, strict=True)]
        return pl.DataFrame(rows, schema=["network", "input", "weights"], orient="row")

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> Ranker:
        stored = {(network, name): weights for network, name, weights in frame.iter_rows()}
        expected = {(name, row) for name, rows in _SIGNALS.items() for row in [*rows, "output"]}
        if stored.keys() != expected:
            raise UserError(
                "The tag ranker was fitted by another version. Refit it with `flickr-assets run`."
            )
        networks = (
            Network(
                np.array([stored[name, signal] for signal in signals], np.float32),
                np.array(stored[name, "output"], np.float32),
            )
            for name, signals in _SIGNALS.items()
        )
        return cls(*networks)


def fit_ranker(memory: Memory, seed: int) -> Ranker:
    """Fit the networks to the known photos, each posed as new. Fewer photos get fewer steps."""
    rng = np.random.default_rng(seed)
    examples = rehearse(memory, rng)
    photos, truth, own, looks = examples.photos, examples.truth, examples.own, examples.looks
    counts = np.diff(truth.indptr)

    pairs = likeness.pair_up(own, len(memory.photos))
    signals = likeness.likeness_signals(memory, photos, own, pairs, looks)
    shared = truth[pairs.rows].multiply(memory.photos.tags[pairs.others]).sum(axis=1)
    jaccard = shared / (counts[pairs.rows] + memory.tag_counts[pairs.others] - shared)
    steps = int(_LIKENESS_STEPS_AN_EXAMPLE * len(photos))
    # Squared, since the photo with the very same tags is the one worth finding.
    first = fit_network(signals, jaccard**2, np.ones(len(shared)), likeness.PRIOR, steps, rng)

    tags, signals = relevance.relevance_signals(
        memory, photos, own, pairs, first.logits(signals), looks, pad=False
    )
    scorers = []
    for is_chosen in (pairs.has_any, ~pairs.has_any):
        places = np.flatnonzero((tags >= 0) & is_chosen[:, None])
        rows = places // tags.shape[1]
        inputs = signals.reshape(len(signals), -1).take(places, axis=1)
        hits = entries(truth, rows, tags.take(places))
        # Each hit is weighted by what it is worth to NDCG.
        worth = 1 / ideal_gain(counts)[rows]
        steps = int(_RELEVANCE_STEPS_AN_EXAMPLE * is_chosen.sum())
        fits = [fit_network(inputs, hits, worth, relevance.PRIOR, steps, rng) for _ in range(_FITS)]
        scorers.append(averaged(fits))
    return Ranker(first, *scorers)
