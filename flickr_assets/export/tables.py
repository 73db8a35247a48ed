"""Writes a query's rows as Parquet, or as CSV in which no cell runs as a formula."""

from pathlib import Path

from flickr_assets.storage.database import Connection, identifier, literal

_FORMULA = r"'^[\s\p{Z}\p{Cc}]*[=+\-@]'"
_ROWS_IN_GROUP = 65_536


def write_table(connection: Connection, query: str, path: Path) -> int:
    """The path's suffix gives the format. Returns the number of rows."""
    columns = [row[:2] for row in connection.execute(f"describe {query}").fetchall()]
    # A row of image features is hundreds of times as large as any other.
    group_size = _ROWS_IN_GROUP // (32 if any(kind == "FLOAT[]" for _, kind in columns) else 1)
    options = f"format parquet, row_group_size {group_size}"
    if path.suffix == ".csv":
        [(names,)] = connection.execute(
            f"select [{_defused('name')} for name in ?]", [[name for name, _ in columns]]
        ).fetchall()
        cells, quoted = [], []
        for (name, kind), heading in zip(columns, map(identifier, names), strict=True):
            cell = identifier(name)
            if kind.endswith("]") or kind.startswith(("STRUCT", "MAP")):
                cell = f"to_json({cell})::varchar"
            elif kind in ("VARCHAR", "JSON", "BLOB") or kind.startswith(("ENUM", "UNION")):
                cell = _defused(f"{cell}::varchar")
                # Or a spreadsheet that splits at semicolons would find a formula after one.
                quoted.append(heading)
            cells.append(f"{cell} as {heading}")
        query = f"select {', '.join(cells)} from ({query})"
        options = "format csv, header" + (f", force_quote ({', '.join(quoted)})" if quoted else "")
    copy = f"copy ({query}) to {literal(path)} ({options}, use_tmp_file false)"
    return int(connection.execute(copy).fetchall()[0][0])


def _defused(text: str) -> str:
    return f"if(regexp_matches({text}, {_FORMULA}), '''' || {text}, {text})"
