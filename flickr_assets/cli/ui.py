"""The `ui` command."""

import os
import signal
import sys
from typing import Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.storage.folder import FOLDER_VARIABLE, DataFolder


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on loopback.")] = 3000,
    data: Data = None,
) -> None:
    """Start Dagster's web server and daemon on loopback.

    Schedules run, and the warehouse follows each materialization, for as long as this does.

    Example: flickr-assets ui --port 3000
    """
    from flickr_assets.orchestration import instance

    folder = DataFolder(data)
    folder.create(simulated=folder.is_simulated).settings()
    with instance.open_instance(folder) as opened:
        instance.add_partitions(opened, instance.groups_by_partition_key(folder).values())

    print(f"Dagster is starting at http://127.0.0.1:{port}. Stop it with Ctrl+C.", flush=True)
    environment = os.environ | instance.prepare_home(folder) | {FOLDER_VARIABLE: str(folder.root)}
    options = ["--host", "127.0.0.1", "--port", str(port), "--log-level", "warning"]
    # Dagster reads .env and imports code from wherever it starts.
    os.chdir(folder.dagster_home)
    # A shell's `&` makes it ignore SIGINT, and Dagster would then ignore SIGTERM too.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Dagster would advise `dg dev`, which needs a project folder.
    python = [sys.executable, "-W", "ignore:Function `dev_command`"]
    command = [*python, "-m", "dagster", "dev", "-m", "flickr_assets.definitions", *options]
    os.execve(sys.executable, command, environment)
