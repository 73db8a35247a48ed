"""`fit_themes` with its defaults on the parks' owner, tag and time matrices.

Stability: the adjusted Rand index of photos' strongest themes at K = 8, between a fit and five with
other seeds and a tenth of the photos dropped. Speed and fit: the sweep K = 2..12 against
scikit-learn's KL-NMF, once for each K, on the same relations side by side. Its input is scaled so
that a photo's row sums to about 1 a relation: at a total of 1 its cut-offs wreck its factors. Its J
is equation 6 for its factors. Its own model is freer than Lin's, since each theme may weigh the
relations differently, and that model's divergence is given too.
Growth: simulated groups, since no park is ten times another of its kind.

Name parts to run only those: `python -m benchmarks.themes stability growth`.
"""

import sys
import tracemalloc
from functools import partial

import numpy as np
from scipy import sparse
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import report, timed
from benchmarks.parks import HELD_OUT, TUNING, park_matrices, park_photos
from benchmarks.planted import simulated_group
from flickr_assets import fit_themes
from flickr_assets.algorithms.em import normalised
from flickr_assets.settings.relations import RelationSettings

KS = range(2, 13)
PARKS = {"tuning parks": TUNING, "held-out parks": HELD_OUT}


def agreement(photos, damping, repeats=5, **options):
    def strongest(rows, seed):
        sweep = fit_themes(park_matrices(photos[rows], damping), [8], seed, **options)
        return sweep[8].memberships.argmax(axis=1)

    whole, scores = strongest(np.arange(len(photos)), 0), []
    for seed in range(1, repeats + 1):
        kept = np.sort(np.random.default_rng(seed).permutation(len(photos))[len(photos) // 10 :])
        scores.append(adjusted_rand_score(whole[kept], strongest(kept, seed)))
    return np.mean(scores)


def stability():
    defaults = RelationSettings()
    weights = defaults.weights.model_dump(include={"user", "tag", "time"})
    for which, names in PARKS.items():
        parks = [park_photos(name) for name in names]
        for what, damping, options in (
            ("unweighted", 0, {}),
            ("owners weighted", defaults.owner_damping, {}),
            (
                "owners and relations weighted",
                defaults.owner_damping,
                {"relation_weights": weights},
            ),
        ):
            scores = [agreement(photos, damping, **options) for photos in parks]
            report(f"{which}, stability, {what}", np.mean(scores), at_least=0.7)
        scores = [agreement(photos, 0, repeats=1, start="random") for photos in parks]
        report(f"{which}, stability of the paper's method", np.mean(scores))


def divergence(matrix, left, right):
    found = matrix.tocoo()
    predicted = np.maximum(np.einsum("ek,ek->e", left[found.row], right.T[found.col]), 1e-16)
    missing = left.sum(axis=0) @ right.sum(axis=1) - found.data.sum()
    return found.data @ np.log(found.data / predicted) + missing


def scikit_learn_fit(matrices, k):
    """Its seconds, the J of its factors, and the divergence of its own model."""
    relations = [matrix / matrix.sum() for matrix in matrices.values()]
    stacked = sparse.hstack(relations, format="csr")
    model = NMF(k, beta_loss="kullback-leibler", solver="mu", init="nndsvda", random_state=0)
    seconds, left = timed(partial(model.fit_transform, stacked * stacked.shape[0]))
    left, right = left / stacked.shape[0], model.components_
    joint = left * right.sum(axis=1)
    zs = np.split(right, np.cumsum([matrix.shape[1] for matrix in relations[:-1]]), axis=1)
    objective = sum(
        divergence(matrix, joint / joint.sum(), normalised(z, axis=1))
        for matrix, z in zip(relations, zs, strict=True)
    )
    return seconds, objective, divergence(stacked, left, right)


def against_scikit_learn(which):
    rows = []
    for name in PARKS[which]:
        matrices = park_matrices(park_photos(name))
        seconds, sweep = timed(partial(fit_themes, matrices, KS), 3)
        theirs = np.sum([scikit_learn_fit(matrices, k) for k in KS], axis=0)
        rows.append((seconds, sum(fit.objective for fit in sweep.values()), *theirs))
        print(name, "{:.3f} s, J {:.2f}; theirs {:.2f} s, J {:.2f}, free {:.2f}".format(*rows[-1]))
    seconds, objective, their_seconds, their_objective, free = np.transpose(rows)
    report(f"{which}, speed-up", their_seconds.sum() / seconds.sum(), "×", at_least=20)
    report("  on the worst park", min(their_seconds / seconds), "×", at_least=20)
    report(f"{which}, J against theirs", objective.sum() / their_objective.sum(), "×", at_most=1)
    report("  on the worst park", max(objective / their_objective), "×", at_most=1)
    report(f"{which}, J against their freer model", objective.sum() / free.sum(), "×", at_most=1)
    report("  on the worst park", max(objective / free), "×")


def growth():
    costs = {}
    for size in (1_000, 10_000, 100_000):
        sweep = partial(fit_themes, simulated_group(size), KS)
        seconds = timed(sweep, 3)[0]
        tracemalloc.start()
        sweep()
        costs[size] = np.array([seconds, tracemalloc.get_traced_memory()[1] / 1e6])
        tracemalloc.stop()
        print("{:,} simulated photos: {:.3f} s, {:.1f} MB".format(size, *costs[size]))
        if size // 10 in costs:
            for what, ratio in zip(
                ("time", "memory"), costs[size] / costs[size // 10], strict=True
            ):
                report(f"  {what} against a tenth of the photos", ratio, "×", at_most=12)


PARTS = {
    "stability": stability,
    "tuning": partial(against_scikit_learn, "tuning parks"),
    "held-out": partial(against_scikit_learn, "held-out parks"),
    "growth": growth,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
