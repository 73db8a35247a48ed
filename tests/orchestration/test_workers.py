"""Local workers, and a real Dask cluster on loopback."""

import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing

import pytest
from distributed import Client

from flickr_assets.errors import UserError
from flickr_assets.orchestration import cluster
from flickr_assets.orchestration.workers import Workers
from flickr_assets.settings.running import ComputeSettings
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, free_port, query
from tests.orchestration.helpers import import_groups, themed_rows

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
    """A scheduler's address, and its two worker processes, which run in an empty directory."""
    port = free_port()
    address, elsewhere = f"tcp://127.0.0.1:{port}", tmp_path / "elsewhere"
    elsewhere.mkdir()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", *local]
    with ExitStack() as stack:
        processes = []
        for arguments in (["scheduler", "--port", str(port), *local], worker, worker):
            line = [sys.executable, "-m", "dask", *arguments]
            processes.append(stack.enter_context(subprocess.Popen(line, cwd=elsewhere)))
            stack.callback(processes[-1].kill)
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, client, processes[1:]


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
