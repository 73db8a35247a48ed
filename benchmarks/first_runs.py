"""What a new user waits for: the demo with nothing compiled yet, then the real parks and lenses."""

import os
import tempfile
from pathlib import Path

from benchmarks.harness import COMMAND, real_data, report, run_measured
from flickr_assets.storage.folder import DataFolder
from tests.helpers import query

SLOWEST = "select asset, sum(seconds) from result_lineage group by 1 order by 2 desc limit 6"


def main(directory):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(directory / "compiled")}

    def command(name, *arguments):
        return run_measured(COMMAND, *arguments, "--data", directory / name, env=environment)

    report("demo, first compilation included", command("demo", "demo")[0], " s", at_most=90)
    files = [*real_data("parks").glob("*.csv"), real_data("lenses") / "photos.csv"]
    for arguments in (["import", *files], ["run"], ["sql", "from modularity_curves where is_best"]):
        seconds, megabytes = command("real", *arguments)
        report(f"parks and lenses: {arguments[0]}", seconds, " s")
        report("  peak memory, workers included", megabytes, " MB")
    for asset, seconds in query(DataFolder(directory / "real"), SLOWEST):
        report(f"{asset}, summed over workers", seconds, " s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
