"""DuckDB connections that stay off the network, and quoting for SQL that cannot take parameters."""

from pathlib import Path

import duckdb

from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder
from flickr_assets.tags import tag_macros_sql

Connection = duckdb.DuckDBPyConnection

# Past this, DuckDB spills to the folder's scratch space, so that a laptop stays usable.
MEMORY_LIMIT = "2GB"
_SESSION = "set timezone = 'UTC'; set enable_progress_bar = false;"


def connect(database: Path | str = ":memory:", *, read_only: bool = False) -> Connection:
    """A connection that downloads no extension and keeps its times in UTC."""
    connection = duckdb.connect(database, read_only=read_only)
    connection.execute(f"set autoinstall_known_extensions = false;{_SESSION}")
    return connection


def connect_for_work(folder: DataFolder) -> Connection:
    """A connection for heavy work: bounded memory, no promise of row order, and the tag macros."""
    folder.scratch.mkdir(parents=True, exist_ok=True)
    connection = bound_memory(connect(), folder)
    return connection.execute("set preserve_insertion_order = false;" + tag_macros_sql())


def bound_memory(connection: Connection, folder: DataFolder) -> Connection:
    """Spill past the limit into the folder's scratch space, where a purge will find it."""
    import secrets

    return connection.execute(
        f"set memory_limit = {literal(MEMORY_LIMIT)};"
        f"set temp_directory = {literal(folder.scratch / secrets.token_hex(8))}"
    )


def write_fault(error: OSError | duckdb.IOException) -> str:
    """Why a write failed, without the path of the draft that it went to."""
    return getattr(error, "strerror", None) or str(error).rpartition(": ")[2]


class SharedDatabase:
    """One database for a series of queries. Starting another takes longer than a small query."""

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder
        self._first: Connection | None = None

    def connect(self) -> Connection:
        """A connection of its own, whose temporary views no other sees."""
        self._first = self._first or connect_for_work(self._folder)
        return self._first.cursor().execute(_SESSION)

    def close(self) -> None:
        """Give its memory back. The next connection starts it again."""
        if self._first:
            self._first.close()
            self._first = None


def open_warehouse(folder: DataFolder) -> Connection:
    """The latest warehouse, read-only. It stays valid while later builds replace it."""
    if not folder.require().warehouse.exists():
        raise UserError(f"{folder.root} has no warehouse yet. Build it with `flickr-assets run`.")
    try:
        return connect(folder.warehouse.resolve(), read_only=True)
    except duckdb.Error as error:
        raise UserError(
            f"Cannot open {folder.warehouse}: {error}\nClose any program that has it open for "
            "writing, or rebuild it with `flickr-assets run`."
        ) from None


def literal(text: object) -> str:
    """Text as a SQL string."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    """A name as a SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def file_literal(path: Path) -> str:
    """A path for DuckDB's readers, which would otherwise take `[`, `*` and `?` as a pattern."""
    return literal("".join(f"[{c}]" if c in "[*?" else c for c in str(path)))
