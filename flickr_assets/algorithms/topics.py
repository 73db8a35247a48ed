"""`fit_topics`: PLSA over bags of tags (Negoescu and Gatica-Perez, section 5), on the EM kernel.

P(tag | group) ≈ Σ_z P(z | group) P(tag | z), by maximum likelihood.
"""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from flickr_assets.algorithms.em import fold_in, normalised, run_em
from flickr_assets.algorithms.observations import checked, entries, pack
from flickr_assets.algorithms.reduction import reduce

_SAMPLED_GROUPS = 400
# How much a group's start favours the clusters that it is most like.
_SHARPNESS = 4


@dataclass(frozen=True, eq=False)
class Topics:
    """K topics, in order of falling prevalence."""

    topic_given_group: np.ndarray
    """Groups × K. Each row sums to 1; a group without tags has the `prevalence`."""
    tag_given_topic: np.ndarray
    """K × tags. Each row sums to 1."""
    prevalence: np.ndarray
    """Each topic's share of the counts."""
    objective: float
    """The KL divergence of the model from the counts, both scaled to sum to 1, in nats."""
    iterations: int
    converged: bool


def fit_topics(
    counts: Any,
    n_topics: int = 50,
    seed: int = 0,
    *,
    max_iterations: int = 200,
    tolerance: float = 1e-4,
) -> Topics:
    """Fit topics to groups × tags counts (SciPy sparse or NumPy).

    The same counts and seed give the same topics, whatever the order of the rows. Fitting stops
    once iterations lower the divergence by less than `tolerance` times its value.
    """
    if not isinstance(n_topics, Integral) or n_topics < 1:
        raise ValueError(f"n_topics must be a whole number of 1 or more, not {n_topics!r}.")
    return Corpus(counts, seed).fit(n_topics, max_iterations, tolerance)


def fold_in_topics(tag_given_topic: np.ndarray, counts: Any) -> np.ndarray:
    """P(topic | row) for other bags of the same tags, with the topics held still."""
    return fold_in({"tag": tag_given_topic}, {"tag": counts}, iterations=15)


class Corpus:
    """Counts prepared once for fits with any number of topics.

    A random start spends dozens of iterations finding its topics. Here a sample of the groups,
    drawn by size, is clustered by Ward's method, and each cluster starts a topic.
    """

    def __init__(self, counts: Any, seed: int) -> None:
        matrix = checked("counts", counts)
        if not entries(matrix).any():
            raise ValueError("The counts are all 0, so there is nothing to fit.")
        self._seed = seed
        self._reduction = reduce({"tag": matrix}, {"tag": 1.0})
        self._observations = pack([self._reduction.matrices["tag"]])
        self._counts = sparse.csr_array(self._reduction.matrices["tag"], dtype=np.float32)
        masses = self._observations.row_masses
        self._roots = self._counts.copy()
        self._roots.data /= np.repeat(masses.astype(np.float32), np.diff(self._roots.indptr))
        np.sqrt(self._roots.data, out=self._roots.data)

        draws = np.random.default_rng(seed).exponential(size=len(masses)) / masses
        self._sample = np.argsort(draws)[:_SAMPLED_GROUPS]
        roots = self._roots[self._sample]
        hellinger = np.sqrt(np.maximum(1 - (roots @ roots.T).toarray(), 0))
        distances = squareform(hellinger, checks=False)
        self._tree = linkage(distances, "ward") if distances.size else None

    def fit(self, n_topics: int, max_iterations: int, tolerance: float) -> Topics:
        fit = run_em(
            self._observations,
            *self._start(n_topics),
            max_iterations=max_iterations,
            tolerance=tolerance,
        )
        prevalence = normalised(self._observations.row_masses @ fit.memberships, axis=0)
        order = np.argsort(-prevalence, kind="stable")
        rows, columns = self._reduction.rows, self._reduction.columns["tag"]
        topic_given_group = normalised(fit.memberships[:, order], axis=1)[rows.places]
        topic_given_group[rows.shares == 0] = prevalence[order]
        tag_given_topic = columns.expand(normalised(fit.profiles[:, order], axis=0)).T
        return Topics(
            topic_given_group,
            tag_given_topic,
            prevalence[order],
            fit.objective,
            fit.iterations,
            fit.converged,
        )

    def _start(self, n_topics: int) -> tuple[np.ndarray, np.ndarray]:
        clusters = np.zeros(1, int)
        if self._tree is not None:
            clusters = fcluster(self._tree, n_topics, "maxclust") - 1
        # With fewer clusters than topics, some start two, which the jitter then parts.
        is_member = clusters[:, None] == np.arange(n_topics) % (clusters.max() + 1)
        centres = self._counts[self._sample].T @ is_member.astype(np.float32)
        likeness = self._roots @ np.sqrt(centres / centres.sum(axis=0))
        likeness /= np.maximum(likeness.max(axis=1, keepdims=True), 1e-12)
        jitter = 1 + np.random.default_rng(self._seed).random(likeness.shape, np.float32) / 10
        memberships = (likeness**_SHARPNESS + 1e-3) * jitter
        shares = memberships**2
        return memberships, self._counts.T @ (shares / shares.sum(axis=1, keepdims=True))
