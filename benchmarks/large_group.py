"""One simulated group of a million photos, through the whole `run`, against a tenth of it."""

import tempfile
from pathlib import Path

from benchmarks.harness import COMMAND, report, run_measured
from flickr_assets.simulator import presets, truth


def run_group(directory, photo_count):
    photos, data = directory / f"{photo_count}.parquet", directory / str(photo_count)
    truth.write_import_file(presets.one_group(photo_count), photos)
    run_measured(COMMAND, "import", photos, "--data", data)
    return run_measured(COMMAND, "run", "--data", data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tenth, _ = run_group(Path(scratch), 100_000)
        seconds, megabytes = run_group(Path(scratch), 1_000_000)
    report("run", seconds, " s")
    report("  against a tenth of the photos", seconds / tenth, "×", at_most=10)
    report("  peak memory", megabytes, " MB", at_most=4000)
