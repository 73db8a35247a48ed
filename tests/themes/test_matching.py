from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from flickr_assets.algorithms.matching import lasting_ids, match, overlap


@pytest.mark.parametrize("seed", range(10))
def test_the_pairing_is_the_best_of_all_pairings(seed):
    similarity = np.random.default_rng(seed).random((5, 4))
    best = max(permutations(range(5), 4), key=lambda rows: similarity[rows, range(4)].sum())
    assert match(similarity).tolist() == list(best)


def test_a_component_without_a_close_partner_gets_an_unused_id():
    similarity = np.array([[0.1, 0.9, 0.8], [0.2, 0.0, 0.0]])
    assert lasting_ids(np.array([7, 3]), similarity, 0.5, 10).tolist() == [10, 7, 11]
    assert lasting_ids(np.array([], int), np.zeros((0, 2)), 0.5, 1).tolist() == [1, 2]


def test_overlap_runs_from_disjoint_to_equal():
    old = np.array([[0.5, 0.5, 0], [0, 0, 1], [1, 0, 0]])
    assert overlap(old, old[:1])[:, 0] == pytest.approx([1, 0, 0.5**0.5])


@pytest.mark.parametrize("seed", range(20))
def test_all_but_equal_rows_are_paired_as_well_as_by_another_solver(seed):
    random = np.random.default_rng(seed)
    similarity = (
        random.random((4, 20))[random.integers(4, size=22)] + random.random((22, 20)) * 1e-8
    )
    best = similarity[linear_sum_assignment(similarity, maximize=True)].sum()
    assert similarity[match(similarity), range(20)].sum() == pytest.approx(best, abs=0.02)
