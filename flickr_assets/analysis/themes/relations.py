"""A group's photos as feature matrices (Lin, section 3).

A relation is one function from photos to entries (`row`, `column`, `value`). To add one, write it,
list it in `_RELATIONS`, and give it a weight in `RelationWeights`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from flickr_assets.analysis.themes.time_axis import TimeAxis, choose_axis, slot_numbers
from flickr_assets.labelled import LabelledMatrix
from flickr_assets.settings.relations import RelationSettings, Smoothing

_ROW = pl.int_range(pl.len(), dtype=pl.Int32).alias("row")
_ONE = pl.lit(1.0).alias("value")
_CELL_DEGREES = (1.0, 0.1, 0.01)
_CAMERA_WORDS = ["dsc", "dscf", "dscn", "img", "imgp", "jpeg", "jpg"]


@dataclass(frozen=True)
class Layout:
    """All that decides a photo's columns, apart from the photo itself."""

    settings: RelationSettings
    axis: TimeAxis | None


@dataclass(frozen=True)
class Relations:
    """The relations that a group has. Rows are in the photos' order, and are not yet weighted."""

    matrices: dict[str, LabelledMatrix]
    axis: TimeAxis | None


def build_relations(photos: pl.DataFrame, settings: RelationSettings) -> Relations:
    """Each relation that is turned on and that these rows of `group_photos` have data for."""
    layout = Layout(settings, choose_axis(photos, settings))
    matrices = {
        name: LabelledMatrix.from_entries(photos["photo_id"], entries(photos, layout))
        for name, entries in _RELATIONS.items()
        if getattr(settings.weights, name) > 0
    }
    filled = {name: found for name, found in matrices.items() if found.values.nnz}
    return Relations(filled, layout.axis)


def owner_weights(photos: pl.DataFrame, settings: RelationSettings) -> np.ndarray:
    """How much each photo counts: less, the more its owner has posted. An unknown owner's is 1."""
    posted = pl.when(pl.col("user_id").is_null()).then(1).otherwise(pl.len().over("user_id"))
    return photos.select(posted).to_series().to_numpy() ** -float(settings.owner_damping)


def scale_rows(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    values = matrix.data * np.repeat(weights, np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def smoothing_kernel(kind: Smoothing, width: int) -> np.ndarray:
    """The moving average's coefficients (Lin, figure 2), summing to 1."""
    heights = np.ones(width) if kind == "rectangular" else np.bartlett(width + 2)[1:-1]
    return heights / heights.sum()


def _owners(photos: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    return photos.select(_ROW, pl.col("user_id").alias("column"), _ONE)


def _tags(photos: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    return _words(photos, pl.col("tags"), list(layout.settings.stop_tags))


def _title_words(photos: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    words = pl.col("title").str.to_lowercase().str.extract_all(r"[\p{L}\p{M}]{3,}")
    return _words(photos, words.list.unique(), [*layout.settings.stop_tags, *_CAMERA_WORDS])


def _words(photos: pl.DataFrame, lists: pl.Expr, ignored: list[str]) -> pl.DataFrame:
    words = photos.select(_ROW, lists.alias("column")).explode("column")
    return words.filter(~pl.col("column").is_in(ignored)).with_columns(_ONE)


def _time_slots(photos: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    if layout.axis is None:
        return pl.DataFrame(schema={"row": pl.Int32, "column": pl.Int64, "value": pl.Float64})
    times = layout.axis.times(photos)
    rows = np.flatnonzero(~np.isnat(times))
    kernel = smoothing_kernel(layout.settings.smoothing, layout.settings.smoothing_slots)
    offsets = np.arange(len(kernel)) - len(kernel) // 2
    slots = slot_numbers(times[rows], layout.axis.slot)[:, None] + offsets
    return pl.DataFrame(
        {
            "row": rows.repeat(len(kernel)),
            "column": slots.ravel(),
            "value": np.tile(kernel, len(rows)),
        }
    )


def _map_cells(photos: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    # Cells of several sizes let the factorization find the scale at which a group varies.
    north, east = pl.col("latitude"), pl.col("longitude")
    cells = [
        pl.format(
            f"{size}:{{}}:{{}}", (north // size).cast(pl.Int32), (east // size).cast(pl.Int32)
        )
        for size in _CELL_DEGREES
    ]
    return pl.concat(photos.select(_ROW, cell.alias("column"), _ONE) for cell in cells)


_RELATIONS: dict[str, Callable[[pl.DataFrame, Layout], pl.DataFrame]] = {
    "user": _owners,
    "tag": _tags,
    "time": _time_slots,
    "place": _map_cells,
    "title": _title_words,
}
