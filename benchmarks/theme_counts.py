"""Lin et al.'s appendix B, and their contrast between real and random groups.

Each criterion picks a K from 2..12 for planted networks of 2 to 8 clusters, 30 repeats each. The
paper's method is also tried, with a tenth of the repeats. Random groups are photos drawn from all
the parks, at the paper's sizes; they are compared with the parks as the steps see them.
"""

import sys
from itertools import product

import numpy as np
import polars as pl

from benchmarks.harness import report
from benchmarks.parks import HELD_OUT, TUNING, park_photos
from benchmarks.planted import CLUSTER_COUNTS, NOISE_LEVELS, planted_network
from flickr_assets import fit_themes
from tests.themes.helpers import run_steps

REPEATS = 30
RANDOM_GROUP_SIZES = (1_000, 2_000, 5_000, 10_000)


def printed_criterion(relations, fit):
    """Equations 9 to 11 to the letter: each joint distribution is scaled to sum to 1."""
    information, of_rows = 0.0, fit.memberships
    for name, matrix in relations.items():
        found, of_columns = matrix.tocoo(), fit.z[name].T * fit.weights
        of_columns /= of_columns.sum(axis=1, keepdims=True)
        xyc, xc, yc = (
            joint / joint.sum()
            for joint in (
                found.data[:, None] * of_rows[found.row] * of_columns[found.col],
                matrix.sum(axis=1)[:, None] * of_rows,
                matrix.sum(axis=0)[:, None] * of_columns,
            )
        )
        information += np.sum(xyc * np.log(fit.weights * xyc / (xc[found.row] * yc[found.col])))
    return information - fit.objective


def choices(relations, seed, start):
    sweep = fit_themes(relations, range(2, 13), seed, start=start)
    return {
        "as printed": max(sweep, key=lambda k: printed_criterion(relations, sweep[k])),
        "corrected": max(sweep, key=lambda k: sweep[k].relational_modularity),
        "Newman's": sweep.best_k,
    }


def appendix_b():
    for (start, repeats), p_out in product((("stable", REPEATS), ("random", 3)), NOISE_LEVELS):
        hits = []
        for count, seed in product(CLUSTER_COUNTS, range(repeats)):
            chosen = choices(planted_network(count, p_out, seed)[0], seed, start)
            hits.append({criterion: k == count for criterion, k in chosen.items()})
        for criterion, share in pl.DataFrame(hits).mean().row(0, named=True).items():
            target = 0.95 if (start, criterion) == ("stable", "Newman's") else None
            report(f"{start} start, p_out {p_out}, {criterion}", share, at_least=target)


def describe(photos):
    frames = run_steps(photos)
    structure, best = frames["group_structure"], frames["themes"].filter("is_best")
    return {
        "best K": len(best),
        "modularity": frames["modularity_curves"].filter("is_best")["modularity"].item(),
        "modularity over shuffled": (structure["modularity"] / structure["shuffled_modularity"])[0],
        "share with structure": structure["has_structure"].item(),
        "stability": best["stability"].mean(),
        "spread of theme sizes": best["photo_count"].std() / best["photo_count"].mean(),
    }


def random_groups():
    parks = [park_photos(name) for name in (*TUNING, *HELD_OUT)]
    pooled = pl.concat(parks).unique("photo_id", maintain_order=True)
    drawn = [pooled.sample(size, seed=size).sort("photo_id") for size in RANDOM_GROUP_SIZES]
    for kind, groups in (("parks", parks), ("random groups", drawn)):
        means = pl.DataFrame(map(describe, groups)).mean()
        for what, mean in means.row(0, named=True).items():
            report(f"{kind}, {what}", mean)


PARTS = {"appendix-b": appendix_b, "random-groups": random_groups}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
