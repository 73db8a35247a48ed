"""The EM loop behind themes, topics and folding in.

It minimises J = Σ_r D(W_r ‖ t_r · P Λ Z_r), where D is the KL divergence and t_r is the total of
relation r (Lin et al., equations 6 and 7). PLSA is the case of one relation.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from flickr_assets.algorithms import kernel
from flickr_assets.algorithms.lanes import aligned_zeros, padded
from flickr_assets.algorithms.observations import (
    Observations,
    checked,
    checked_weights,
    pack,
    shared_row_count,
)
from flickr_assets.algorithms.threads import thread_map

MOMENTUM = 0.7
# Entries times padded K that repay handing a block of rows to a thread.
_BLOCK_WORK = 4_000_000
_MOST_BLOCKS = 16


@dataclass(frozen=True)
class Fit:
    memberships: np.ndarray
    """Rows × K in float32: P(theme | row)."""
    profiles: np.ndarray
    """Columns × K in float32: P(column | theme), summing to 1 down each relation's columns."""
    objectives: list[float]
    """J at the start and after each iteration."""
    converged: bool

    @property
    def objective(self) -> float:
        return self.objectives[-1]

    @property
    def iterations(self) -> int:
        return len(self.objectives) - 1


def run_em(
    observations: Observations,
    memberships: np.ndarray,
    profiles: np.ndarray,
    *,
    max_iterations: int,
    tolerance: float = 0.0,
    momentum: float = MOMENTUM,
    holds_profiles: bool = False,
) -> Fit:
    """Iterate from the given factors, which are copied and scaled to sum to 1.

    Stops once two iterations running each lower J by less than `tolerance` times J. With
    `momentum`, each step repeats that share of the last one, in logarithms; a step that raises J
    is replaced by a plain one, so J never rises. A momentum of 0 is the paper's iteration.
    """
    state = _State(observations, memberships, profiles, holds_profiles)
    with thread_map(len(state.blocks)) as mapper:
        objectives = [state.evaluate(0.0, mapper)]
        is_pushed, small_steps = False, 0
        while len(objectives) <= max_iterations and small_steps < 2:
            state.move(1)
            objective = state.evaluate(momentum, mapper)
            if is_pushed and not objective <= objectives[-1]:
                state.move(-1)
                state.evaluate(0.0, mapper)
                is_pushed = False
                continue
            is_small = tolerance > 0 and objectives[-1] - objective <= tolerance * abs(objective)
            small_steps = small_steps + 1 if is_small else 0
            objectives.append(objective)
            is_pushed = momentum > 0
    return Fit(*state.factors(), objectives, small_steps == 2)


def fold_in(
    z: Mapping[str, np.ndarray],
    relations: Mapping[str, Any],
    *,
    relation_weights: Mapping[str, float] | None = None,
    weights: np.ndarray | None = None,
    iterations: int = 40,
) -> np.ndarray:
    """P(theme | row) for new rows, as rows × K, with each relation's K × columns `z` held still.

    Any of the fitted relations may be given. Entries count as given, times `relation_weights`:
    pass `Sweep.scales` to weigh relations as the fit did. A row starts from the theme `weights`
    (equal by default), and keeps them if it is empty. No row's result depends on the others.
    """
    matrices = {name: checked(name, matrix) for name, matrix in relations.items()}
    row_count = shared_row_count(matrices)
    for name, matrix in matrices.items():
        if name not in z or z[name].shape[1] != matrix.shape[1]:
            fitted = {known: profile.shape[1] for known, profile in z.items()}
            raise ValueError(
                f"{name!r} has {matrix.shape[1]} columns, but the fitted relations have {fitted}."
            )
    scales = checked_weights(relation_weights or {}, z)
    observations = pack([matrix * scales[name] for name, matrix in matrices.items()])
    profiles = np.concatenate([z[name].T for name in matrices])
    k = profiles.shape[1]
    start = np.tile(np.ones(k) if weights is None else weights, (row_count, 1))
    memberships = run_em(
        observations, start, profiles, max_iterations=iterations, momentum=0, holds_profiles=True
    ).memberships
    return normalised(np.where(observations.row_masses[:, None] > 0, memberships, start), axis=1)


def normalised(values: np.ndarray, axis: int) -> np.ndarray:
    """A float64 copy that sums to 1 along `axis`; equal values where all were 0."""
    result = np.add(values, 1e-300, dtype=np.float64)
    result /= result.sum(axis=axis, keepdims=True)
    return result


class _State:
    """The previous, current and next factors, as a ring of three."""

    def __init__(
        self,
        observations: Observations,
        memberships: np.ndarray,
        profiles: np.ndarray,
        holds_profiles: bool,
    ) -> None:
        self.data, self.holds_profiles = observations, holds_profiles
        self.k = k = memberships.shape[1]
        rows, columns, width = observations.row_count, observations.column_count, padded(k)
        if memberships.shape != (rows, k) or profiles.shape != (columns, k):
            raise ValueError(
                f"Factors of shapes {memberships.shape} and {profiles.shape} do not suit "
                f"{rows} rows and {columns} columns."
            )
        self.blocks = _row_blocks(observations, width)
        self.is_theme = (np.arange(width) < k).astype(np.float32)
        self.memberships = list(aligned_zeros(3, self.blocks[-1].stop, width))
        self.profiles = list(aligned_zeros(3, columns, width))
        self.gradients = aligned_zeros(len(self.blocks), columns, width)

        # An update with a gradient of 1 does nothing but scale the factors and apply the floors.
        self.memberships[1][:rows, :k] = memberships
        self.profiles[1][:, :k] = profiles
        self.memberships[2][:] = self.gradients[0] = 1
        self._update_memberships(self.blocks[0].start, self.blocks[-1].stop, 0.0)
        self._update_profiles(0.0)
        if holds_profiles:
            self.profiles = [self.profiles[2]] * 3
        self.move(1)

    def factors(self) -> tuple[np.ndarray, np.ndarray]:
        memberships = self.memberships[1][: self.data.row_count, : self.k]
        return memberships.copy(), self.profiles[1][:, : self.k].copy()

    def move(self, steps: int) -> None:
        self.memberships = self.memberships[steps:] + self.memberships[:steps]
        self.profiles = self.profiles[steps:] + self.profiles[:steps]

    def evaluate(self, momentum: float, mapper: Callable[..., Iterator[float]]) -> float:
        """Return J of the current factors, and work out the next ones."""
        momentum = float(momentum)
        likelihood = sum(mapper(partial(self._pass, momentum), self.blocks, self.gradients))
        if not self.holds_profiles:
            self._update_profiles(momentum)
        return self.data.baseline - self.data.unit * likelihood

    def _pass(self, momentum: float, rows: slice, column_gradient: np.ndarray) -> float:
        data, k, profiles = self.data, self.k, self.profiles[1]
        memberships, row_gradient = self.memberships[1][rows], self.memberships[2][rows]
        likelihood = kernel.sparse_pass(
            data.row_starts[rows.start :],
            data.columns,
            data.values,
            memberships,
            profiles,
            row_gradient,
            column_gradient,
        )
        for columns, values in data.dense:
            length = columns.stop - columns.start
            across, gradient = aligned_zeros(2, k, values.shape[1])
            across[:, :length], across[:, length:] = profiles[columns, :k].T, 1
            ratios = aligned_zeros(kernel.GROUP, values.shape[1])
            likelihood += kernel.dense_pass(
                values[rows], memberships, across, row_gradient, gradient, ratios
            )
            column_gradient[columns, :k] = gradient[:, :length].T
        self._update_memberships(rows.start, rows.stop, momentum)
        return likelihood

    def _update_memberships(self, start: int, stop: int, momentum: float) -> None:
        previous, current, following = self.memberships
        kernel.update_memberships(
            current[start:stop],
            previous[start:stop],
            following[start:stop],
            momentum,
            self.is_theme,
        )

    def _update_profiles(self, momentum: float) -> None:
        previous, current, following = self.profiles
        kernel.update_profiles(
            current, previous, self.gradients, momentum, self.data.relation_starts, following
        )


def _row_blocks(observations: Observations, width: int) -> list[slice]:
    """Blocks of equal work. They depend on the data alone, so sums come out the same whatever
    the number of threads. Each has a gradient for every column, which must stay a small cost."""
    height = observations.row_starts.size - 1
    entries = observations.entry_count
    most = min(entries * width // _BLOCK_WORK, entries // (16 * observations.column_count + 1))
    if most < 2:
        return [slice(0, height)]
    count = min(1 << (most.bit_length() - 1), _MOST_BLOCKS)
    dense_length = sum(values.shape[1] for _, values in observations.dense)
    work = observations.row_starts * kernel.GROUP + np.arange(height + 1) * (dense_length + 1)
    cuts = np.searchsorted(work[:: kernel.GROUP], np.linspace(0, work[-1], count + 1))
    return [slice(start, stop) for start, stop in pairwise((cuts * kernel.GROUP).tolist())]
