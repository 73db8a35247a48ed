"""Chooses the number of topics by the likelihood of held-out tags."""

import math

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.em import run_em
from flickr_assets.algorithms.observations import checked, pack
from flickr_assets.algorithms.topics import Corpus

CANDIDATES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 32, 40, 50, 64, 80, 100)
# The fewest topics win that give this share of the best gain over a single topic.
ENOUGH_GAIN = 0.95
_NOISE_NATS = 0.005
# Maximum likelihood gives unseen pairs no chance, so predictions mix in the tags' overall shares.
_BACKGROUND = 0.1
_PATIENCE = 2
# Likelihood alone gives every distinctive group a topic to itself, which summarises nothing.
_TOPICS_PER_GROUP = 2 / 3
_FEW_GROUPS = 5


def choose_topic_count(
    counts: sparse.csr_array, held_out: sparse.csr_array, seed: int
) -> tuple[int, dict[int, float]]:
    """The number of topics, and the mean held-out log-likelihood of each number tried.

    `held_out` is part of `counts`, and no fit sees it. Where nothing that is held out could be
    predicted, the number is the square root of the number of groups, rounded up.
    """
    training = counts - held_out
    rows, columns = (np.flatnonzero(training.sum(axis=axis)) for axis in (1, 0))
    training, held_out = training[rows][:, columns], held_out[rows][:, columns]
    if not held_out.nnz:
        return math.ceil(math.sqrt(counts.shape[0])), {}

    corpus, unseen = Corpus(training, seed), pack([checked("held_out", held_out)])
    background = training.sum(axis=0, dtype=float) / training.sum(dtype=float)
    curve: dict[int, float] = {}
    most = min(len(rows), max(_FEW_GROUPS, math.ceil(len(rows) * _TOPICS_PER_GROUP)))
    for count in sorted({min(count, most) for count in CANDIDATES}):
        fitted = corpus.fit(count, max_iterations=20, tolerance=1e-3)
        divergence = run_em(
            unseen,
            np.c_[(1 - _BACKGROUND) * fitted.topic_given_group, np.full(len(rows), _BACKGROUND)],
            np.c_[fitted.tag_given_topic.T, background],
            max_iterations=0,
        ).objective
        curve[count] = float((unseen.baseline - divergence) / unseen.row_masses.sum())
        if max(list(curve.values())[-_PATIENCE:]) < max(curve.values()):
            break
    best = max(curve.values())
    enough = best - max((1 - ENOUGH_GAIN) * (best - curve[1]), _NOISE_NATS)
    return min(count for count, likelihood in curve.items() if likelihood >= enough), curve
