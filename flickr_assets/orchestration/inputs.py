"""Gathers the stored rows that a step reads."""

from collections.abc import Container
from functools import lru_cache
from pathlib import Path

import polars as pl

from flickr_assets.errors import UserError
from flickr_assets.orchestration.freshness import GROUP_PHOTOS, State
from flickr_assets.orchestration.group_work import Rows
from flickr_assets.storage.derived import history_path
from flickr_assets.storage.frames import empty_frame
from flickr_assets.storage.steps import Step
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.tables import Table

# Skipping fewer rows than a row group holds saves nothing.
_ROW_GAP = 256


def stored_table(state: State, table: str) -> StoredTable:
    results = state.ledger.results(state.graph.makers[table].name)
    paths = (state.folder.root / r.files[table].path for r in results if table in r.files)
    return StoredTable(state.graph.tables[table], tuple(paths))


def whole_inputs(state: State, step: Step) -> dict[str, StoredTable]:
    """For a step over all groups: its inputs, the tables of earlier steps, and its history."""
    earlier = (table.name for name in step.after for table in state.graph.steps[name].tables)
    inputs = {table: stored_table(state, table) for table in (*step.all_inputs, *earlier)}
    for table in step.tables:
        if table.is_history:
            inputs[table.name] = StoredTable(table, _history(state, table, None))
    return inputs


def group_inputs(state: State, step: Step, group_id: str, but: Container[str] = ()) -> Rows:
    """One group's rows of a step's inputs, and its history."""
    inputs: Rows = {}
    photos = None
    for name in (name for name in step.all_inputs if name not in but):
        result = state.source(name, group_id)
        if result is None or name not in result.files or not result.files[name].row_count:
            inputs[name] = empty_frame(state.graph.tables[name].columns)
        elif result.group_id is not None:
            inputs[name] = (state.folder.root / result.files[name].path).read_bytes()
        else:
            if photos is None:
                photos = _scan(state, GROUP_PHOTOS).filter(group_id=group_id).collect()
            inputs[name] = photos if name == GROUP_PHOTOS else _rows_of(state, name, photos)
    for table in step.tables:
        if table.is_history:
            paths = _history(state, table, group_id)
            inputs[table.name] = paths[0].read_bytes() if paths else empty_frame(table.columns)
    return inputs


def _scan(state: State, table: str) -> pl.LazyFrame:
    (path,) = stored_table(state, table).paths
    return pl.scan_parquet(path, glob=False, hive_partitioning=False)


def _rows_of(state: State, table: str, photos: pl.DataFrame) -> pl.DataFrame:
    """These photos' rows of a table with a row for each photo, such as the visual features."""
    # Polars would decode a whole list column to filter it, so runs of rows are read by position.
    (path,) = stored_table(state, table).paths
    wanted = _row_numbers(path).join(photos, on="photo_id", how="semi")["row"].sort()
    runs = wanted.to_frame().group_by(
        (pl.col("row").diff() > _ROW_GAP).fill_null(False).cum_sum().alias("run")
    )
    pieces = [empty_frame(state.graph.tables[table].columns)]
    for _, run in runs:
        first, last = run["row"][0], run["row"][-1]
        pieces.append(
            _scan(state, table).slice(first, last - first + 1).collect()[run["row"] - first]
        )
    return pl.concat(pieces).sort("photo_id")


@lru_cache(maxsize=1)
def _row_numbers(path: Path) -> pl.DataFrame:
    """A stored file is named after its content, so this cannot go out of date."""
    return pl.read_parquet(path, columns=["photo_id"], glob=False).with_row_index("row")


def _history(state: State, table: Table, group_id: str | None) -> tuple[Path, ...]:
    path = history_path(state.folder, table, group_id)
    if not path.exists():
        return ()
    try:
        pl.read_parquet(path, glob=False, hive_partitioning=False)
    except pl.exceptions.PolarsError:
        raise UserError(
            f"{path} is damaged. Restore it from a backup, or delete it to start new lasting ids."
        ) from None
    return (path,)
