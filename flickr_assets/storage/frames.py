"""Polars frames in the shape of declared tables, and their passage to Parquet and DuckDB."""

import io
from collections.abc import Iterable
from types import SimpleNamespace

import polars as pl

from flickr_assets.storage.database import Connection
from flickr_assets.storage.tables import Column

_TYPES: dict[str, pl.DataType] = {
    "BIGINT": pl.Int64(),
    "BLOB": pl.Binary(),
    "BOOLEAN": pl.Boolean(),
    "DATE": pl.Date(),
    "DOUBLE": pl.Float64(),
    "FLOAT": pl.Float32(),
    "INTEGER": pl.Int32(),
    "SMALLINT": pl.Int16(),
    "TIMESTAMP": pl.Datetime("us"),
    "TINYINT": pl.Int8(),
    "UBIGINT": pl.UInt64(),
    "UINTEGER": pl.UInt32(),
    "VARCHAR": pl.String(),
}


def _polars_type(name: str) -> pl.DataType:
    return pl.List(_polars_type(name[:-2])) if name.endswith("[]") else _TYPES[name]


def schema_of(columns: Iterable[Column]) -> pl.Schema:
    return pl.Schema({column.name: _polars_type(column.type) for column in columns})


def empty_frame(columns: Iterable[Column]) -> pl.DataFrame:
    return pl.DataFrame(schema=schema_of(columns))


def conform(frame: pl.DataFrame, columns: Iterable[Column]) -> pl.DataFrame:
    """The declared columns, in order and of their types. A frame with others is a bug."""
    schema = schema_of(columns)
    if set(frame.columns) != set(schema):
        raise ValueError(f"declared the columns {list(schema)} but made {frame.columns}")
    # Series by series, since planning a query costs more than most of these casts.
    found = (frame[name] for name in schema)
    return pl.DataFrame([s if s.dtype == schema[s.name] else s.cast(schema[s.name]) for s in found])


def to_parquet(frame: pl.DataFrame) -> bytes:
    content = io.BytesIO()
    # One chunk, so that equal rows give equal bytes and nothing downstream turns stale.
    frame.rechunk().write_parquet(content, compression="lz4", statistics=False)
    return content.getvalue()


def register(connection: Connection, name: str, frame: pl.DataFrame) -> None:
    """Let SQL read a frame. Only its Arrow stream is shown, or DuckDB would ask for pyarrow."""
    connection.register(name, SimpleNamespace(__arrow_c_stream__=frame.__arrow_c_stream__))
