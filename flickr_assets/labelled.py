"""A sparse matrix that carries the ids of its rows and columns."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse


@dataclass(frozen=True)
class LabelledMatrix:
    values: sparse.csr_array
    rows: pl.Series
    columns: pl.Series

    @classmethod
    def from_entries(cls, rows: pl.Series, entries: pl.DataFrame) -> "LabelledMatrix":
        """Build from a frame of `row` (a position in `rows`), `column` (a label) and `value`.

        The columns are the distinct labels, sorted. Entries with no label are left out, and
        repeated entries add up.
        """
        columns = entries["column"].drop_nulls().unique().sort()
        positions = columns.rename("column").to_frame().with_row_index("position")
        found = entries.join(positions, on="column", maintain_order="left")
        places = tuple(found[name].cast(pl.Int32).to_numpy() for name in ("row", "position"))
        values = found["value"].to_numpy().astype(np.float64)
        return cls(sparse.csr_array((values, places), (len(rows), len(columns))), rows, columns)
