"""The `suggest-tags` command, and what its ranker adds to a run.

All 18 parks are imported, less 1,000 random photos of the largest, and run. The two tagging steps'
recorded seconds, shared over the cores, stand for the ranker's part of that run: this overstates
it, since they include the paper's methods. The command is then given the 1,000 photos without
their tags, and timed beside a Python process that imports DuckDB and runs one query.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import COMMAND, real_data, report, run_measured
from flickr_assets.storage.database import open_warehouse
from flickr_assets.storage.folder import DataFolder

PARK = "cuva"
FLOOR = "import duckdb; duckdb.connect().execute('select 1').fetchall()"
SECONDS = """
select sum(seconds) from result_lineage where asset in ('tag_prediction_metrics', 'tag_ranker')
"""


def main(scratch):
    data = ("--data", scratch / "data")
    park = pl.read_csv(real_data("parks") / f"{PARK}.csv", infer_schema=False)
    park = park.unique("id", maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
    park[:1000].drop("tags").write_csv(new := scratch / "new.csv")
    park[1000:].write_csv(known := scratch / f"{PARK}.csv")
    others = [path for path in sorted(real_data("parks").glob("*.csv")) if path.stem != PARK]
    run_measured(COMMAND, "import", known, *others, *data)

    whole, _ = run_measured(COMMAND, "run", *data)
    with open_warehouse(DataFolder(scratch / "data")) as warehouse:
        [(seconds,)] = warehouse.execute(SECONDS).fetchall()
    report("run on the parks", whole, " s")
    report(
        "over the run without tagging", whole / (whole - seconds / os.cpu_count()), "×", at_most=2
    )

    commands = [
        (sys.executable, "-c", FLOOR),
        (COMMAND, "suggest-tags", "--group", PARK, new, *data),
    ]
    rounds = [[run_measured(*command)[0] for command in commands] for _ in range(7)]
    floor, suggesting = map(min, zip(*rounds, strict=True))
    report("suggest-tags on 1,000 photos", suggesting, " s")
    report("over a process that runs one query", suggesting / floor, "×", at_most=10)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        main(Path(name))
