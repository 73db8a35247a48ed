"""Lin's study, simulated: 120 groups, 111,108 photos with vectors, K = 2..20, all metrics.

- The whole `run`, from imported files, with the compiled kernels already cached.
- A bare loop: two fresh processes call the same per-group functions on frames in memory, with no
  Dagster, SQL models, topics, files or warehouse.
- scikit-learn: two fresh processes factorize each group's stacked matrices once for each K.
- `run` after five photos join one group, here and with groups a tenth of the size.
- `run` when nothing changed, against a process that only imports Dagster.

`--without-peer` leaves out scikit-learn, which takes most of the time.
"""

import pickle
import shutil
import sys
import tempfile
import warnings
from pathlib import Path
from pkgutil import resolve_name

import loky
import polars as pl
from scipy import sparse

from benchmarks.harness import COMMAND, report, run_measured, timed
from flickr_assets.errors import Skipped
from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.inputs import group_inputs
from flickr_assets.orchestration.workers import WORKER_ENVIRONMENT
from flickr_assets.simulator import presets, truth, vectors
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.frames import conform, empty_frame
from flickr_assets.storage.steps import Group


def import_study(directory, share=1):
    """A folder with the study imported, or with that share of each group's photos."""
    directory.mkdir(parents=True)
    world, folder = presets.lin(), DataFolder(directory / "data")
    photos, features = directory / "photos.parquet", directory / "vectors.parquet"
    truth.write_import_file(world, photos)
    rows = pl.read_parquet(photos).sample(fraction=share, seed=0)
    rows.write_parquet(photos)
    kept = pl.col("photo_id").is_in(rows["id"].implode())
    vectors.theme_vectors(world).filter(kept).write_parquet(features)
    command(folder, "import", photos, "--vectors", features)
    return DataFolder(folder.root)


def command(folder, *arguments):
    return run_measured(COMMAND, *arguments, "--data", folder.root)


def run_after_a_change(folder):
    """The seconds of a run after five photos join a group of the median size."""
    rows = pl.read_parquet(folder.root.parent / "photos.parquet")
    sizes = rows["group"].value_counts().sort("count", "group")
    new = rows.filter(group=sizes["group"][len(sizes) // 2]).head(5)
    new.with_columns(id=pl.col("id") + "1").write_csv(folder.root.parent / "new.csv")
    command(folder, "import", folder.root.parent / "new.csv")
    return command(folder, "run")[0]


def in_two_processes(function, items):
    with loky.ProcessPoolExecutor(2, env=WORKER_ENVIRONMENT) as pool:
        return list(pool.map(function, items))


def analyse(path):
    steps, group_id, settings, frames = pickle.loads(path.read_bytes())
    shared = {}
    for step in steps:
        frames |= {table.name: empty_frame(table.columns).drop("group_id") for table in step.tables}
        try:
            outcome = resolve_name(step.function)(Group(group_id, settings, frames, shared))
        except Skipped:
            continue
        for table in step.tables:
            if table.name in outcome.frames:
                columns = [column for column in table.columns if column.name != "group_id"]
                made = outcome.frames[table.name].drop("group_id", strict=False)
                frames[table.name] = conform(made, columns)


def frames_of(state, step, group_id):
    inputs = group_inputs(state, step, group_id).items()
    read = {name: pl.read_parquet(r) if isinstance(r, bytes) else r for name, r in inputs}
    return {name: frame.drop("group_id", strict=False) for name, frame in read.items()}


def bare_loop(folder):
    state = State(folder)
    steps = [step for step in state.graph.steps.values() if step.is_per_group and not step.is_pull]
    paths = []
    for number, group_id in enumerate(state.group_digests):
        frames = frames_of(state, state.graph.steps["feature_matrices"], group_id)
        paths.append(folder.root.parent / f"{number}.pickle")
        paths[-1].write_bytes(pickle.dumps((steps, group_id, state.settings, frames)))
    return timed(lambda: in_two_processes(analyse, paths))[0]


def factorize(stacked):
    from sklearn.decomposition import NMF

    warnings.simplefilter("ignore")
    for k in range(2, 21):
        NMF(k, beta_loss="kullback-leibler", solver="mu", init="nndsvda").fit(stacked)


def scikit_learn(folder):
    from flickr_assets.analysis.themes.problem import Problem

    state, stacks = State(folder), []
    for group_id in state.group_digests:
        frames = frames_of(state, state.graph.steps["factorizations"], group_id)
        matrices = Problem.read(Group(group_id, state.settings, frames)).weighted().values()
        # Entries of the size of counts, since its absolute floors spoil a matrix that sums to 1.
        scaled = [matrix * (matrix.shape[0] / matrix.sum()) for matrix in matrices]
        stacks.append(sparse.hstack(scaled, format="csr"))
    return timed(lambda: in_two_processes(factorize, stacks))[0]


def main(directory):
    small = import_study(directory / "small", share=0.1)
    warm_up = DataFolder(shutil.copytree(small.root, directory / "warm-up"))
    command(warm_up, "run", "--group", pl.read_parquet(small.root.parent / "photos.parquet")[0, 0])
    full_small = command(small, "run")[0]
    report("run, groups a tenth of the size", full_small, " s")
    report("  one changed group", run_after_a_change(small) / full_small, " of it", at_most=0.2)

    study = import_study(directory / "study")
    full, megabytes = command(study, "run")
    report("run", full, " s")
    report("  peak memory, workers included", megabytes, " MB")
    report("  against the bare loop", full / bare_loop(study), "×", at_most=1.5)
    report("  one changed group", run_after_a_change(study) / full, " of it", at_most=0.2)
    idle = min(command(study, "run")[0] for _ in range(3))
    importing = min(run_measured(sys.executable, "-c", "import dagster")[0] for _ in range(3))
    report("run, nothing changed", idle, " s")
    report("  against importing Dagster", idle / importing, "×", at_most=1.25)
    if "--without-peer" not in sys.argv:
        peer = scikit_learn(study)
        report("scikit-learn, factorizations only", peer, " s")
        report("  the whole run is faster by", peer / full, "×", at_least=5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
