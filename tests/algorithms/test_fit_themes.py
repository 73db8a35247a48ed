import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from benchmarks.planted import planted_network, simulated_group
from flickr_assets import fit_themes
from flickr_assets.algorithms import themes
from flickr_assets.algorithms.modularity import best_k
from tests.algorithms import naive


@pytest.fixture(scope="module")
def relations():
    """With repeated rows, a repeated column, an empty row and an empty column."""
    made = naive.random_relations(np.random.default_rng(0), 200, [(12, 0.1), (50, 0.1), (30, 0.2)])
    made = [matrix.toarray()[[*range(200), *range(40), 0]] for matrix in made]
    made[1][:, 3], made[1][:, 4] = made[1][:, 2], 0
    for matrix in made:
        matrix[-1] = 0
    return dict(zip(("user", "tag", "time"), map(sparse.csr_array, made), strict=True))


@pytest.mark.parametrize("start", ["stable", "random"])
def test_factors_are_distributions_and_give_the_stated_objective(relations, start):
    weights = {"user": 1, "tag": 2.5, "time": 0.5}
    scaled = [matrix * (weights[name] / matrix.sum()) for name, matrix in relations.items()]

    sweep = fit_themes(relations, [1, 2, 8, 21], relation_weights=weights, start=start)

    assert sweep.ks == [1, 2, 8, 21] and sweep.best_k in sweep
    for k, fit in sweep.items():
        assert fit.p.shape == (241, k) and fit.z["tag"].shape == (k, 50)
        sums = [fit.p.sum(axis=0), [fit.weights.sum()], *(z.sum(axis=1) for z in fit.z.values())]
        np.testing.assert_allclose(np.concatenate(sums), 1, rtol=1e-9)
        assert not fit.p[-1].any() and not fit.memberships[-1].any()
        assert (np.diff(fit.weights) <= 0).all()
        expected = naive.objective(scaled, fit.p, fit.weights, fit.z.values())
        assert fit.objective == pytest.approx(expected, rel=1e-5)


def test_the_modularities_are_their_definitions(relations):
    fit = fit_themes(relations, [5])[5]
    newman = information = 0
    for name, matrix in relations.items():
        w, of_rows, of_columns = matrix.toarray() / matrix.sum(), fit.memberships, fit.z[name].T
        of_columns = of_columns * fit.weights / (of_columns @ fit.weights)[:, None]
        t = np.einsum("xy,xc,yc->xyc", w, of_rows, of_columns)
        xc, yc = w.sum(axis=1)[:, None] * of_rows, w.sum(axis=0)[:, None] * of_columns
        newman += t.sum() - xc.sum(axis=0) @ yc.sum(axis=0)
        information += np.sum(t[t > 0] * np.log(t[t > 0] / (xc[:, None] * yc)[t > 0]))
    assert fit.modularity == pytest.approx(newman, rel=1e-4)
    assert fit.relational_modularity == pytest.approx(information - fit.objective, rel=1e-4)


@pytest.mark.parametrize("start", ["stable", "random"])
def test_row_order_other_ks_and_matrix_formats_change_nothing(relations, start):
    order = np.random.default_rng(1).permutation(241)
    user, tag, time = (matrix[order] for matrix in relations.values())
    other = {"user": sparse.coo_matrix(user), "tag": tag.toarray(), "time": time.tocsc()}

    alone, among = (
        fit_themes(relations, [6], 3, start=start),
        fit_themes(other, [2, 6, 30], 3, start=start),
    )

    assert np.array_equal(alone[6].memberships[order], among[6].memberships)
    assert np.array_equal(alone[6].z["tag"], among[6].z["tag"])


def test_a_very_large_groups_order_of_work_changes_only_rounding(relations, monkeypatch):
    plain = fit_themes(relations, [5])[5]
    monkeypatch.setattr(themes, "_CACHED_COLUMNS", 0)
    np.testing.assert_allclose(fit_themes(relations, [5])[5].p, plain.p, atol=1e-4)


def test_the_input_is_left_as_it_was():
    repeated = sparse.csr_array(([1.0, 2, 0, 4], [1, 1, 0, 2], [0, 3, 4]))
    full = np.random.default_rng(0).random((2, 30_000))
    before = full.copy()
    fit_themes({"tag": repeated, "visual": full}, [2])
    assert repeated.data.tolist() == [1, 2, 0, 4] and np.array_equal(full, before)


def test_any_number_of_threads_gives_the_same_bytes_and_dagster_is_not_imported(monkeypatch):
    script = """
import hashlib, sys
from benchmarks.planted import simulated_group
from flickr_assets import fit_themes
for fit in fit_themes(simulated_group(4000), [4, 9, 12]).values():
    print(hashlib.sha256(fit.p).hexdigest())
assert "dagster" not in sys.modules
"""
    digests = set()
    for count in "13":
        for name in ("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            monkeypatch.setenv(name, count)
        digests.add(subprocess.check_output([sys.executable, "-c", script]))
    assert len(digests) == 1


@pytest.mark.parametrize("count", range(2, 9))
def test_planted_clusters_and_their_number_are_recovered(count):
    network, clusters = planted_network(count, p_out=0.3, seed=100)
    sweep = fit_themes(network, range(2, 13))
    assert sweep.best_k == count
    assert adjusted_rand_score(clusters, sweep[count].memberships.argmax(axis=1)) == 1


def test_the_stable_start_beats_random_ones_on_agreement_and_fit():
    group = simulated_group(2000)
    agreement, objective = {}, {}
    for start in ("stable", "random"):
        fits = [fit_themes(group, [12], seed, start=start)[12] for seed in (0, 1)]
        agreement[start] = adjusted_rand_score(*(fit.memberships.argmax(axis=1) for fit in fits))
        objective[start] = fits[0].objective
    assert agreement["stable"] > 0.85 and agreement["random"] < 0.5
    assert objective["stable"] < objective["random"]


@pytest.mark.parametrize("seed", range(25))
def test_tiny_and_lopsided_groups_give_finite_factors(seed):
    random = np.random.default_rng(seed)
    shapes = [(random.integers(1, 8), random.random()) for _ in range(1 + seed % 3)]
    made = naive.random_relations(random, random.integers(1, 12), shapes)
    relations = {str(n): matrix * 10.0 ** random.integers(-30, 30) for n, matrix in enumerate(made)}

    for fit in fit_themes(relations, range(1, 15), seed).values():
        assert np.isfinite([fit.objective, fit.modularity, fit.relational_modularity]).all()
        np.testing.assert_allclose(fit.p.sum(axis=0), 1)


def test_an_empty_or_unweighted_relation_is_left_out(relations):
    two = {name: relations[name] for name in ("user", "tag")}
    more = relations | {"place": sparse.csr_array((241, 4))}
    fit = fit_themes(more, [4], relation_weights={"time": 0})[4]
    assert np.array_equal(fit.p, fit_themes(two, [4])[4].p)
    assert (fit.z["place"] == 0.25).all()


def test_a_k_above_the_distinct_photos_is_left_out():
    sweep = fit_themes({"tag": np.eye(3).repeat(5, axis=0)})
    assert sweep.ks == [2, 3]
    with pytest.raises(KeyError, match=r"has \[2, 3\]"):
        sweep[8]


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ({}, {}, "one or more relations"),
        (np.eye(3), {}, "by name"),
        ({"tag": np.eye(3), "user": np.eye(4)}, {}, "row counts"),
        ({"tag": -np.eye(3)}, {}, "'tag' holds negative"),
        ({"tag": sparse.csr_array([[np.nan, 1]])}, {}, "NaN"),
        ({"tag": [[np.inf, 1]]}, {}, "infinite"),
        ({"tag": np.ones(3)}, {}, "two-dimensional"),
        ({"tag": [["a"]]}, {}, "real numbers"),
        ({"tag": np.zeros((3, 3))}, {}, "nothing to fit"),
        ({"tag": np.zeros((0, 3))}, {}, "nothing to fit"),
        ({"tag": np.eye(3)}, {"ks": [8]}, "3 distinct photos"),
        ({"tag": np.eye(3)}, {"ks": 2}, r"such as \[8\]"),
        ({"tag": np.eye(3)}, {"ks": [0, 2]}, "1 or more"),
        ({"tag": np.eye(3)}, {"start": "paper"}, "start must be"),
        ({"tag": np.eye(3)}, {"relation_weights": {"tags": 1}}, "weight for 'tags'"),
        ({"tag": np.eye(3)}, {"relation_weights": {"tag": -1}}, "0 or more"),
    ],
)
def test_bad_input_is_named(given, options, message):
    with pytest.raises(ValueError, match=message):
        fit_themes(given, **options)


@pytest.mark.parametrize(
    ("curve", "least_weight", "expected"),
    [
        ([0.5, 0.9, 0.99, 0.995, 1.0], 0.1, 4),
        ([0.5, 0.99, 1.0, 0.9, 0.8], 0.1, 4),
        ([0.5, 0.99, 1.0, 0.9, 0.8], 0.02, 3),
        ([0.3], 0.5, 2),
    ],
    ids=["plateau", "peak", "peak made by strays", "one K"],
)
def test_the_best_k_starts_a_plateau_or_is_a_peak(curve, least_weight, expected):
    assert best_k(range(2, 2 + len(curve)), curve, [least_weight] * len(curve)) == expected


def test_a_weight_counts_in_modularity_up_to_one(relations):
    half, one, nine = (
        fit_themes({"tag": relations["tag"]}, [2], relation_weights={"tag": weight})[2].modularity
        for weight in (0.5, 1, 9)
    )
    assert (2 * half, nine) == pytest.approx((one, one), rel=0.01)
