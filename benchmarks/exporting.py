"""A whole pseudonymous export of the finished data folder given as the argument.

It is timed beside DuckDB's plain dump of the same warehouse, and then searched for every id.
"""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import polars as pl

from benchmarks.harness import COMMAND, report, run_measured


def texts_in(path):
    if path.suffix != ".parquet":
        return [path.read_text("utf-8")]
    columns = pl.read_parquet(path).select(pl.col(pl.String, pl.List(pl.String), pl.Int64))
    flat = (column.explode() if column.dtype == pl.List else column for column in columns)
    return [text for column in flat for text in column.drop_nulls().unique().cast(pl.String)]


def main(data):
    warehouse = str(data / "flickr.duckdb")
    with duckdb.connect(warehouse, read_only=True) as connection:
        query = "select photo_id from photos union select split_part(user_id, '@', 1) from users"
        ids = {identifier for (identifier,) in connection.execute(query).fetchall()}
    with TemporaryDirectory() as scratch:
        out = Path(scratch, "export")
        seconds, memory = run_measured(COMMAND, "export", "--out", out, "--data", data)
        dump = f"export database '{scratch}/dump' (format parquet)"
        program = f"import duckdb; duckdb.connect({warehouse!r}, read_only=True).execute({dump!r})"
        report("export", seconds, " s")
        report("over a plain dump", seconds / run_measured(sys.executable, "-c", program)[0], "x")
        report("peak memory", memory, " MB")
        text = "\n".join(text for path in out.iterdir() for text in texts_in(path))
    found = ids.intersection(re.findall(r"\d+", text))
    report(f"ids found in the export, of {len(ids):,}", len(found), at_most=0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
