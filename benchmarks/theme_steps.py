"""What the theme steps cost around the fit, K = 2..20, and how they grow.

The four steps run in memory with default settings. CPU time inside `fit_themes` is split into the
sweep and the refits behind stability and the noise test; all the rest is glue. The large groups are
simulated: 12 subjects, an owner for every 20 photos, a tag for every 10, and 7 tags a photo.
Their peak memory is that of a fresh process, which keeps every step's tables to the end.
"""

import sys
import time
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.harness import report, run_measured
from benchmarks.parks import park_photos
from flickr_assets.analysis.themes import problem
from tests.themes.helpers import START, photos_of, run_steps


def simulated_group(size, subjects=12):
    random = np.random.default_rng(0)
    subject = random.integers(subjects, size=size)

    def draw(count):
        """Some values are far more common than others, and most belong to the photo's subject."""
        own = np.where(random.random(size) < 0.8, subject, random.integers(subjects, size=size))
        return pl.Series((count / subjects * random.random(size) ** 3).astype(int) * subjects + own)

    days = (subject * 300 + random.integers(1500, size=size)).astype("timedelta64[D]")
    tags = pl.DataFrame({f"{n}": "tag" + draw(size // 10).cast(str) for n in range(7)})
    photos = tags.select(
        photo_id=(pl.int_range(size) + 10**10).cast(str),
        user_id=draw(size // 20).cast(str) + "@N00",
        uploaded_at=np.datetime64(START, "us") + days,
        tags=pl.concat_list(pl.all()).list.unique().list.sort(),
    )
    return pl.concat([photos_of([]), photos], how="diagonal")


def costs(photos):
    """CPU seconds of the sweep, the refits and the glue."""
    fit_themes, fits = problem.fit_themes, []

    def timed_fit(*arguments, **options):
        start = time.process_time()
        sweep = fit_themes(*arguments, **options)
        fits.append(time.process_time() - start)
        return sweep

    start = time.process_time()
    with patch.object(problem, "fit_themes", timed_fit):
        run_steps(photos)
    return np.array([fits[0], sum(fits[1:]), time.process_time() - start - sum(fits)])


def main():
    park = park_photos("redw")
    run_steps(park.head(100))
    for size in (100, 1000, len(park)):
        sample = park.sample(size, seed=0).sort("photo_id")
        sweep, refits, glue = np.min([costs(sample) for _ in range(3)], axis=0)
        report(f"{size} photos, sweep", 1000 * sweep, " ms")
        report(f"{size} photos, refits against the sweep", refits / sweep, "×")
        report(f"{size} photos, glue against the sweep", glue / sweep, "×")

    command = (sys.executable, "-m", "benchmarks.theme_steps")
    small, _ = run_measured(*command, 100_000)
    large, megabytes = run_measured(*command, 1_000_000)
    report("1M simulated photos, time", large, " s")
    report("1M simulated photos, time against 100,000", large / small, "×", at_most=12)
    report("1M simulated photos, peak memory", megabytes, " MB", at_most=4000)


if __name__ == "__main__":
    if sys.argv[1:]:
        run_steps(simulated_group(int(sys.argv[1])))
    else:
        main()
