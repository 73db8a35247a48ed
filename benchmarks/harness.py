"""What every benchmark shares: real data, timing, peak memory, and a figure beside its target."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("flickr-assets"))


def real_data(name):
    """A folder of real Flickr data. None ships with the project: see docs/performance.md."""
    root = os.environ.get("FLICKR_BENCHMARK_DATA")
    if not root or not (Path(root) / name).exists():
        sys.exit(f"Set FLICKR_BENCHMARK_DATA to the folder that holds {name}/.")
    return Path(root) / name


def timed(function, repeats=1):
    """The shortest time of several calls, in seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_measured(*command, **options):
    """Run a command to its end: its seconds, and the peak memory of it and its children in MB."""
    start = time.perf_counter()
    process = psutil.Popen([str(part) for part in command], stdout=subprocess.DEVNULL, **options)
    peak, ended = 0, threading.Event()

    def watch():
        nonlocal peak
        while not ended.wait(0.05):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))

    threading.Thread(target=watch, daemon=True).start()
    # Popen's own wait blocks, where psutil's polls and would round short times up.
    code = os.waitstatus_to_exitcode(os.waitpid(process.pid, 0)[1])
    seconds = time.perf_counter() - start
    ended.set()
    if code:
        sys.exit(f"{command} exited with {code}.")
    return seconds, peak / 1e6


def report(what, value, unit="", *, at_least=None, at_most=None):
    """Print one figure, with its target and whether it is met."""
    verdict = ""
    if at_least is not None:
        verdict = f"  target >= {at_least:g}{unit}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"  target <= {at_most:g}{unit}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{what}: {value:.4g}{unit}{verdict}", flush=True)
