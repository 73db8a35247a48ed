"""`fit_themes`: the joint factorization of a group's relations, for a range of K.

Lin et al., sections 4 and 5: W(r) ≈ P Λ Z(r) for each relation r, each scaled to sum to 1.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np

from flickr_assets.algorithms.em import Fit, normalised, run_em
from flickr_assets.algorithms.modularity import best_k
from flickr_assets.algorithms.modularity_scores import RelationScorer
from flickr_assets.algorithms.observations import (
    Observations,
    checked,
    checked_weights,
    entries,
    pack,
    shared_row_count,
)
from flickr_assets.algorithms.reduction import Merged, reduce
from flickr_assets.algorithms.starts import StableStart, direction_count
from flickr_assets.algorithms.threads import one_blas_thread, thread_map

Start = Literal["stable", "random"]

_MOST_ITERATIONS = 400
_TOLERANCE = 1.5e-4
# From so good a start, more than this overshoots, and each such step costs two passes.
_MOMENTUM = 0.4
# Plain steps are shorter, and from a random start they first cross a plateau.
_PLAIN_TOLERANCE = 1e-6
# The share of each photo that starts spread over all themes, so that EM can still move it.
_DOUBT = 0.02
_ENTRIES_FOR_A_THREAD_A_FIT = range(20_000, 1_000_000)
_CACHED_COLUMNS = 30_000


@dataclass(frozen=True)
class _Expansion:
    """The way from merged rows and columns back to the caller's."""

    rows: Merged
    row_masses: np.ndarray
    columns: dict[str, Merged]
    spans: dict[str, slice]
    column_counts: dict[str, int]


@dataclass(frozen=True, eq=False)
class Factorization:
    """K themes, numbered by falling weight.

    `p`, `memberships` and `z` are built when asked for, so that a sweep over a large group stays
    small: keep the array if you need it twice.
    """

    k: int
    weights: np.ndarray
    """Λ: each theme's share of the group."""
    objective: float
    """J: the sum of the relations' KL divergences, each times its weight."""
    iterations: int
    converged: bool
    relational_modularity: float
    modularity: float
    _memberships: np.ndarray = field(repr=False)
    _profiles: np.ndarray = field(repr=False)
    _expansion: _Expansion = field(repr=False)

    @property
    def p(self) -> np.ndarray:
        """Photos × K: P(photo | theme). A photo with no entry in any relation has zeros."""
        joint = self._memberships * self._expansion.row_masses[:, None]
        return self._expansion.rows.expand(normalised(joint, axis=0))

    @property
    def memberships(self) -> np.ndarray:
        """Photos × K: P(theme | photo). A photo with no entry in any relation has zeros."""
        rows = self._expansion.rows
        result = normalised(self._memberships, axis=1).take(rows.places, axis=0)
        result[rows.shares == 0] = 0
        return result

    @property
    def z(self) -> dict[str, np.ndarray]:
        """For each relation, K × columns: P(column | theme). Uniform for one that was left out."""
        way, profiles = self._expansion, self._profiles.astype(np.float64)
        fitted = {name: way.columns[name].expand(profiles[at]) for name, at in way.spans.items()}
        return {
            name: normalised(fitted[name] if name in fitted else np.ones((count, self.k)), axis=0).T
            for name, count in way.column_counts.items()
        }


@dataclass(frozen=True, eq=False)
class Sweep(Mapping[int, Factorization]):
    """The factorization at each K that the group supports: `sweep[8]`."""

    _factorizations: dict[int, Factorization]
    scales: dict[str, float]
    """What one unit of each relation counted for: the `relation_weights` to give `fold_in`."""

    @property
    def ks(self) -> list[int]:
        return list(self)

    @property
    def best_k(self) -> int:
        fits = self.values()
        return best_k(self, (fit.modularity for fit in fits), (fit.weights[-1] for fit in fits))

    def __getitem__(self, k: int) -> Factorization:
        if k not in self._factorizations:
            raise KeyError(f"K = {k} was not fitted; this sweep has {self.ks}.")
        return self._factorizations[k]

    def __iter__(self) -> Iterator[int]:
        return iter(self._factorizations)

    def __len__(self) -> int:
        return len(self._factorizations)


def fit_themes(
    relations: Mapping[str, Any],
    ks: Iterable[int] = range(2, 21),
    seed: int = 0,
    *,
    relation_weights: Mapping[str, float] | None = None,
    start: Start = "stable",
) -> Sweep:
    """Factorize photos × columns matrices (SciPy sparse or NumPy) jointly, for each K in `ks`.

    A K above the number of distinct photos is left out. The result for one K does not depend on
    the other `ks`, the order of the rows or the number of threads. `relation_weights` multiply
    the relations' terms in J, and are 1 where not given. `start="random"` is the paper's method.
    """
    if not isinstance(relations, Mapping):
        raise ValueError('Give the matrices by name, such as {"user": w_user, "tag": w_tag}.')
    if start not in get_args(Start):
        raise ValueError(f"start must be one of {get_args(Start)}, not {start!r}.")
    wanted = list(ks) if isinstance(ks, Iterable) else []
    if not wanted or not all(isinstance(k, Integral) and k >= 1 for k in wanted):
        raise ValueError(f"ks must list whole numbers of 1 or more, such as [8], not {ks!r}.")
    with one_blas_thread():
        group = _Group(relations, relation_weights or {})
        distinct = group.observations.row_count
        supported = sorted({int(k) for k in wanted if k <= distinct})
        if not supported:
            raise ValueError(
                f"{min(wanted)} themes cannot be found among {distinct} distinct photos. "
                "Ask for fewer themes."
            )
        fit = (
            group.stable_fitter(supported, seed)
            if start == "stable"
            else partial(group.fit_from_random, seed)
        )
        # Small fits would only fight over the interpreter, and large ones use threads themselves.
        is_shared = group.observations.entry_count in _ENTRIES_FOR_A_THREAD_A_FIT
        with thread_map(len(supported) if is_shared else 1) as mapper:
            found = dict(zip(supported, mapper(fit, supported), strict=True))
    return Sweep(found, dict.fromkeys(relations, 0.0) | group.reduction.scales)


class _Group:
    """One group's relations, prepared once for every K."""

    def __init__(self, relations: Mapping[str, Any], given_weights: Mapping[str, float]) -> None:
        matrices = {name: checked(name, matrix) for name, matrix in relations.items()}
        shared_row_count(matrices)
        weights = checked_weights(given_weights, matrices)
        used = {name: m for name, m in matrices.items() if weights[name] and entries(m).any()}
        if not used:
            raise ValueError("Every relation is empty or has weight 0, so there is nothing to fit.")
        self.reduction = reduction = reduce(used, weights)
        self.matrices = list(reduction.matrices.values())
        self.observations = pack(self.matrices)
        self.scorers = [RelationScorer(matrix) for matrix in self.matrices]
        starts = self.observations.relation_starts
        self.expansion = _Expansion(
            reduction.rows,
            self.observations.row_masses,
            reduction.columns,
            {name: slice(*span) for name, span in zip(used, pairwise(starts), strict=True)},
            {name: matrix.shape[1] for name, matrix in matrices.items()},
        )

    def stable_fitter(self, ks: list[int], seed: int) -> Callable[[int], Factorization]:
        starts = {
            count: StableStart(self.matrices, self.observations.row_masses, count, seed)
            for count in set(map(direction_count, ks))
        }
        arranged = {count: self._arranged(start) for count, start in starts.items()}
        transposed = [scorer.matrix.T for scorer in self.scorers]

        def fit(k: int) -> Factorization:
            shares = starts[direction_count(k)].memberships(k) + _DOUBT / k
            profiles = np.concatenate([matrix @ shares for matrix in transposed])
            observations, order = arranged[direction_count(k)]
            found = run_em(
                observations,
                shares[order],
                profiles,
                max_iterations=_MOST_ITERATIONS,
                tolerance=_TOLERANCE,
                momentum=_MOMENTUM,
            )
            shares[order] = found.memberships
            return self._describe(replace(found, memberships=shares))

        return fit

    def _arranged(self, start: StableStart) -> tuple[Observations, np.ndarray | slice]:
        """In a very large group, like rows side by side: they find their columns in the cache."""
        if self.observations.column_count <= _CACHED_COLUMNS:
            return self.observations, slice(None)
        order = np.argsort(start.cells.indices, kind="stable")
        return pack([matrix[order] for matrix in self.matrices]), order

    def fit_from_random(self, seed: int, k: int) -> Factorization:
        random, data = np.random.default_rng([seed, k]), self.observations
        return self._describe(
            run_em(
                data,
                random.random((data.row_count, k), np.float32),
                random.random((data.column_count, k), np.float32),
                max_iterations=_MOST_ITERATIONS,
                tolerance=_PLAIN_TOLERANCE,
                momentum=0,
            )
        )

    def _describe(self, fit: Fit) -> Factorization:
        weights = normalised(self.observations.row_masses @ fit.memberships, axis=0)
        scores = [
            scorer.scores(fit.memberships, weights, fit.profiles[span])
            for scorer, span in zip(self.scorers, self.expansion.spans.values(), strict=True)
        ]
        modularity, information = map(sum, zip(*scores, strict=True))
        order = np.argsort(-weights, kind="stable")
        return Factorization(
            k=weights.size,
            weights=weights[order],
            objective=fit.objective,
            iterations=fit.iterations,
            converged=fit.converged,
            relational_modularity=information - fit.objective,
            modularity=modularity,
            _memberships=fit.memberships.take(order, axis=1),
            _profiles=fit.profiles.take(order, axis=1),
            _expansion=self.expansion,
        )
