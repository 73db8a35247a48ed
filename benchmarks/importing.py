"""Importing beside DuckDB's bare copy of the same file into Parquet.

The files repeat the real rows of parks/ under new ids, as CSV and as 25-column YFCC100M lines.
Each side is a whole process, start-up included, and the best of two runs counts. Memory is the
peak resident size. The run with ten times the rows needs about 8 GB of temporary disk space.
Arguments choose among the parts: real, million, csv-growth and yfcc-growth.
"""

import shutil
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from benchmarks.harness import COMMAND, real_data, report, run_measured

ROWS = 1_000_000
FORMATS = {
    "CSV": ("photo_id as id, owner, title, dateupload, tags", "header", ""),
    "YFCC": (
        """line, photo_id, md5(photo_id::varchar), owner, 'nickname',
        make_timestamp(dateupload * 1000000) || '.0', dateupload, 'Canon+EOS+40D', encoded_title,
        null, encoded_tags, null, -122.41 + line % 997 / 100, 37.77 + line % 991 / 100, 16,
        'http://www.flickr.com/photos/' || owner || '/' || photo_id || '/',
        'http://farm4.staticflickr.com/3/' || photo_id || '_' || md5(owner)[:10] || '.jpg',
        'Attribution License', 'http://creativecommons.org/licenses/by/2.0/', line % 9000, 4,
        md5(owner)[:10], md5(owner)[11:20], 'jpg', 0""",
        "header false, delimiter '\t', quote ''",
        ", header = false, delim = '\t', quote = ''",
    ),
}


def write_file(path, name, rows):
    columns, options, _ = FORMATS[name]
    with duckdb.connect() as connection:
        connection.execute(
            """create table real as select *, row_number() over () as place,
                replace(url_encode(title), '%20', '+') as encoded_title,
                replace(url_encode(tags), '%20', ',') as encoded_tags
            from read_csv(?)""",
            [str(real_data("parks") / "*.csv")],
        )
        [(real_count,)] = connection.execute("select count(*) from real").fetchall()
        connection.execute(
            f"""set preserve_insertion_order = false; set enable_progress_bar = false;
            copy (select {columns} from (
                select *, 1000000007 + line * 4999 as photo_id from range({rows}) lines(line)
                join real on place = line % {real_count} + 1)
            ) to '{path}' (format csv, {options})"""
        )


def imported(scratch, *paths):
    shutil.rmtree(scratch / "data", ignore_errors=True)
    return run_measured(COMMAND, "import", *paths, "--data", scratch / "data")


def copied(scratch, path, name):
    query = f"copy (from read_csv('{path}'{FORMATS[name][2]})) to '{scratch}/bare.parquet'"
    return run_measured(sys.executable, "-c", f"import duckdb; duckdb.execute({query!r})")


def time_real_files(scratch):
    real = [*sorted(real_data("parks").glob("*.csv")), real_data("lenses") / "photos.csv"]
    report(f"{len(real)} real files", min(imported(scratch, *real) for _ in range(2))[0], " s")


def time_a_million(scratch):
    for name in FORMATS:
        path = scratch / "photos.txt"
        write_file(path, name, ROWS)
        runs = [(imported(scratch, path), copied(scratch, path, name)) for _ in range(2)]
        (seconds, memory), (bare_seconds, _) = map(min, zip(*runs, strict=True))
        report(f"{name}, {ROWS:,} rows ({path.stat().st_size / 1e6:.0f} MB)", seconds, " s")
        report(f"{name}, over DuckDB's bare copy", seconds / bare_seconds, "x", at_most=3)
        report(f"{name}, peak memory", memory, " MB", at_most=2000)


def grow_tenfold(scratch, name):
    path, memories = scratch / "photos.txt", []
    for rows in (ROWS, 10 * ROWS):
        write_file(path, name, rows)
        memories.append(imported(scratch, path)[1])
    report(f"{name}, peak memory at {10 * ROWS:,} rows", memories[1], " MB")
    report(f"{name}, memory at ten times the rows", memories[1] / memories[0], "x", at_most=2)


PARTS = {
    "real": time_real_files,
    "million": time_a_million,
    "csv-growth": partial(grow_tenfold, name="CSV"),
    "yfcc-growth": partial(grow_tenfold, name="YFCC"),
}

if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(directory))
