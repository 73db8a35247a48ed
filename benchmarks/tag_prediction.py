"""Tag prediction as the pipeline scores it: NDCG@10 at 70% training, as the mean over groups.

It calls the step with default settings, except that it averages several draws of each split. No
default was chosen on the held-out parks. Div400's landmarks have pixels, and so all five methods.
"""

import polars as pl

from benchmarks.harness import report
from benchmarks.landmarks import landmark_groups
from benchmarks.parks import HELD_OUT, TUNING, park_photos
from flickr_assets.analysis.tagging.evaluation import score_methods
from flickr_assets.images.steps import VISUAL_FEATURES
from flickr_assets.settings import Settings
from flickr_assets.storage.frames import empty_frame
from flickr_assets.storage.steps import Group

# The ranker's NDCG, and its ratio to frequency's.
TARGETS = {"random": (0.92, 1.8), "owner_days": (0.63, 1.37), "owners": (0.44, 1.09)}


def metrics_of(photos, features, draws):
    frames = {"group_photos": photos, "visual_features": features}
    outcome = score_methods(Group("", Settings(tagging={"repeats": draws}), frames))
    return outcome.frames["tag_prediction_metrics"].filter(train_share=0.7)


def means(metrics, split):
    chosen = pl.concat(metrics).filter(split=split)
    return dict(chosen.group_by("method").agg(pl.col("ndcg").mean()).sort("ndcg").rows())


def listed(ndcg):
    return ", ".join(f"{method} {value:.3f}" for method, value in ndcg.items())


def main():
    no_features = empty_frame(VISUAL_FEATURES.columns)
    parks = {name: metrics_of(park_photos(name), no_features, 10) for name in TUNING + HELD_OUT}
    landmarks = [metrics_of(*group, 2) for group in landmark_groups()]
    for split, (least, least_ratio) in TARGETS.items():
        ndcg = means(parks.values(), split)
        report(f"{split}, 18 parks ({listed(ndcg)})", ndcg["Ranker"], at_least=least)
        ndcg = means([parks[name] for name in HELD_OUT], split)
        ratio = ndcg["Ranker"] / ndcg["Tags"]
        report(f"{split}, held-out parks ({listed(ndcg)})", ratio, "×", at_least=least_ratio)
        print(f"{split}, landmarks: {listed(means(landmarks, split))}")


if __name__ == "__main__":
    main()
