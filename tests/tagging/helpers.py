"""A simulated group whose tags follow known rules, and the steps run on it."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

from flickr_assets.analysis.tagging.evaluation import score_methods
from flickr_assets.analysis.tagging.ranker import Ranker
from flickr_assets.analysis.tagging.suggesting import suggest
from flickr_assets.analysis.tagging.training import tag_ranker
from flickr_assets.images.steps import VISUAL_FEATURES
from flickr_assets.settings import Settings
from flickr_assets.storage.frames import empty_frame
from flickr_assets.storage.steps import Group

SUBJECTS = ["heron", "otter", "willow", "bridge", "canoe", "sunset", "frog", "mill"]
NO_FEATURES = empty_frame(VISUAL_FEATURES.columns)
START = datetime(2020, 1, 1, 12)
SCHEMA = {
    "photo_id": pl.String,
    "user_id": pl.String,
    "title": pl.String,
    "uploaded_at": pl.Datetime("us"),
    "added_at": pl.Datetime("us"),
    "taken_at": pl.Datetime("us"),
    "latitude": pl.Float64,
    "longitude": pl.Float64,
    "tags": pl.List(pl.String),
}


def photo_frame(rows):
    return pl.DataFrame([{"tags": []} | row for row in rows], SCHEMA)


def river_photos(owners=30, days=3, batch=4, seed=0):
    """Each has `river`, its owner's camera, its batch's trip, its subject and that one's kind.

    Every second title names the subject.
    """
    rng, rows = np.random.default_rng(seed), []
    for owner, day, shot in np.ndindex(owners, days, batch):
        subject = SUBJECTS[rng.integers(len(SUBJECTS))]
        tags = ["river", f"camera{owner}", f"trip{owner}x{day}", subject, f"{subject}kind"]
        rows.append(
            {
                "photo_id": str(10_000_000 + len(rows)),
                "user_id": f"{owner}@N01",
                "title": f"A {subject.title()} at last" if shot % 2 else f"IMG_{len(rows):04}",
                "uploaded_at": START + timedelta(days=owner + 100 * day, seconds=10 * shot),
                "tags": sorted(tags),
            }
        )
    return photo_frame(rows)


def subject_vector(subject, rng):
    return np.eye(len(SUBJECTS))[SUBJECTS.index(subject)] + rng.normal(0, 0.05, len(SUBJECTS))


def subject_features(photos):
    """Vectors that show each photo's subject."""
    rng = np.random.default_rng(1)
    subjects = [next(tag for tag in tags if tag in SUBJECTS) for tags in photos["tags"]]
    vectors = [subject_vector(subject, rng).tolist() for subject in subjects]
    return photos.select(
        "photo_id",
        features=pl.Series(vectors, dtype=pl.List(pl.Float32)),
        space=pl.lit("subjects"),
        digest="photo_id",
    )


def group_of(photos, features=NO_FEATURES, **settings):
    frames = {
        "group_photos": photos,
        "visual_features": features,
        "modularity_curves": pl.DataFrame(schema={"k": pl.Int32, "is_best": pl.Boolean}),
        "theme_photos": pl.DataFrame(
            schema={
                "k": pl.Int32,
                "theme": pl.Int32,
                "photo_id": pl.String,
                "is_strongest": pl.Boolean,
            }
        ),
    }
    return Group("river", Settings.model_validate(settings), frames)


def metrics_of(photos, features=NO_FEATURES, **settings):
    return score_methods(group_of(photos, features, **settings)).frames["tag_prediction_metrics"]


def suggester(photos, features=NO_FEATURES):
    """Fits a ranker, and gives the function from new photos to each one's list of tags."""
    stored = tag_ranker(group_of(photos, features)).frames["tag_ranker_weights"]

    def suggested(*rows, new_features=NO_FEATURES):
        new = photo_frame({"photo_id": f"new{n}"} | row for n, row in enumerate(rows))
        found = suggest(Ranker.from_frame(stored), photos, new, pl.concat([features, new_features]))
        return [found.filter(photo_id=photo_id)["tag"].to_list() for photo_id in new["photo_id"]]

    return suggested
