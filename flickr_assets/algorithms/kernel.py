"""The compiled passes of EM for W ≈ diag(row masses) · memberships · profilesᵀ.

`memberships` is rows × K and holds P(theme | row). `profiles` is columns × K and holds
P(column | theme). K is padded to whole lanes, with zero memberships. A pass returns the
log-likelihood Σ w log(membership · profile) and gives its gradient for both factors: the EM
update of a factor is the factor times its gradient, scaled to sum to 1.
"""

from typing import Any

import numpy as np
from numba import njit

from flickr_assets.algorithms.lanes import (
    WIDTH,
    at_least,
    four_totals,
    load,
    load_four,
    load_one,
    log,
    multiply_add,
    prefetch,
    repeat,
    rough_power,
    spread_four,
    store,
    total,
)

# Entries are read four at a time, which hides the latency of the sum and the division.
GROUP = 4
# A multiplicative update never revives a zero, and denormal numbers are slow. These floors keep
# every product of a membership and a profile in float32's normal range.
MEMBERSHIP_FLOOR = 1e-10
PROFILE_FLOOR = 1e-16
_TINY = 1e-30
_RUN = 128
# Profiles of more values than this outgrow the processor's nearer caches, and are then fetched
# some groups ahead of their use. That halves the time of a group of 100,000 photos.
_CACHED_VALUES = 60_000
_GROUPS_AHEAD = 6
# The processor streams wider rows well enough by itself.
_WIDEST_TO_FETCH = 32

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
compiled = njit(cache=True, nogil=True, **_OPTIONS)


@compiled
def sparse_pass(
    row_starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    memberships: np.ndarray,
    profiles: np.ndarray,
    row_gradient: np.ndarray,
    column_gradient: np.ndarray,
) -> float:
    """One pass over CSR rows that are padded to whole groups. Overwrites both gradients."""
    arrays = row_starts, columns, values, memberships, profiles, row_gradient, column_gradient
    # A copy for each usual width, in which the compiler unrolls the loops over lanes.
    width = memberships.shape[1]
    if width == WIDTH:
        return _sparse_pass(arrays, np.intp(WIDTH))
    if width == 2 * WIDTH:
        return _sparse_pass(arrays, np.intp(2 * WIDTH))
    if width == 3 * WIDTH:
        return _sparse_pass(arrays, np.intp(3 * WIDTH))
    return _sparse_pass(arrays, width)


@njit(forceinline=True, **_OPTIONS)
def _sparse_pass(arrays: tuple[np.ndarray, ...], width: int | np.intp) -> float:
    row_starts, columns, values, memberships, profiles, row_gradient, column_gradient = arrays
    zero = repeat(0.0)
    for at in range(0, column_gradient.size, WIDTH):
        store(column_gradient, at, zero)
    fetches_ahead = profiles.size > _CACHED_VALUES and width <= _WIDEST_TO_FETCH
    last_to_fetch = columns.shape[0] - _GROUPS_AHEAD if fetches_ahead else 0
    likelihood = 0.0
    for row in range(memberships.shape[0]):
        first = row * width
        for lane in range(0, width, WIDTH):
            store(row_gradient, first + lane, zero)
        row_likelihood = zero
        for group in range(np.uintp(row_starts[row]), np.uintp(row_starts[row + 1])):
            if np.intp(group) < last_to_fetch:
                for lane in range(0, width, 2 * WIDTH):
                    for place in range(GROUP):
                        at = columns[np.intp(group) + _GROUPS_AHEAD, place] * width + lane
                        prefetch(profiles, at)
                        prefetch(column_gradient, at)
            a, b = columns[group, 0] * width, columns[group, 1] * width
            c, d = columns[group, 2] * width, columns[group, 3] * width
            sum_a = sum_b = sum_c = sum_d = zero
            for lane in range(0, width, WIDTH):
                membership = load(memberships, first + lane)
                sum_a = multiply_add(membership, load(profiles, a + lane), sum_a)
                sum_b = multiply_add(membership, load(profiles, b + lane), sum_b)
                sum_c = multiply_add(membership, load(profiles, c + lane), sum_c)
                sum_d = multiply_add(membership, load(profiles, d + lane), sum_d)
            predicted = four_totals(sum_a, sum_b, sum_c, sum_d)
            observed = load_four(values, np.intp(group) * GROUP)
            row_likelihood = multiply_add(observed, log(predicted), row_likelihood)
            ratio_a, ratio_b, ratio_c, ratio_d = spread_four(observed / predicted)
            for lane in range(0, width, WIDTH):
                gradient = ratio_a * load(profiles, a + lane)
                gradient = multiply_add(ratio_b, load(profiles, b + lane), gradient)
                gradient = multiply_add(ratio_c, load(profiles, c + lane), gradient)
                gradient = multiply_add(ratio_d, load(profiles, d + lane), gradient)
                store(row_gradient, first + lane, load(row_gradient, first + lane) + gradient)
                membership = load(memberships, first + lane)
                for at, ratio in (
                    (a + lane, ratio_a),
                    (b + lane, ratio_b),
                    (c + lane, ratio_c),
                    (d + lane, ratio_d),
                ):
                    so_far = load(column_gradient, at)
                    store(column_gradient, at, multiply_add(ratio, membership, so_far))
        likelihood += total(row_likelihood)
    return likelihood / (WIDTH // GROUP)


@compiled
def dense_pass(
    values: np.ndarray,
    memberships: np.ndarray,
    profiles: np.ndarray,
    row_gradient: np.ndarray,
    column_gradient: np.ndarray,
    ratios: np.ndarray,
) -> float:
    """One pass over a dense relation, four rows at a time. Adds to both gradients.

    The lanes run along the columns, so here `profiles` and `column_gradient` are K × columns.
    `ratios` is scratch space for four rows.
    """
    k, length = profiles.shape
    width = memberships.shape[1]
    zero = repeat(0.0)
    likelihood = 0.0
    for row in range(0, values.shape[0], GROUP):
        a, b, c, d = row * width, (row + 1) * width, (row + 2) * width, (row + 3) * width
        for column in range(0, length, WIDTH):
            sum_a = sum_b = sum_c = sum_d = zero
            for theme in range(k):
                profile = load(profiles, theme * length + column)
                sum_a = multiply_add(load_one(memberships, a + theme), profile, sum_a)
                sum_b = multiply_add(load_one(memberships, b + theme), profile, sum_b)
                sum_c = multiply_add(load_one(memberships, c + theme), profile, sum_c)
                sum_d = multiply_add(load_one(memberships, d + theme), profile, sum_d)
            store(ratios, column, sum_a)
            store(ratios, length + column, sum_b)
            store(ratios, 2 * length + column, sum_c)
            store(ratios, 3 * length + column, sum_d)
        group_likelihood = zero
        for at in range(0, GROUP * length, WIDTH):
            observed, predicted = load(values, row * length + at), load(ratios, at)
            group_likelihood = multiply_add(observed, log(predicted), group_likelihood)
            store(ratios, at, observed / predicted)
        likelihood += total(group_likelihood)
        for theme in range(k):
            share_a, share_b = load_one(memberships, a + theme), load_one(memberships, b + theme)
            share_c, share_d = load_one(memberships, c + theme), load_one(memberships, d + theme)
            sum_a = sum_b = sum_c = sum_d = zero
            for column in range(0, length, WIDTH):
                at = theme * length + column
                profile, gradient = load(profiles, at), load(column_gradient, at)
                ratio_a, ratio_b = load(ratios, column), load(ratios, length + column)
                ratio_c = load(ratios, 2 * length + column)
                ratio_d = load(ratios, 3 * length + column)
                sum_a = multiply_add(ratio_a, profile, sum_a)
                sum_b = multiply_add(ratio_b, profile, sum_b)
                sum_c = multiply_add(ratio_c, profile, sum_c)
                sum_d = multiply_add(ratio_d, profile, sum_d)
                gradient = multiply_add(ratio_b, share_b, multiply_add(ratio_a, share_a, gradient))
                gradient = multiply_add(ratio_d, share_d, multiply_add(ratio_c, share_c, gradient))
                store(column_gradient, at, gradient)
            row_gradient[row, theme] += total(sum_a)
            row_gradient[row + 1, theme] += total(sum_b)
            row_gradient[row + 2, theme] += total(sum_c)
            row_gradient[row + 3, theme] += total(sum_d)
    return likelihood


@compiled
def update_memberships(
    current: np.ndarray,
    previous: np.ndarray,
    gradient: np.ndarray,
    momentum: float,
    is_theme: np.ndarray,
) -> None:
    """Overwrite `gradient` with the next memberships. An empty row gets equal ones."""
    width = current.shape[1]
    tiny, floor, exponent = repeat(_TINY), repeat(MEMBERSHIP_FLOOR), repeat(momentum)
    for row in range(current.shape[0]):
        mass = repeat(0.0)
        for lane in range(0, width, WIDTH):
            at = row * width + lane
            value = load(current, at)
            push = rough_power(value / at_least(load(previous, at), tiny), exponent)
            value = at_least(value * load(gradient, at) * push, tiny) * load(is_theme, lane)
            store(gradient, at, value)
            mass = mass + value
        scale = repeat(np.float32(1) / total(mass))
        for lane in range(0, width, WIDTH):
            at = row * width + lane
            store(gradient, at, at_least(load(gradient, at) * scale, floor) * load(is_theme, lane))


@compiled
def update_profiles(
    current: np.ndarray,
    previous: np.ndarray,
    gradients: np.ndarray,
    momentum: float,
    relation_starts: np.ndarray,
    following: np.ndarray,
) -> None:
    """Write the next profiles to `following`, from the gradients of all blocks of rows."""
    width = current.shape[1]
    tiny, floor, exponent = repeat(_TINY), repeat(PROFILE_FLOOR), repeat(momentum)
    for relation in range(relation_starts.size - 1):
        start, stop = relation_starts[relation] * width, relation_starts[relation + 1] * width
        for lane in range(0, width, WIDTH):
            mass = repeat(0.0)
            # Summed in runs: one long float32 sum would lose the small terms.
            for run in range(start, stop, _RUN * width):
                run_mass = repeat(0.0)
                for at in range(run + lane, min(run + _RUN * width, stop), width):
                    gradient = load(gradients, at)
                    for block in range(1, gradients.shape[0]):
                        gradient = gradient + load(gradients, block * current.size + at)
                    value = load(current, at)
                    push = rough_power(value / at_least(load(previous, at), tiny), exponent)
                    value = at_least(value * gradient * push, tiny)
                    store(following, at, value)
                    run_mass = run_mass + value
                mass = mass + run_mass
            scale = repeat(1.0) / mass
            for at in range(start + lane, stop, width):
                store(following, at, at_least(load(following, at) * scale, floor))
