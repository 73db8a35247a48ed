"""Two single-thread Dask workers against one, on loopback, over simulated groups.

Timed is the part of a run that the cluster does: every per-group step for 48 groups of Lin's study,
and the features of 1,500 drawn images. Each cluster first runs a few groups, to load its code. The
scheduler and the client share this machine's cores with the workers.
"""

import os
import shutil
import tempfile
from pathlib import Path

from benchmarks.harness import report, timed
from benchmarks.lin_study import import_study
from flickr_assets.images.store import import_images
from flickr_assets.orchestration.engine import materialize
from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.orchestration.workers import WORKER_ENVIRONMENT
from flickr_assets.simulator.drawing import jpeg
from flickr_assets.storage.folder import DataFolder
from tests.orchestration.helpers import dask_cluster

GROUP_COUNT, IMAGE_COUNT = 48, 1500


def run(folder, names, group_ids=None):
    events = list(materialize(folder, load_graph(folder), names, group_ids))
    assert not any(event.result.error for event in events)


def on_cluster(original, address, name):
    folder = DataFolder(shutil.copytree(original.root, original.root.with_name(name)))
    folder.settings_file.write_text(f'[compute]\nscheduler = "{address}"\n')
    return folder


def main(directory):
    study = import_study(directory / "study")
    graph = load_graph(study)
    run(study, [n for n in graph.with_upstream(["group_photos"]) if not graph.steps[n].is_pull])
    per_group = [n for n, step in graph.steps.items() if step.is_per_group and not step.is_pull]
    largest_first = list(State(study).group_digests)

    (directory / "images").mkdir()
    for number in range(IMAGE_COUNT):
        path = directory / "images" / f"flickr_{10**8 + number}.jpg"
        path.write_bytes(jpeg(str(number % 50), str(number), (240, 180)))
    pixels = DataFolder(directory / "pixels").create()
    import_images(pixels, directory / "images")

    def measure(count):
        with dask_cluster(directory, count, os.environ | WORKER_ENVIRONMENT) as (address, *_):
            groups = on_cluster(study, address, f"groups-{count}")
            images = on_cluster(pixels, address, f"images-{count}")
            run(groups, per_group, largest_first[-6:])
            chosen = largest_first[: 2 * GROUP_COUNT : 2]
            return {
                "groups": timed(lambda: run(groups, per_group, chosen))[0],
                "images": timed(lambda: run(images, ["visual_features"]))[0],
            }

    one, two = measure(1), measure(2)
    for work in one:
        report(f"{work}, one worker", one[work], " s")
        report("  two workers are faster by", one[work] / two[work], "×", at_least=1.7)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
