"""A Dask cluster as an ordinary executor. Inputs and results travel with each task."""

import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from flickr_assets.errors import UserError
from flickr_assets.orchestration.code_version import package_digest

WAIT_SECONDS = 10


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """The executor, and the number of tasks that the cluster runs at once."""
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "compute.scheduler is set, but Dask is not installed. "
            "Install flickr-assets with its `cluster` extra, or remove the setting."
        ) from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UserError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
            "or remove compute.scheduler from the settings to work locally."
        ) from None
    with client, warnings.catch_warnings():
        # Dask advises workers to read their own data, and these have no disk in common.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise UserError(
                f"The scheduler at {address} has no workers. Start one: `dask worker {address}`."
            ) from None
        # Results are recorded under this machine's code version, so the workers must share it.
        for worker, digest in client.run(package_digest, on_error="return").items():
            if digest != package_digest():
                raise UserError(f"Install this version of flickr-assets on the worker {worker}.")
        yield client.get_executor(pure=False), sum(client.nthreads().values())
