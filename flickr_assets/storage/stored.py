"""A table together with the Parquet files that hold its rows, as DuckDB reads them."""

from dataclasses import dataclass
from pathlib import Path

from flickr_assets.storage.database import Connection, file_literal, identifier
from flickr_assets.storage.tables import Table


@dataclass(frozen=True)
class StoredTable:
    table: Table
    paths: tuple[Path, ...] = ()

    @property
    def query(self) -> str:
        if not self.paths:
            nulls = (f"null::{c.type} as {identifier(c.name)}" for c in self.table.columns)
            return f"select {', '.join(nulls)} limit 0"
        files = ", ".join(map(file_literal, self.paths))
        return f"select * from read_parquet([{files}], hive_partitioning = false)"

    def create_view(self, connection: Connection) -> None:
        name = identifier(self.table.name)
        connection.execute(f"create or replace temp view {name} as {self.query}")


def typed_columns(table: Table) -> str:
    """A select list that casts each column to its declared type."""
    names = ((identifier(column.name), column.type) for column in table.columns)
    return ", ".join(f"{name}::{kind} as {name}" for name, kind in names)
