"""Picks photos' comparable features out of `visual_features`, a block at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from flickr_assets.algorithms.visual_space import Embedding, fit_embedding
from flickr_assets.storage.pixels import BUILT_IN

Ids = Sequence[str] | pl.Series

# Resemblance is relative to the rest of the group, so two photos have none.
FEWEST_PHOTOS = 3
# Scales and axes are learned from at most this many photos.
SAMPLE_SIZE = 2048
_ROWS_IN_BLOCK = 2048


@dataclass(frozen=True)
class Descriptors:
    """The photos of a list that have features in one space, in the order of their ids."""

    space: str
    places: np.ndarray
    """Where each is in the list."""
    _rows: np.ndarray
    _features: pl.Series

    @classmethod
    def of(cls, photo_ids: Ids, features: pl.DataFrame, space: str | None = None) -> "Descriptors":
        """Without a space given, the one that most of the photos are in."""
        listed = pl.DataFrame({"photo_id": pl.Series(photo_ids, dtype=pl.String)})
        held = features.select("photo_id", "space").with_row_index("row")
        found = listed.with_row_index("place").join(held, on="photo_id")
        space = space or str(found["space"].mode().max())
        found = found.filter(pl.col("space") == space).sort("photo_id", "place")
        return cls(space, found["place"].to_numpy(), found["row"].to_numpy(), features["features"])

    def __len__(self) -> int:
        return len(self.places)

    def values(self, which: np.ndarray | slice) -> np.ndarray:
        lists = self._features.gather(self._rows[which])
        return lists.explode().to_numpy().reshape(len(lists), -1)

    @cached_property
    def sample(self) -> np.ndarray:
        """The values of photos spread evenly over the ids, and so over time."""
        return self.values(np.linspace(0, len(self) - 1, min(len(self), SAMPLE_SIZE)).astype(int))

    def embedding(self, seed: int, shared: dict | None = None) -> Embedding:
        """Steps that embed all of one group's photos pass `Group.shared`, and so fit it once."""
        shared = {} if shared is None else shared
        if Embedding not in shared:
            shared[Embedding] = fit_embedding(self.sample, self.space.startswith(BUILT_IN), seed)
        return shared[Embedding]

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """Apply a function of rows to all the values, without ever copying them all."""
        if len(self) <= SAMPLE_SIZE:
            return function(self.sample)
        starts = range(0, len(self), _ROWS_IN_BLOCK)
        return np.vstack([function(self.values(slice(at, at + _ROWS_IN_BLOCK))) for at in starts])
