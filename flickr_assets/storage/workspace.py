"""What a step over all groups is given: its input tables, a place for its output, and workers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

import polars as pl

from flickr_assets.storage.database import (
    Connection,
    SharedDatabase,
    connect_for_work,
    identifier,
    literal,
)
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.frames import empty_frame
from flickr_assets.storage.steps import Step
from flickr_assets.storage.stored import StoredTable, typed_columns

if TYPE_CHECKING:
    from flickr_assets.settings import Settings

Item = TypeVar("Item")
Made = TypeVar("Made")


class Mapper(Protocol):
    def __call__(
        self, function: Callable[[Item], Made], items: Iterable[Item], /
    ) -> Iterator[Made]: ...


@dataclass(frozen=True)
class Workspace:
    folder: DataFolder
    settings: Settings
    step: Step
    inputs: Mapping[str, StoredTable]
    directory: Path
    """Holds the step's output until all of it is written and checked."""
    map: Mapper
    """Like the built-in `map`, on the local workers or the cluster."""
    database: SharedDatabase | None = None
    """For a step that creates no tables, and so can share a database with others."""

    def scan(self, table: str) -> pl.LazyFrame:
        stored = self.inputs[table]
        if not stored.paths:
            return empty_frame(stored.table.columns).lazy()
        return pl.scan_parquet(list(stored.paths), glob=False, hive_partitioning=False)

    def read(self, table: str) -> pl.DataFrame:
        return self.scan(table).collect()

    def connect(self) -> Connection:
        """A DuckDB connection in which each input is a view."""
        connection = self.database.connect() if self.database else connect_for_work(self.folder)
        for stored in self.inputs.values():
            stored.create_view(connection)
        return connection

    def output(self, table: str) -> Path:
        """Where to write one of the step's tables as Parquet, with exactly its declared columns."""
        return self.directory / f"{table}.parquet"

    def write_query(self, connection: Connection, table: str, query: str) -> None:
        """Write a query's rows as one of the step's tables, in the order of the table's key."""
        (declared,) = (found for found in self.step.tables if found.name == table)
        order = f"order by {', '.join(map(identifier, declared.key))}" if declared.key else ""
        # Reading one group's rows decodes every row group that holds any of them.
        is_sliced = declared.is_internal and declared.key[:1] == ("group_id",)
        options = "format parquet" + ", row_group_size 4096" * is_sliced
        connection.execute(
            f"copy (select {typed_columns(declared)} from ({query}\n) {order})"
            f" to {literal(self.output(table))} ({options})"
        )
