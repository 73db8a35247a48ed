"""Reading every file of a folder as its programs would, to search it for an id."""

import gzip
import re
import sqlite3
import zlib
from contextlib import closing, suppress

import duckdb


def decoded(path, parquet_reader):
    """A file's name and bytes, with the rows of a database or table as text."""
    content = path.read_bytes()
    rows = []
    if content.startswith(b"PAR1"):
        with suppress(duckdb.InvalidInputException):
            pattern = re.sub(r"([\[*?])", r"[\1]", str(path))
            rows = _rows(parquet_reader, ["read_parquet(?)"], [pattern])
    elif content[8:12] == b"DUCK":
        with duckdb.connect(path.resolve(), read_only=True) as connection:
            listing = "select schema_name || '.' || table_name from duckdb_tables()"
            rows = _rows(connection, [name for (name,) in connection.execute(listing).fetchall()])
    elif content.startswith(b"SQLite format"):
        with closing(sqlite3.connect(path)) as connection:
            names = connection.execute("select name from sqlite_master where type = 'table'")
            for (name,) in names.fetchall():
                cells = (
                    cell for row in connection.execute(f"select * from {name}") for cell in row
                )
                rows += [_unpacked(cell) for cell in cells]
    elif content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    return "\n".join([path.name, content.decode(errors="replace"), *rows])


def _rows(connection, tables, parameters=()):
    """Without floating-point columns, whose digits spell any id sooner or later."""
    rows = []
    for table in tables:
        columns = connection.execute(f"describe from {table}", parameters).fetchall()
        names = [f'"{c[0]}"' for c in columns if not c[1].startswith(("FLOAT", "DOUBLE"))]
        query = f"select concat_ws(' ', '', {', '.join(names) or 'null'}) from {table}"
        rows += [row for (row,) in connection.execute(query, parameters).fetchall()]
    return rows


def _unpacked(cell):
    with suppress(TypeError, zlib.error):
        cell = zlib.decompress(cell)
    return str(cell)


def traces(root, *texts):
    """For each file under a folder that holds any of the texts, whatever their case, which."""
    found = {}
    with duckdb.connect() as parquet_reader:
        for path in sorted(root.rglob("*")):
            # A SQLite file's log goes when its last reader does.
            if path.is_file():
                content = f"{path.relative_to(root)} {decoded(path, parquet_reader)}".lower()
                if held := [text for text in texts if text.lower() in content]:
                    found[path.relative_to(root).as_posix()] = held
    return found
