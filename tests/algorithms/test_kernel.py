import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from scipy import sparse

import flickr_assets
from flickr_assets.algorithms import em
from flickr_assets.algorithms.em import fold_in, normalised, run_em
from flickr_assets.algorithms.observations import checked, pack
from tests.algorithms import naive

SPARSE = [(9, 0.2), (40, 0.1)]
DENSE = [(523, 1.0)]


def problem(seed, rows, shapes, k):
    random = np.random.default_rng(seed)
    relations = naive.random_relations(random, rows, shapes)
    data = pack([checked("relation", matrix) for matrix in relations])
    return relations, data, random.random((rows, k)), random.random((data.column_count, k))


def in_the_papers_terms(data, memberships, profiles):
    joint = normalised(memberships, axis=1) * data.row_masses[:, None]
    zs = [normalised(part, axis=0).T for part in np.split(profiles, data.relation_starts[1:-1])]
    return joint / joint.sum(axis=0), joint.sum(axis=0) / joint.sum(), zs


@pytest.mark.parametrize("k", [1, 3, 8, 9, 20])
@pytest.mark.parametrize("shapes", [SPARSE, DENSE, [SPARSE[0], *DENSE, SPARSE[1]]], ids=str)
def test_the_kernel_agrees_with_the_naive_equations(shapes, k):
    relations, data, memberships, profiles = problem(k, 123, shapes, k)
    assert len(data.dense) == shapes.count(DENSE[0])
    expected = [in_the_papers_terms(data, memberships, profiles)]
    for _ in range(5):
        expected.append(naive.update(relations, *expected[-1]))

    fit = run_em(data, memberships, profiles, max_iterations=5, momentum=0)

    objectives = [naive.objective(relations, *factors) for factors in expected]
    assert fit.objectives == pytest.approx(objectives, rel=2e-5)
    p, weights, zs = in_the_papers_terms(data, fit.memberships, fit.profiles)
    for found, wanted in zip((p, weights, *zs), (*expected[-1][:2], *expected[-1][2]), strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-3, atol=1e-8)


@pytest.mark.parametrize("momentum", [0, em.MOMENTUM])
@pytest.mark.parametrize("seed", range(15))
def test_j_never_rises_and_distributions_sum_to_one(seed, momentum):
    random = np.random.default_rng(seed)
    shapes = [(random.integers(1, 60), random.uniform(0.02, 0.4)) for _ in range(1 + seed % 3)]
    shapes += DENSE * (seed % 5 == 0)
    relations, data, *start = problem(seed, random.integers(2, 200), shapes, random.integers(1, 25))

    fit = run_em(data, *start, max_iterations=60, momentum=momentum)

    rounding = 1e-6 * data.row_masses.sum()
    assert np.diff(fit.objectives).max() <= rounding
    factors = in_the_papers_terms(data, fit.memberships, fit.profiles)
    assert fit.objective == pytest.approx(naive.objective(relations, *factors), abs=10 * rounding)
    np.testing.assert_allclose(fit.memberships.sum(axis=1), 1, rtol=1e-5)
    totals = np.add.reduceat(fit.profiles, data.relation_starts[:-1])
    np.testing.assert_allclose(totals, 1, rtol=1e-5)


def test_threads_change_nothing_and_blocks_change_only_rounding(monkeypatch):
    _, data, *start = problem(0, 1500, [(60, 0.3), *DENSE], 8)
    whole = run_em(data, *start, max_iterations=8)
    monkeypatch.setattr(em, "_BLOCK_WORK", 1000)
    assert len(em._row_blocks(data, 8)) > 4
    fits = []
    for count in (1, 2, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", count)
        fits.append(run_em(data, *start, max_iterations=8))

    for fit in fits[1:]:
        assert fit.objectives == fits[0].objectives
        assert np.array_equal(fit.memberships, fits[0].memberships)
        assert np.array_equal(fit.profiles, fits[0].profiles)
    np.testing.assert_allclose(fits[0].memberships, whole.memberships, atol=1e-3)


def test_convergence_is_reported_only_when_j_has_settled():
    _, data, *start = problem(0, 80, SPARSE, 4)
    cut_short = run_em(data, *start, max_iterations=3, tolerance=1e-5)
    settled = run_em(data, *start, max_iterations=500, tolerance=1e-5)
    assert (cut_short.converged, cut_short.iterations) == (False, 3)
    assert settled.converged and settled.objective < cut_short.objective


def test_folding_in_is_the_naive_update_with_z_held_still():
    relations, data, memberships, profiles = problem(3, 50, SPARSE, 5)
    p, weights, zs = in_the_papers_terms(data, np.ones_like(memberships), profiles)
    for _ in range(40):
        p, weights, _ = naive.update(relations, p, weights, zs)
    z, new = dict(zip("ab", zs, strict=True)), dict(zip("ab", relations, strict=True))

    found = fold_in(z, new)

    np.testing.assert_allclose(found, normalised(p * weights, axis=1), atol=1e-4)
    alone = fold_in(z, {name: matrix[[7]] for name, matrix in new.items()})
    np.testing.assert_allclose(alone[0], found[7], atol=1e-5)


def test_an_empty_row_folds_in_as_the_theme_weights():
    z = {"tag": np.array([[1.0, 0], [0, 1]])}
    found = fold_in(z, {"tag": sparse.csr_array([[0, 0], [0, 3]])}, weights=np.array([0.8, 0.2]))
    np.testing.assert_allclose(found, [[0.8, 0.2], [0, 1]], atol=1e-6)
    with pytest.raises(ValueError, match="3 columns"):
        fold_in(z, {"tag": np.ones((1, 3))})


def test_compiled_code_is_cached_even_if_the_package_cannot_be_written_to(tmp_path):
    package = tmp_path / "flickr_assets"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(flickr_assets.__file__).parent, package, ignore=ignored)
    # A file in the cache folder's place stops even root, as permissions would not.
    (package / "algorithms" / "__pycache__").touch()
    script = (
        "import numpy as np; from flickr_assets.algorithms.kernel import update_memberships as f;"
        "f(*np.ones((3, 1, 8), 'f4'), 0.0, np.ones(8, 'f4')); print(len(f.stats.cache_hits))"
    )
    environment = os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment |= {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-c", script]

    hits = [int(subprocess.check_output(command, cwd=tmp_path, env=environment)) for _ in range(2)]

    assert hits == [0, 1]
