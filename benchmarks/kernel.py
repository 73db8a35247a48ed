"""One EM iteration of the kernel against scikit-learn's KL-NMF and enstop, on simulated data.

Each method runs for two numbers of iterations, and the difference in time is divided by the
difference in iterations, which leaves out set-up and compilation. Ours computes J in every
iteration and the peers do not. All may use every core: set NUMBA_NUM_THREADS and OMP_NUM_THREADS
to 1 for one. The inputs are float64, and scikit-learn is also timed on a float32 copy.
"""

import tracemalloc
import warnings
from functools import partial

import numba
import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF

from benchmarks.harness import report, timed
from flickr_assets.algorithms.em import run_em
from flickr_assets.algorithms.observations import checked, pack

with warnings.catch_warnings(action="ignore"):
    from enstop.plsa import plsa_fit_inner


def bags_of_tags(rows=7_614, columns=10_236, entries=3_300_000):
    """Negoescu's size, with long-tailed group sizes and tag frequencies."""
    random = np.random.default_rng(0)
    chances = np.outer(random.lognormal(0, 0.8, rows), (np.arange(columns) + 20.0) ** -0.8)
    keys = (random.standard_exponential((rows, columns), np.float32) / chances).ravel()
    places = np.argpartition(keys, entries)[:entries]
    counts = random.geometric(0.3, entries).astype(np.float64)
    return sparse.csr_array((counts, np.divmod(places, columns)), (rows, columns))


def factors(matrix, k, dtype=np.float32):
    random = np.random.default_rng(1)
    left, right = random.random((matrix.shape[0], k)), random.random((k, matrix.shape[1]))
    return [(each / each.sum(axis=1, keepdims=True)).astype(dtype) for each in (left, right)]


def ours(matrix, k):
    observations, (left, right) = pack([checked("counts", matrix)]), factors(matrix, k)
    return lambda count: run_em(observations, left, right.T, max_iterations=count, momentum=0)


def scikit_learn(matrix, k, dtype):
    values, (left, right) = matrix.astype(dtype), factors(matrix, k, dtype)
    model = partial(NMF, k, init="custom", beta_loss="kullback-leibler", solver="mu", tol=0)
    return lambda count: model(max_iter=count).fit_transform(values, W=left.copy(), H=right.copy())


def enstop(matrix, k):
    found, (left, right) = matrix.astype(np.float32).tocoo(), factors(matrix, k)
    entries = (found.row.astype(np.int32), found.col.astype(np.int32), found.data)
    weights = np.ones(matrix.shape[0], np.float32)
    return lambda count: plsa_fit_inner(
        *entries, right.copy(), left.copy(), weights, count, 1000, 0
    )


def milliseconds(name, run, extra, repeats=1):
    short, long = (timed(partial(run, count), repeats)[0] for count in (1, 1 + extra))
    report(f"  {name}", each := 1000 * (long - short) / extra, " ms")
    return each


def scikit_learn_times(matrix, k, extra):
    return [
        milliseconds(f"scikit-learn, {dtype}", scikit_learn(matrix, k, dtype), extra)
        for dtype in ("float64", "float32")
    ]


def main():
    print(f"{numba.get_num_threads()} threads")
    counts = bags_of_tags()
    for method in (ours, enstop):
        method(counts[:40], 50)(1)
    print("sparse, 7,614 × 10,236, 3.3M non-zeros, K = 50")
    own = milliseconds("kernel", ours(counts, 50), 20, repeats=3)
    peer = min(*scikit_learn_times(counts, 50, 3), milliseconds("enstop", enstop(counts, 50), 4))
    report("  against the faster peer", peer / own, "×", at_least=10)
    tracemalloc.start()
    ours(counts, 50)(2)
    report("  peak memory for a non-zero", tracemalloc.get_traced_memory()[1] / counts.nnz, " B")
    tracemalloc.stop()

    print("dense, 5,000 × 1,064, K = 8")
    values = np.random.default_rng(0).random((5_000, 1_064))
    own = milliseconds("kernel", ours(values, 8), 100, repeats=3)
    as_given, in_float32 = scikit_learn_times(values, 8, 40)
    report("  against scikit-learn", as_given / own, "×", at_least=6)
    report("  against scikit-learn in float32", in_float32 / own, "×", at_least=6)


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main()
