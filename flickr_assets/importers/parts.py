"""The Parquet files that hold an import's rows, as text and in the order received.

A row that is left out keeps only its place and the reason, so positions match the user's file.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from flickr_assets.importers import limits
from flickr_assets.importers.catalog import Import
from flickr_assets.storage.database import Connection, connect, file_literal, literal
from flickr_assets.storage.files import file_digest

# DuckDB turns a long `in (...)` into a join, after which rows come in any order.
KEEP_ORDER = "set preserve_insertion_order = true; set disabled_optimizers = 'in_clause'"


def connect_for_import(scratch: Path) -> Connection:
    """A connection that keeps rows in order, in memory that does not grow with the input."""
    connection = connect()
    connection.execute(
        f"set memory_limit = '{limits.DUCKDB_MEMORY}'; set threads = {min(os.cpu_count() or 1, 4)};"
        f"set temp_directory = {literal(scratch / 'spill')}; set enable_progress_bar = false;"
        f"set enable_external_file_cache = false; {KEEP_ORDER}"
    )
    return connection


def parquet_table(paths: Iterable[Path]) -> str:
    return f"read_parquet([{', '.join(map(file_literal, paths))}], hive_partitioning = false)"


def write_part(connection: Connection, found: Import, table: str, reason: str) -> str:
    """Store a table's rows, blanking those with a reason to be left out. Returns the checksum."""
    cells = ", ".join(
        f"case when reason is null then c{position} end as c{position}"
        for position in range(len(found.header))
    )
    draft = found.directory / "draft"
    connection.execute(f"set memory_limit = '{limits.COPY_MEMORY}'")
    connection.execute(
        f"copy (select {cells}, reason as left_out"
        f" from (select *, {reason} as reason from {table})) to {literal(draft)}"
        " (format parquet, row_group_size 32768, write_bloom_filter false, use_tmp_file false)"
    )
    connection.execute(f"set memory_limit = '{limits.DUCKDB_MEMORY}'")
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    checksum = file_digest(draft)
    draft.replace(found.directory / f"{checksum}.parquet")
    return checksum
