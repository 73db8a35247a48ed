"""Builds `flickr.duckdb`: real, commented tables, in a file that needs nothing else to be read."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from flickr_assets.storage import builds
from flickr_assets.storage.blocklist import is_purging
from flickr_assets.storage.database import Connection, connect_for_work, identifier, literal
from flickr_assets.storage.files import text_digest
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.frames import register
from flickr_assets.storage.ledger import StoredFile
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.tables import Table
from flickr_assets.tags import tag_macros_sql

# Stands for the group of a table that is stored whole.
WHOLE = ""


@dataclass(frozen=True)
class Contents:
    table: Table
    parts: Mapping[str, StoredFile]
    """By group, or one file under `WHOLE`."""


def build_warehouse(folder: DataFolder, contents: Sequence[Contents], macros: str) -> Path:
    """Write and publish a new build: a copy of the last one, with the changed parts loaded anew."""
    draft, macros = builds.draft_path(folder), tag_macros_sql() + macros
    layout = text_digest([entry.table for entry in contents], macros)
    try:
        loaded = _start_from_last_build(folder, draft, layout)
        with _opened(folder, draft) as connection:
            # Rows keep their key order, which lets DuckDB skip most of a table on a point query.
            connection.execute("set preserve_insertion_order = true")
            # Packing floats took a third of a build, and saved under a hundredth of its size.
            connection.execute("set disabled_compression_methods = 'alp,alprd'; begin")
            if loaded is None:
                connection.execute("".join(_definition(entry.table) for entry in contents) + macros)
            for entry in contents:
                _load(connection, folder, entry, (loaded or {}).get(entry.table.name, {}))
            _record_parts(connection, contents, layout)
            connection.execute("commit; checkpoint")
        return builds.publish(folder, draft)
    finally:
        draft.unlink(missing_ok=True)


def _opened(folder: DataFolder, draft: Path) -> Connection:
    # A table under one row group is written twice and by one thread, and features are wide.
    attach = f"attach {literal(draft)} as draft (row_group_size 16384); use draft"
    return connect_for_work(folder).execute(attach)


def _start_from_last_build(
    folder: DataFolder, draft: Path, layout: str
) -> dict[str, dict[str, str]] | None:
    """Copy the last build to the draft and return its parts' digests, if it is fit to reuse."""
    last = folder.warehouse.resolve()
    # Deleted rows stay readable in the bytes of a copy, so a purge starts from nothing.
    if is_purging(folder) or not builds.is_untouched(last):
        return None
    shutil.copyfile(last, draft)
    with _opened(folder, draft) as connection:
        rows = connection.execute(
            "select table_name, group_id, digest from bookkeeping.parts where layout = ?", [layout]
        ).fetchall()
    if not rows:
        draft.unlink()
        return None
    loaded: dict[str, dict[str, str]] = {}
    for table, group_id, digest in rows:
        loaded.setdefault(table, {})[group_id] = digest
    return loaded


def _definition(table: Table) -> str:
    name = identifier(table.name)
    columns = ", ".join(f"{identifier(column.name)} {column.type}" for column in table.columns)
    comments = (
        f"comment on column {name}.{identifier(column.name)} is {literal(column.description)};"
        for column in table.columns
        if column.description
    )
    return (
        f"create table {name} ({columns});"
        f"comment on table {name} is {literal(table.description)};{''.join(comments)}"
    )


def _load(
    connection: Connection, folder: DataFolder, entry: Contents, held: dict[str, str]
) -> None:
    name = identifier(entry.table.name)
    wanted = {part: file.digest for part, file in entry.parts.items()}
    outdated = [part for part in held if held[part] != wanted.get(part)]
    if outdated and len(outdated) == len(held):
        connection.execute(f"drop table {name};{_definition(entry.table)}")
    elif outdated:
        connection.execute(f"delete from {name} where group_id in (select unnest(?))", [outdated])
    new = [file for part, file in entry.parts.items() if held.get(part) != file.digest]
    if new:
        stored = StoredTable(entry.table, tuple(folder.root / file.path for file in new))
        connection.execute(f"insert into {name} {stored.query}")


def _record_parts(connection: Connection, contents: Sequence[Contents], layout: str) -> None:
    rows = [
        (layout, entry.table.name, part, file.digest)
        for entry in contents
        for part, file in entry.parts.items()
    ]
    names = dict.fromkeys(("layout", "table_name", "group_id", "digest"), pl.String)
    register(connection, "current_parts", pl.DataFrame(rows, schema=names, orient="row"))
    connection.execute(
        "create schema if not exists bookkeeping;"
        "create or replace table bookkeeping.parts as from current_parts;"
        "comment on table bookkeeping.parts is 'One row per loaded file, for the next build.';"
        "comment on column bookkeeping.parts.layout is 'Fingerprint of all tables and macros.';"
        "comment on column bookkeeping.parts.table_name is 'The table that the file went into.';"
        "comment on column bookkeeping.parts.group_id is 'Its group; empty for a whole table.';"
        "comment on column bookkeeping.parts.digest is 'Fingerprint of the file.'"
    )
