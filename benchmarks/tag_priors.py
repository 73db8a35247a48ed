"""Prints the ranker's prior weights, for `flickr_assets/analysis/tagging/priors.py`.

They are one fit to the twelve tuning parks. Parks have no pixels and no dates of taking, so those
signals keep the weights given here, which are set by judgement.
"""

import numpy as np
import polars as pl

from benchmarks.parks import TUNING, park_photos
from flickr_assets.algorithms.ranking import fit_logistic
from flickr_assets.analysis.tagging.elsewhere import tags_elsewhere
from flickr_assets.analysis.tagging.memory import Memory
from flickr_assets.analysis.tagging.photos import encode, most_telling
from flickr_assets.analysis.tagging.priors import PRIORS
from flickr_assets.analysis.tagging.ranker import Ranker, lessons
from flickr_assets.analysis.tagging.rehearsal import rehearse

EXAMPLES = 3000
STIFFNESS = 3
JUDGED = {"near_in_taking": 0.5, "looks_alike": 1.0, "look_alikes": 0.5, "look_alikes_only": 1.0}


def fit_priors():
    parks = [most_telling(park_photos(name), 100_000) for name in TUNING]
    everywhere = pl.concat(parks).with_columns(month=pl.col("uploaded_at").dt.truncate("1mo"))
    memories = []
    for photos in parks:
        elsewhere = tags_elsewhere(everywhere.join(photos, "photo_id", "anti"))
        memories.append(Memory(*encode(photos, elsewhere=elsewhere)))
    ranker = Ranker(dict(PRIORS))
    for found in zip(
        *(lessons(ranker, m, rehearse(m, 0, EXAMPLES)) for m in memories), strict=True
    ):
        model, signals = found[0].model, PRIORS[found[0].model]
        parts = (
            np.hstack([getattr(lesson, part) for lesson in found])
            for part in ("inputs", "targets", "weights")
        )
        start = np.array([JUDGED.get(signal, 0.0) for signal in signals])
        weights = fit_logistic(*parts, start, STIFFNESS).round(1) + 0
        ranker.weights[model] = dict(zip(signals, weights.tolist(), strict=True))
    return ranker.weights


if __name__ == "__main__":
    print(f"PRIORS = {fit_priors()}")
