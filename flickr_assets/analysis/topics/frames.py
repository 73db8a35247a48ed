"""Matrices as rows of tables. Topic n is row or column n - 1 of every array."""

import numpy as np
import polars as pl
from scipy import sparse

# Smaller shares are left out of tables, which would otherwise be dense.
TRACE = 1e-3


def entries(matrix: sparse.sparray, name: str) -> pl.DataFrame:
    """A sparse matrix's entries, as `row`, `column` and a value of this name."""
    found = matrix.tocoo()
    return pl.DataFrame({"row": found.row, "column": found.col, name: found.data})


def ranked(frame: pl.DataFrame, within: str, by: str, ties: str) -> pl.DataFrame:
    """The rows in order, with a `rank` that counts from the greatest `by`."""
    return frame.sort(within, by, ties, descending=[False, True, False]).with_columns(
        rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over(within)
    )


def distribution_rows(topic_given_row: np.ndarray, ids: pl.Series) -> pl.DataFrame:
    """Each id's topics, ranked, without traces, and summing to 1 again."""
    kept = np.where(topic_given_row >= TRACE, topic_given_row, 0).astype(float)
    rows = entries(sparse.coo_array(kept / kept.sum(axis=1, keepdims=True)), "probability")
    return ranked(rows, "row", "probability", "column").select(
        pl.lit(ids).gather("row"), "probability", "rank", topic=pl.col("column") + 1
    )
