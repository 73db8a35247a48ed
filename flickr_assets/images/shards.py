"""The raw files of features and vectors: their rows, their names and how they are written."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl

from flickr_assets.storage.files import replacing
from flickr_assets.storage.pixels import feature_files

# Small row groups let a reader fetch a few photos without decoding the rest.
ROWS_IN_GROUP = 256


def row_digest(space: str, values: np.ndarray) -> str:
    return hashlib.sha256(space.encode() + values.astype("<f4").tobytes()).hexdigest()[:16]


def next_file(directory: Path) -> Path:
    """The name that sorts after every file in the directory."""
    last = max((int(path.stem) for path in feature_files(directory)), default=0)
    return directory / f"{last + 1:08d}.parquet"


def write_rows(rows: pl.LazyFrame, path: Path) -> None:
    with replacing(path) as draft:
        rows.sink_parquet(draft, row_group_size=ROWS_IN_GROUP)
