"""The real command in a process of its own, which can be killed or starved at a chosen point.

Processes are forked from one that has Dagster imported, which saves seconds on each.
"""

import multiprocessing
import os
import resource
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "flickr_assets.cli.main",
        "flickr_assets.orchestration.jobs",
        "flickr_assets.orchestration.event_log",
        "flickr_assets.importers.store",
        "flickr_assets.sql.models",
        "flickr_assets.analysis.themes.summaries",
        "flickr_assets.analysis.topics.model",
        "flickr_assets.analysis.tagging.evaluation",
    ]
)
_CHANGES = ("os.rename", "os.remove", "os.symlink", "os.mkdir", "shutil.copyfile", "shutil.rmtree")


@dataclass
class Ended:
    code: int
    output: str

    @property
    def was_killed(self):
        return self.code == -signal.SIGKILL


class Command:
    """A point is (n, text): just before the nth change to a path that has the text in it.

    At `kill_at` the process gets kill -9. From `full_at` on, writes past a file's first few
    kilobytes fail, as they do on a full disk.
    """

    def __init__(self, folder, *arguments, kill_at=None, full_at=None):
        handle, self._log = tempfile.mkstemp(dir=folder.root.parent, suffix=".log")
        os.close(handle)
        line = [*map(str, arguments), "--data", str(folder.root)]
        self._process = _CONTEXT.Process(
            target=_run, args=(line, dict(os.environ), self._log, kill_at, full_at)
        )
        self._process.start()

    def wait(self):
        self._process.join()
        output = Path(self._log).read_text()
        assert "Traceback" not in output, output
        return Ended(self._process.exitcode, output)


def command(folder, *arguments, **faults):
    return Command(folder, *arguments, **faults).wait()


def succeed(folder, *arguments):
    ended = command(folder, *arguments)
    assert ended.code == 0, ended.output
    return ended.output


def _run(line, environment, log, kill_at, full_at):
    from flickr_assets.cli.main import main

    os.environ.clear()
    os.environ.update(environment)
    for stream in (1, 2):
        os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
    if kill_at:
        _at_point(*kill_at, lambda: os.kill(os.getpid(), signal.SIGKILL))
    if full_at:
        _at_point(*full_at, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5_000, 5_000)))
    sys.argv = ["flickr-assets", *line]
    main()


def _at_point(left, text, action):
    def count(event, arguments):
        nonlocal left
        if event in _CHANGES and text in str(arguments) and not (left := left - 1):
            action()

    sys.addaudithook(count)
