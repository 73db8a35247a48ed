"""Simulated groups with known themes, and the theme steps run in memory."""

from datetime import datetime, timedelta
from pkgutil import resolve_name

import numpy as np
import polars as pl

from flickr_assets.analysis.themes.steps import STEPS
from flickr_assets.analysis.visual import steps as visual
from flickr_assets.settings import Settings
from flickr_assets.storage.frames import conform, empty_frame
from flickr_assets.storage.steps import Group

START = datetime(2015, 1, 1)
_PHOTOS = {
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
_FEATURES = {"photo_id": pl.String, "features": pl.List(pl.Float32), "space": pl.String}


def photos_of(rows):
    """Rows of `group_photos` from dicts that give only the columns that matter."""
    filled = [{"photo_id": f"{n:06}", "tags": []} | row for n, row in enumerate(rows)]
    return pl.DataFrame(filled, _PHOTOS).sort("photo_id")


def planted(subjects=("bird", "moss", "snow"), size=60, seed=0, first=0):
    """Each subject has six owners, five tags and a year. An id starts with its subject."""
    random = np.random.default_rng(seed)
    return [
        {
            "photo_id": f"{subject}{number:05}",
            "user_id": f"{subject}_owner{random.integers(6)}",
            "uploaded_at": START + timedelta(500 * place + int(random.integers(365))),
            "tags": sorted(["nature", *(f"{subject}{n}" for n in random.permutation(5)[:3])]),
        }
        for place, subject in enumerate(subjects)
        for number in range(first, first + size)
    ]


def noise(size, seed=0):
    """Owners, tags and times drawn independently, some far more common than others."""
    random = np.random.default_rng(seed)
    return [
        {
            "user_id": f"owner{int(size / 5 * random.random() ** 3)}",
            "uploaded_at": START + timedelta(int(random.integers(2000))),
            "tags": sorted({f"tag{int(200 * draw**3)}" for draw in random.random(4)}),
        }
        for _ in range(size)
    ]


def run_steps(photos, settings=None, features=None, earlier=None, last="themes"):
    """Every table, typed as declared. The history of an `earlier` result is carried on."""
    frames = {
        "group_photos": photos,
        "visual_features": pl.DataFrame(schema=_FEATURES) if features is None else features,
        "near_duplicates": _typed(visual.NEAR_DUPLICATES, None),
    }
    for step in STEPS if features is None else (*visual.STEPS, *STEPS):
        given = {name: frames[name] for name in step.inputs + step.optional_inputs}
        for table in step.tables:
            if table.is_history:
                given[table.name] = earlier[table.name] if earlier else _typed(table, None)
        outcome = resolve_name(step.function)(Group("group", settings or Settings(), given))
        frames |= {
            table.name: _typed(table, outcome.frames.get(table.name)) for table in step.tables
        }
        if step.name == last:
            return frames
    raise ValueError(last)


def _typed(table, frame):
    columns = table.columns[1:]
    return empty_frame(columns) if frame is None else conform(frame, columns)


def best_themes(frames):
    return frames["themes"].filter("is_best")


def strongest(frames, k=None):
    """Each photo's theme, at the best K unless another is given."""
    k = k or frames["modularity_curves"].filter("is_best")["k"].item()
    return frames["theme_photos"].filter("is_strongest", k=k).select("photo_id", "theme")
