"""Stand-ins for visual features, for worlds too large to draw."""

import numpy as np
import polars as pl

from flickr_assets.simulator.world import World

LENGTH = 1064


def theme_vectors(world: World, noise: float = 2.0, seed: int = 0) -> pl.DataFrame:
    """`photo_id` and `features` of pooled photos: their subject's own vector, plus noise."""
    rng = np.random.default_rng(seed)
    photos = world.photos.join(world.pools, on="photo_id", how="semi", maintain_order="left")
    subject = photos["subject"].to_physical().to_numpy()
    features = rng.standard_normal((len(photos), LENGTH), np.float32)
    features *= noise
    for number in np.unique(subject):
        features[subject == number] += rng.standard_normal(LENGTH, np.float32)
    return pl.DataFrame({"photo_id": photos["photo_id"], "features": features})
