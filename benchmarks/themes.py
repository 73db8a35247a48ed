"""`fit_themes` with its defaults on the parks' owner, tag and time matrices.

Stability: the adjusted Rand index of photos' strongest themes at K = 8, between a fit and five with
other seeds and a tenth of the photos dropped. Speed and fit: the sweep K = 2..12 against
scikit-learn's KL-NMF, once for each K, on the same relations side by side. Its input is scaled so
that a photo's row sums to about 1 a relation: at a total of 1 its cut-offs wreck its factors. Its J
is that of its own model, which unlike Lin's may weigh the relations differently in each theme.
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


def scikit_learn_sweep(matrices, ks=KS):
    """The seconds that its fits take, and the sum of their J."""
    scale = matrices["user"].shape[0]
    stacked = sparse.hstack([each * (scale / each.sum()) for each in matrices.values()]).tocsr()
    found, total_seconds, total_objective = stacked.tocoo(), 0, 0
    for k in ks:
        model = NMF(k, beta_loss="kullback-leibler", solver="mu", init="nndsvda", random_state=0)
        seconds, left = timed(partial(model.fit_transform, stacked))
        right = model.components_
        predicted = np.einsum("ek,ek->e", left[found.row], right.T[found.col])
        divergence = found.data @ np.log(found.data / np.maximum(predicted, 1e-12))
        divergence += left.sum(axis=0) @ right.sum(axis=1) - found.data.sum()
        total_seconds, total_objective = (
            total_seconds + seconds,
            total_objective + divergence / scale,
        )
    return total_seconds, total_objective


def against_scikit_learn(which):
    rows = []
    for name in PARKS[which]:
        matrices = park_matrices(park_photos(name))
        seconds, sweep = timed(partial(fit_themes, matrices, KS), 3)
        objective = sum(fit.objective for fit in sweep.values())
        rows.append((seconds, objective, *scikit_learn_sweep(matrices)))
        print("{}: {:.3f} s and J {:.2f}, against {:.2f} s and J {:.2f}".format(name, *rows[-1]))
    seconds, objective, their_seconds, their_objective = np.transpose(rows)
    report(f"{which}, speed-up", their_seconds.sum() / seconds.sum(), "×", at_least=20)
    report(f"{which}, least speed-up", min(their_seconds / seconds), "×", at_least=20)
    report(f"{which}, J against theirs", objective.sum() / their_objective.sum(), "×", at_most=1)
    report(f"{which}, highest J against theirs", max(objective / their_objective), "×", at_most=1)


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
