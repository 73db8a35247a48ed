"""Tag prediction on the parks: NDCG@10 at 70% training, as the mean over the 18 parks.

It calls the pipeline's own step with default settings, except that it scores up to 1,000 held-out
photos and averages three draws of each split. No default was chosen on the held-out parks.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.harness import report
from benchmarks.parks import HELD_OUT, TUNING, park_photos
from flickr_assets.analysis.tagging.evaluation import score_methods
from flickr_assets.images.steps import VISUAL_FEATURES
from flickr_assets.settings import Settings
from flickr_assets.storage.frames import empty_frame
from flickr_assets.storage.steps import Group

# The ranker's NDCG, and its ratio to frequency's.
TARGETS = {"random": (0.92, 1.8), "owner_days": (0.63, 1.37), "owners": (0.44, 1.09)}
SETTINGS = Settings(tagging={"repeats": 3, "max_test_photos": 1000})


def park_metrics(name):
    frames = {
        "group_photos": park_photos(name),
        "visual_features": empty_frame(VISUAL_FEATURES.columns),
    }
    with threadpool_limits(1):
        metrics = score_methods(Group(name, SETTINGS, frames)).frames["tag_prediction_metrics"]
    return metrics.filter(train_share=0.7).with_columns(park=pl.lit(name))


def mean_by_method(metrics):
    return dict(metrics.group_by("method").agg(pl.col("ndcg").mean()).rows())


def main():
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        metrics = pl.concat(workers.map(park_metrics, TUNING + HELD_OUT))
    for split, (least, least_ratio) in TARGETS.items():
        ndcg = mean_by_method(metrics.filter(split=split))
        report(f"{split}: Tags", ndcg["Tags"])
        report(f"{split}: RSC", ndcg["RSC"])
        report(f"{split}: Ranker", ndcg["Ranker"], at_least=least)
        ndcg = mean_by_method(metrics.filter(pl.col("park").is_in(HELD_OUT), split=split))
        ratio = ndcg["Ranker"] / ndcg["Tags"]
        report(f"{split}: Ranker over Tags, held-out parks", ratio, "×", at_least=least_ratio)


if __name__ == "__main__":
    main()
