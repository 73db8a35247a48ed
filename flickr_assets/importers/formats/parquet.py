"""Parquet files, whatever the types of their columns."""

import shutil
from pathlib import Path

import duckdb

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.columns import check_width
from flickr_assets.importers.entries import Entry, unpacks_too_far
from flickr_assets.importers.source import Source
from flickr_assets.storage.database import Connection, file_literal, identifier


def read_parquet(entry: Entry, connection: Connection, scratch: Path) -> Source:
    path = entry.path or scratch / "unpacked.parquet"
    if not entry.path:
        with entry.open() as packed, path.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    file = file_literal(path.absolute())
    table = f"read_parquet({file}, hive_partitioning = false)"
    try:
        described = connection.execute(f"describe from {table}").fetchall()
        [(unpacked_bytes,)] = connection.execute(
            f"select coalesce(sum(total_uncompressed_size), 0) from parquet_metadata({file})"
        ).fetchall()
    except (duckdb.Error, UnicodeError):
        raise UserError(f"{entry.label} is not a whole Parquet file. Write it again.") from None
    if unpacked_bytes > limits.unpacked_limit(entry.packed_bytes):
        raise unpacks_too_far(entry.label)
    check_width(entry.label, len(described))
    texts = ", ".join(
        f"{_as_text(identifier(name), kind)} as c{position}"
        for position, (name, kind, *_) in enumerate(described)
    )
    return Source(
        entry.label,
        "parquet",
        [name for name, *_ in described],
        lambda _spool: iter([f"(select {texts} from {table})"]),
        lambda position: f"row {position + 1}",
    )


def _as_text(column: str, kind: str) -> str:
    if kind.endswith("]"):
        return f"to_json({column})::varchar"
    if kind == "BLOB":
        return f"coalesce(try(decode({column})), {column}::varchar)"
    if kind == "FLOAT":
        # Single precision has rounded any id or time: show that, as a spreadsheet would.
        return f"if(abs({column}) > 2 ** 24, printf('%.5E', {column}), {column}::varchar)"
    return f"{column}::varchar"
