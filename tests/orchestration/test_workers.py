"""Local workers, and a real Dask cluster on loopback."""

import os
import threading
import time
from contextlib import closing

import pytest

from flickr_assets.errors import UserError
from flickr_assets.orchestration import cluster
from flickr_assets.orchestration.workers import Workers
from flickr_assets.settings.running import ComputeSettings
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, free_port, query
from tests.orchestration.helpers import dask_cluster, import_groups, themed_rows

RESULTS = ("factorizations", "theme_photos", "tag_prediction_metrics", "visual_features")


def dies_on_three(number):
    return os._exit(9) if number == 3 else number


def api_key(_item):
    return os.environ.get("FLICKR_API_KEY")


def test_a_dying_worker_fails_only_the_item_that_killed_it():
    with closing(Workers(ComputeSettings(workers=2))) as workers:
        futures = dict(workers.attempt(dies_on_three, range(8)))
    assert "died" in str(futures.pop(3).exception())
    assert {index: future.result() for index, future in futures.items()} == {n: n for n in futures}
    assert len(futures) == 7


def test_workers_answer_in_order_and_never_get_the_key(monkeypatch):
    monkeypatch.setenv("FLICKR_API_KEY", "secret")
    with closing(Workers(ComputeSettings(workers=2))) as workers:
        assert list(workers.map(abs, range(-20, 0))) == list(range(20, 0, -1))
        assert not any(workers.map(api_key, range(4)))


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "WAIT_SECONDS", 0.3)
    address = f"tcp://127.0.0.1:{free_port()}"
    with pytest.raises(UserError, match=f"No Dask scheduler answers at {address}"):
        list(Workers(ComputeSettings(scheduler=address)).map(abs, [1]))


@pytest.fixture
def dask(tmp_path):
    with dask_cluster(tmp_path, 2) as started:
        yield started


def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(dask, tmp_path):
    from PIL import Image

    from flickr_assets.images.store import import_images

    address, client, workers = dask
    (tmp_path / "images").mkdir()
    for n in range(40):
        picture = Image.radial_gradient("L").rotate(n, fillcolor=6 * n).resize((64, 48 + n))
        picture.save(tmp_path / "images" / f"flickr_{10_000_000 + n}.jpg")
    local, remote = (DataFolder(tmp_path / name).create() for name in ("local", "remote"))
    for folder in (local, remote):
        import_groups(
            folder, tmp_path, **{f"g{n}": themed_rows(n * 10_000_000, 60) for n in range(1, 6)}
        )
        import_images(folder, tmp_path / "images")
    remote.settings_file.write_text(remote.settings_file.read_text() + f'scheduler = "{address}"\n')

    def kill_a_busy_worker():
        pids = client.run(os.getpid)
        while client.status == "running":
            for worker, keys in client.processing().items():
                if any("compute_group" in str(key) for key in keys):
                    next(w for w in workers if w.pid == pids[worker]).kill()
                    return
            time.sleep(0.01)

    threading.Thread(target=kill_a_busy_worker, daemon=True).start()
    build(remote)
    build(local)
    assert sum(worker.poll() is not None for worker in workers) == 1
    for table in RESULTS:
        rows = f"from {table} order by all"
        assert query(remote, rows) == query(local, rows) != []
