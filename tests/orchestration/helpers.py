"""A few small, uneven groups as files, and a Dask cluster on loopback."""

import random
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager

from distributed import Client

from flickr_assets.importers.store import import_files
from tests.helpers import free_port, write_csv, write_settings

SUBJECTS = [
    ["sea", "wave", "sand", "gull"],
    ["peak", "snow", "rock", "hut"],
    ["tram", "neon", "roof"],
]


def themed_rows(first_id, count):
    chance = random.Random(first_id)
    return [
        {
            "id": first_id + n,
            "owner": f"{100 + n % 3 * 10 + chance.randrange(4)}@N01",
            "title": f"Photo {n}",
            "dateupload": 1_400_000_000 + n % 3 * 30_000_000 + chance.randrange(20_000_000),
            "tags": " ".join(chance.sample(SUBJECTS[n % 3], 2)),
        }
        for n in range(count)
    ]


def import_groups(folder, directory, **groups):
    """Import rows by group, with settings that keep the fits short."""
    write_settings(folder, "[themes]\nmax_k = 4")
    import_files(folder, [write_csv(directory / f"{g}.csv", rows) for g, rows in groups.items()])


def computed(events):
    return {(event.result.asset, event.result.group_id) for event in events}


@contextmanager
def dask_cluster(directory, worker_count, environment=None):
    """A scheduler's address, a client, and the worker processes, which run in an empty folder."""
    port = free_port()
    address, elsewhere = f"tcp://127.0.0.1:{port}", tempfile.mkdtemp(dir=directory)
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", *local]
    with ExitStack() as stack:
        processes = []
        for arguments in (["scheduler", "--port", str(port), *local], *[worker] * worker_count):
            line = [sys.executable, "-m", "dask", *arguments]
            process = subprocess.Popen(
                line, cwd=elsewhere, env=environment, stderr=subprocess.DEVNULL
            )
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        with Client(address, timeout=60, set_as_default=False) as client:
            client.wait_for_workers(worker_count, timeout=60)
            yield address, client, processes[1:]
