"""Chooses the number of topics by the likelihood of held-out tags."""

import math
from bisect import bisect_left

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
_STRIDE = 3
_ITERATIONS = 10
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
    most = min(len(rows), max(_FEW_GROUPS, math.ceil(len(rows) * _TOPICS_PER_GROUP)))
    candidates = sorted({min(count, most) for count in CANDIDATES})
    curve: dict[int, float] = {}

    def likelihood(count: int) -> float:
        if count not in curve:
            fitted = corpus.fit(count, _ITERATIONS, tolerance=0)
            memberships = (1 - _BACKGROUND) * fitted.topic_given_group
            divergence = run_em(
                unseen,
                np.c_[memberships, np.full(len(rows), _BACKGROUND)],
                np.c_[fitted.tag_given_topic.T, background],
                max_iterations=0,
            ).objective
            curve[count] = float((unseen.baseline - divergence) / unseen.row_masses.sum())
        return curve[count]

    # Long strides find the top of the curve, and halving then finds where it is nearly reached.
    for count in [*candidates[:-1:_STRIDE], candidates[-1]]:
        if likelihood(count) < max(curve.values()) - _NOISE_NATS:
            break
    best = max(curve.values())
    enough = best - max((1 - ENOUGH_GAIN) * (best - curve[1]), _NOISE_NATS)
    stop = candidates.index(min(count for count in curve if curve[count] >= enough))
    place = bisect_left(candidates, enough, max(stop - _STRIDE + 1, 0), stop, key=likelihood)
    return candidates[place], dict(sorted(curve.items()))
