"""`fit_themes`: the joint factorization of a group's relations, for a range of K.

Lin et al., sections 4 and 5: W(r) ≈ P Λ Z(r) for each relation r, each scaled to sum to 1.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy import sparse

from flickr_assets.algorithms.em import Fit, normalised, run_em
from flickr_assets.algorithms.modularity import best_k
from flickr_assets.algorithms.observations import checked, entries, pack, shared_row_count
from flickr_assets.algorithms.reduction import Reduction, reduce

Start = Literal["stable", "random"]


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
    _fit: Fit = field(repr=False)
    _group: "_Group" = field(repr=False)

    @property
    def p(self) -> np.ndarray:
        """Photos × K: P(photo | theme). A photo with no entry in any relation has zeros."""
        joint = self._fit.memberships * self._group.row_masses[:, None]
        return self._group.reduction.rows.expand(normalised(joint, axis=0))

    @property
    def memberships(self) -> np.ndarray:
        """Photos × K: P(theme | photo). A photo with no entry in any relation has zeros."""
        rows = self._group.reduction.rows
        result = normalised(self._fit.memberships, axis=1).take(rows.places, axis=0)
        result[rows.shares == 0] = 0
        return result

    @property
    def z(self) -> dict[str, np.ndarray]:
        """For each relation, K × columns: P(column | theme). Uniform for an empty relation."""
        return self._group.z(self._fit.profiles)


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
        return best_k(self, (found.modularity for found in self.values()))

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
    max_iterations: int = 400,
    tolerance: float = 1e-4,
) -> Sweep:
    """Factorize photos × columns matrices (SciPy sparse or NumPy) jointly, for each K in `ks`.

    A K above the number of distinct photos is left out. `relation_weights` multiply the
    relations' terms in J, and are 1 where not given. `start="random"` is the paper's method.
    """
    matrices = {name: checked(name, matrix) for name, matrix in relations.items()}
    shared_row_count(matrices)
    weights = dict.fromkeys(matrices, 1.0) | dict(relation_weights or {})
    used = {name: m for name, m in matrices.items() if weights[name] and entries(m).any()}
    if not used:
        raise ValueError("Every relation is empty or has weight 0, so there is nothing to fit.")
    reduction = reduce(used, weights)
    observations = pack(list(reduction.matrices.values()))
    group = _Group(reduction, observations.row_masses, {n: m.shape[1] for n, m in matrices.items()})
    ks = sorted(k for k in set(ks) if k <= observations.row_count)
    if not ks:
        raise ValueError(f"The relations hold only {observations.row_count} distinct photos.")
    found = {}
    for k in ks:
        random = np.random.default_rng([seed, k])
        fit = run_em(
            observations,
            random.random((observations.row_count, k)),
            random.random((observations.column_count, k)),
            max_iterations=max_iterations,
            tolerance=tolerance,
        )
        found[k] = group.describe(fit)
    return Sweep(found, dict.fromkeys(matrices, 0.0) | reduction.scales)


@dataclass
class _Group:
    reduction: Reduction
    row_masses: np.ndarray
    column_counts: dict[str, int]

    def split(self, profiles: np.ndarray) -> dict[str, np.ndarray]:
        stops = np.cumsum([matrix.shape[1] for matrix in self.reduction.matrices.values()])
        return dict(zip(self.reduction.matrices, np.split(profiles, stops[:-1]), strict=True))

    def z(self, profiles: np.ndarray) -> dict[str, np.ndarray]:
        parts = self.split(profiles)
        return {
            name: normalised(
                self.reduction.columns[name].expand(parts[name].astype(np.float64))
                if name in parts
                else np.ones((count, profiles.shape[1])),
                axis=0,
            ).T
            for name, count in self.column_counts.items()
        }

    def describe(self, fit: Fit) -> Factorization:
        weights = normalised(self.row_masses @ fit.memberships, axis=0)
        order = np.argsort(-weights, kind="stable")
        fit = Fit(fit.memberships[:, order], fit.profiles[:, order], fit.objectives, fit.converged)
        weights = weights[order]
        newman = information = 0.0
        for name, profiles in self.split(fit.profiles).items():
            matrix = sparse.coo_array(self.reduction.matrices[name])
            total, rows, columns = matrix.sum(), matrix.sum(axis=1), matrix.sum(axis=0)
            posterior = normalised(profiles * weights, axis=1)
            t = matrix.data * (fit.memberships[matrix.row] * posterior[matrix.col]).sum(axis=1)
            newman += t.sum() - (rows @ fit.memberships) @ (columns @ posterior) / total
            information += t @ np.log(matrix.data * total / rows[matrix.row] / columns[matrix.col])
        return Factorization(
            weights.size,
            weights,
            fit.objective,
            fit.iterations,
            fit.converged,
            float(information - fit.objective),
            float(newman),
            fit,
            self,
        )
