"""`fit_topics`: PLSA over bags of tags (Negoescu and Gatica-Perez, section 5), on the EM kernel.

P(tag | group) ≈ Σ_z P(z | group) P(tag | z), by maximum likelihood.
"""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.em import fold_in, normalised, run_em
from flickr_assets.algorithms.observations import checked, entries, pack
from flickr_assets.algorithms.reduction import reduce
from flickr_assets.algorithms.threads import one_blas_thread
from flickr_assets.algorithms.topics_ward import clusters_after, ward_merges

# Full bags repay a larger sample. Among thin ones it only finds clusters of one or two groups.
_FEWEST_SAMPLED, _MOST_SAMPLED = 400, 1000
_MOMENTUM = 0.6
_TOLERANCE = 2e-4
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
    tolerance: float | None = None,
) -> Topics:
    """Fit topics to groups × tags counts (SciPy sparse or NumPy).

    The same counts and seed give the same topics, whatever the order of the rows. Fitting stops
    once iterations lower the divergence by less than `tolerance` times its value. By default that
    is 0.0002 for each parameter per non-zero count, and at least 0.0001: the more parameters, the
    sooner further gains are only noise.
    """
    if not isinstance(n_topics, Integral) or n_topics < 1:
        raise ValueError(f"n_topics must be a whole number of 1 or more, not {n_topics!r}.")
    with one_blas_thread():
        corpus = Corpus(counts, seed)
        parameters_an_entry = n_topics / corpus.fullness
        if tolerance is None:
            tolerance = _TOLERANCE * max(parameters_an_entry, 0.5)
        spare = n_topics // 4 + 1 if parameters_an_entry < 2 else 0
        return corpus.fit(n_topics, max_iterations, tolerance, spare)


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
        self.fullness: float = self._counts.nnz / sum(self._counts.shape)
        size = int(np.clip(10 * self.fullness, _FEWEST_SAMPLED, _MOST_SAMPLED))
        self._sample = np.argsort(draws)[:size]
        roots = self._roots[self._sample]
        # A light group stands for the others like it that were not drawn.
        least = 1 / draws[self._sample[-1]] if size < len(masses) else 0
        hellinger = np.maximum(1 - (roots @ roots.T).toarray(), 0)
        # A catch-all is a mixture of the others: however large, it should not start a topic.
        middle = np.sqrt(roots.power(2).mean(axis=0))
        self._oddness = np.maximum(1 - self._roots @ middle, 0.01)[:, None] ** 2
        weights = np.maximum(masses[self._sample], least) * self._oddness[self._sample, 0]
        self._merges = ward_merges(hellinger, weights)

    def fit(self, n_topics: int, max_iterations: int, tolerance: float, spare: int = 0) -> Topics:
        """With `spare` more topics at the start, fewer true ones end up sharing a topic."""
        start = self._start(n_topics + spare)
        fit = run_em(
            self._observations,
            *(self._merged(*start, n_topics) if spare else start),
            max_iterations=max_iterations,
            tolerance=tolerance,
            momentum=_MOMENTUM,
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

    def _merged(
        self, memberships: np.ndarray, profiles: np.ndarray, n_topics: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fit briefly, and then join the topics that are most alike."""
        data = self._observations
        fit = run_em(data, memberships, profiles, max_iterations=10, momentum=_MOMENTUM)
        prevalence, roots = data.row_masses @ fit.memberships, np.sqrt(fit.profiles)
        merges = ward_merges(np.maximum(1 - roots.T @ roots, 0), prevalence)
        joining = np.eye(n_topics, dtype=np.float32)[clusters_after(merges, n_topics)]
        return fit.memberships @ joining + 1e-3 / n_topics, fit.profiles * prevalence @ joining

    def _start(self, n_topics: int) -> tuple[np.ndarray, np.ndarray]:
        clusters = clusters_after(self._merges, n_topics)
        # With fewer clusters than topics, some start two, which the jitter then parts.
        is_member = clusters[:, None] == np.arange(n_topics) % (clusters.max() + 1)
        centres = self._counts[self._sample].T @ (is_member * self._oddness[self._sample])
        likeness = self._roots @ np.sqrt(centres / centres.sum(axis=0))
        likeness /= np.maximum(likeness.max(axis=1, keepdims=True), 1e-12)
        jitter = 1 + np.random.default_rng(self._seed).random(likeness.shape, np.float32) / 10
        memberships = (likeness**_SHARPNESS + 1e-3) * jitter
        shares = memberships**2
        shares *= self._oddness / shares.sum(axis=1, keepdims=True)
        return memberships, self._counts.T @ shares
