"""Writes each photo's current features as one table, with a group's photos side by side.

A group's rows are then read from a few row groups. The values may not fit in memory, so only ids
are sorted; the rows are dealt into piles on disk by their place, and the piles joined in order.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from flickr_assets.images.extraction import SCHEMA
from flickr_assets.images.shards import ROWS_IN_GROUP
from flickr_assets.images.steps import VISUAL_FEATURES
from flickr_assets.storage.pixels import (
    PixelFolders,
    feature_files,
    naming_damage,
    read_feature_file,
)
from flickr_assets.storage.workspace import Workspace

ROWS_IN_PILE = 8192
_COLUMNS = VISUAL_FEATURES.column_names


def write_table(work: Workspace) -> int:
    """Write `visual_features`, and count its rows."""
    folders = PixelFolders(work.folder)
    # Vectors come last, so that they replace built-in features.
    files = [*feature_files(folders.features), *feature_files(folders.vectors)]
    target = work.output(VISUAL_FEATURES.name)
    if not files or (places := _places(files, work.scan("pool_photos"))).is_empty():
        pl.DataFrame(schema=SCHEMA).select(_COLUMNS).write_parquet(target)
        return 0

    work.folder.scratch.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=work.folder.scratch) as scratch:
        piles: dict[int, list[Path]] = {}
        for number, rows in enumerate(_placed_rows(files, places)):
            for (pile,), dealt in rows.group_by(pl.col("place") // ROWS_IN_PILE):
                path = Path(scratch, f"{pile}-{number}.arrow")
                dealt.write_ipc(path)
                piles.setdefault(pile, []).append(path)

        def in_order(*_pushed_down: object) -> Iterator[pl.DataFrame]:
            for pile in sorted(piles):
                parts = (pl.read_ipc(path.read_bytes()) for path in piles[pile])
                yield pl.concat(parts).sort("place").select(_COLUMNS)

        schema = {name: SCHEMA[name] for name in _COLUMNS}
        pl.io.plugins.register_io_source(in_order, schema=schema).sink_parquet(
            target, row_group_size=ROWS_IN_GROUP, compression="lz4"
        )
    return len(places)


def _places(files: list[Path], pools: pl.LazyFrame) -> pl.DataFrame:
    """For each photo's latest readable row: its `file`, its `row` there, and its `place`."""
    rows = pl.concat(
        read_feature_file(path, ["photo_id", "digest"])
        .with_row_index("row")
        .drop_nulls("digest")
        .select("photo_id", "row", file=pl.lit(number, pl.Int32))
        for number, path in enumerate(files)
    )
    latest = rows.unique("photo_id", keep="last").lazy()
    groups = pools.join(latest, on="photo_id", how="semi").group_by("photo_id")
    return (
        latest.join(groups.agg(pl.col("group_id").min()), on="photo_id", how="left")
        .sort("group_id", "photo_id")
        .select("file", "row")
        .with_row_index("place")
        .collect()
    )


def _placed_rows(files: list[Path], places: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The rows that have a place, with it, about a pile's worth at a time."""
    held: list[pl.DataFrame] = []
    for (file,), wanted in places.group_by("file"):
        rows = pl.scan_parquet(files[file], glob=False).select(_COLUMNS)
        for (part,), chosen in wanted.group_by(pl.col("row") // ROWS_IN_PILE):
            with naming_damage(files[file]):
                read = rows.slice(part * ROWS_IN_PILE, ROWS_IN_PILE).collect()
            held.append(read[chosen["row"] % ROWS_IN_PILE].with_columns(chosen["place"]))
            if sum(map(len, held)) >= ROWS_IN_PILE:
                yield pl.concat(held)
                held = []
    if held:
        yield pl.concat(held)
