"""A simulator in a process of its own, so that it takes no time from the client's interpreter."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Address:
    api_url: str
    api_key: str
    group_ids: list[str]


@contextmanager
def server_process(world: str, *options: str) -> Iterator[Address]:
    """Run `python -m flickr_assets.simulator --world WORLD OPTIONS` while the block runs."""
    command = [sys.executable, "-m", "flickr_assets.simulator", "--world", world, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            if not (line := process.stdout.readline()):
                raise subprocess.CalledProcessError(process.wait(), command)
            yield Address(**json.loads(line))
        finally:
            process.terminate()
