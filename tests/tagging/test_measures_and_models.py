import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import ndcg_score

from flickr_assets.algorithms.metrics import ranking_metrics
from flickr_assets.algorithms.ranking import fit_logistic, sigmoid, top_columns


def test_measures_match_a_case_worked_on_paper():
    hits = np.zeros((2, 10), bool)
    hits[0, [1, 3]] = True
    found = ranking_metrics(hits, np.array([3, 1]))
    assert found["s_at_10"].tolist() == [1, 0]
    assert found["p_at_10"].tolist() == [0.2, 0]
    assert found["mrr"].tolist() == [0.5, 0]
    assert found["ndcg"] == pytest.approx([(0.63093 + 0.43068) / (1 + 0.63093 + 0.5), 0], abs=1e-5)


def test_ndcg_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random((300, 40)) < rng.random((300, 1))
    truth[:, 0] = True
    scores = rng.random(truth.shape) + 0.3 * truth
    hits = np.take_along_axis(truth, np.argsort(-scores)[:, :10], axis=1)
    found = ranking_metrics(hits, truth.sum(axis=1))["ndcg"]
    assert found.mean() == pytest.approx(ndcg_score(truth, scores, k=10))
    assert found.max() == 1


@pytest.mark.parametrize("seed", range(5))
def test_top_columns_agree_with_a_plain_sort(seed):
    rng = np.random.default_rng(seed)
    dense = rng.integers(1, 9, (20, 30)) * 0.37 * (rng.random((20, 30)) < rng.random((20, 1)))
    dense[-1] = 0
    for row, found in zip(dense, top_columns(sparse.csr_array(dense), 10), strict=True):
        expected = sorted(np.flatnonzero(row), key=lambda column: (-row[column], column))
        assert found.tolist() == (expected + [-1] * 10)[:10]


@pytest.mark.parametrize("seed", range(3))
def test_logistic_regression_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    inputs, weights = rng.normal(size=(4, 5000)).astype(np.float32), rng.random(5000)
    targets = rng.random(5000) < sigmoid(rng.normal(size=4) @ inputs)
    peer = LogisticRegression(C=1 / 20, fit_intercept=False).fit(inputs.T, targets, weights)
    found = fit_logistic(inputs, targets, weights, np.zeros(4), 20)
    assert found == pytest.approx(peer.coef_[0], abs=0.01)


def test_a_far_prior_is_overruled_by_examples_and_kept_without_them():
    inputs = np.array([np.ones(4000), np.zeros(4000)], np.float32)
    found = fit_logistic(inputs, np.arange(4000) < 1000, np.ones(4000), np.array([15.0, 2]), 0.01)
    assert found == pytest.approx([np.log(1 / 3), 2], abs=0.01)
