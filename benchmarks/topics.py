"""`fit_topics` beside enstop's `plsa_fit`: 50 topics, each with its defaults and the same threads.

Both are compiled before they are timed. The divergence is KL(counts ‖ model) in nats, computed
here in float64 from the factors that each returns. Peak memory is that of a fresh process which
loads the corpus and fits it.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from benchmarks.harness import report, run_measured, timed
from benchmarks.parks import HELD_OUT, TUNING, park_photos
from flickr_assets import fit_topics

TOPICS = 50


def owner_bags():
    """Owners × tags: how many of each owner's photos in the parks carry each tag."""
    photos = pl.concat(park_photos(name) for name in (*TUNING, *HELD_OUT)).unique("photo_id")
    uses = photos.select("user_id", "tags").explode("tags").drop_nulls()
    rows, columns = (uses[name].rank("dense").to_numpy() - 1 for name in uses.columns)
    return sparse.csr_matrix((np.ones(len(uses)), (rows, columns)))


def simulated_corpus(groups=7614, tags=10236, seed=0):
    """Bags of uneven size, drawn from 80 topics over a Zipf vocabulary: about 3.3M non-zeros."""
    random = np.random.default_rng(seed)
    topics = random.gamma(0.08, size=(80, tags)) / np.arange(10, tags + 10) ** 0.9
    topics /= topics.sum(axis=1, keepdims=True)
    sizes = 200 + random.lognormal(5.57, 1.1, groups)
    mixtures = random.dirichlet(np.full(80, 0.05), groups) * sizes[:, None]
    blocks = (random.poisson(block @ topics) for block in np.array_split(mixtures, 30))
    return sparse.vstack([sparse.csr_matrix(block, dtype=float) for block in blocks])


def divergence(counts, topic_given_group, tag_given_topic):
    entries, sizes = counts.tocoo(), np.asarray(counts.sum(axis=1)).ravel()
    left, right = topic_given_group.astype(float), tag_given_topic.T.astype(float, order="C")
    modelled = np.concatenate(
        [
            np.einsum("ik,ik->i", left[entries.row[part]], right[entries.col[part]])
            for part in np.array_split(np.arange(entries.nnz), 200)
        ]
    )
    return entries.data @ np.log(entries.data / (sizes[entries.row] * modelled)) / sizes.sum()


def enstop_fit(counts, seed):
    from enstop.plsa import plsa_fit

    return plsa_fit(counts, TOPICS, np.ones(counts.shape[0], np.float32), random_state=seed)


def own_fit(counts, seed):
    topics = fit_topics(counts, n_topics=TOPICS, seed=seed)
    return topics.topic_given_group, topics.tag_given_topic


def compare(name, counts, seeds):
    print(f"{name}: {counts.shape[0]} x {counts.shape[1]}, {counts.nnz} non-zeros")
    means = {}
    for fit in (enstop_fit, own_fit):
        fit(counts[:200], 0)
        runs = [timed(lambda: fit(counts, seed)) for seed in seeds]  # noqa: B023
        means[fit] = np.mean([(time, divergence(counts, *found)) for time, found in runs], axis=0)
    (peer_seconds, peer_divergence), (seconds, own_divergence) = means.values()
    print(f"  enstop {peer_seconds:.2f} s, fit_topics {seconds:.3f} s")
    report("  speed against enstop", peer_seconds / seconds, "x", at_least=10)
    report("  divergence", own_divergence, " nats", at_most=round(peer_divergence, 4))


def peak_memory(counts):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "counts.npz"
        sparse.save_npz(path, counts, compressed=False)
        program = (
            "import sys, scipy.sparse, flickr_assets;"
            f"flickr_assets.fit_topics(scipy.sparse.load_npz(sys.argv[1]), n_topics={TOPICS})"
        )
        return run_measured(sys.executable, "-c", program, path)[1]


if __name__ == "__main__":
    compare("The parks' owners", owner_bags(), seeds=range(3))
    corpus = simulated_corpus()
    compare("The paper's size, simulated", corpus, seeds=[0])
    report("  peak memory", peak_memory(corpus), " MB", at_most=1000)
