"""Runs a function over many items: in this process, in local workers, or on a Dask cluster."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import ExitStack
from itertools import chain, islice
from typing import TypeVar

from flickr_assets.errors import UserError
from flickr_assets.settings.crawl import KEY_VARIABLE
from flickr_assets.settings.running import ComputeSettings

Item = TypeVar("Item")
Made = TypeVar("Made")

_THREAD_LIMITS = (
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "POLARS_MAX_THREADS",
)
WORKER_ENVIRONMENT = {
    **dict.fromkeys(_THREAD_LIMITS, "1"),
    KEY_VARIABLE: "",
    # Otherwise glibc hands each large NumPy temporary back, and the next one faults in afresh.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}
_WORKER_DIED = "its worker process died, most often for lack of memory. Lower compute.workers."


class Workers:
    """Starts its processes, or its connection, only when there is work to share."""

    def __init__(self, settings: ComputeSettings) -> None:
        self._settings = settings
        self._executor: Executor | None = None
        self._count = 1
        self._cleanup = ExitStack()

    def close(self) -> None:
        self._cleanup.close()
        self._executor = None

    def map(self, function: Callable[[Item], Made], items: Iterable[Item]) -> Iterator[Made]:
        """The results in order. The first exception is raised."""
        early: dict[int, Future[Made]] = {}
        turn = 0
        for index, future in self.attempt(function, items):
            early[index] = future
            while turn in early:
                yield early.pop(turn).result()
                turn += 1

    def attempt(
        self, function: Callable[[Item], Made], items: Iterable[Item]
    ) -> Iterator[tuple[int, Future[Made]]]:
        """Each item's position and finished future, as they finish. Few items are held at once."""
        numbered: Iterator[tuple[int, Item]] = enumerate(items)
        first = list(islice(numbered, 2))
        is_local = not self._settings.scheduler
        is_alone = len(first) < (2 if is_local else 1) or (is_local and self._settings.workers == 1)
        numbered = chain(iter(first), numbered)
        del first
        if is_alone:
            yield from ((index, _call(function, item)) for index, item in numbered)
            return

        running: dict[Future[Made], tuple[int, Item]] = {}
        while True:
            executor = self._started()
            for index, item in islice(numbered, 2 * self._count - len(running)):
                running[_submit(executor, function, item)] = index, item
            if not running:
                return
            finished = wait(running, return_when=FIRST_COMPLETED).done
            if any(isinstance(future.exception(), BrokenExecutor) for future in finished):
                yield from self._retry_singly(function, running)
                running = {}
            else:
                yield from ((running.pop(future)[0], future) for future in finished)

    def _retry_singly(
        self, function: Callable[[Item], Made], running: dict[Future[Made], tuple[int, Item]]
    ) -> Iterator[tuple[int, Future[Made]]]:
        """A dead worker takes every running item with it. Only the item that killed it fails."""
        wait(running)
        self.close()
        for future, (index, item) in running.items():
            if isinstance(future.exception(), BrokenExecutor):
                future = _submit(self._started(), function, item)
            if isinstance(future.exception(), BrokenExecutor):
                self.close()
                future = Future()
                future.set_exception(UserError(_WORKER_DIED))
            yield index, future

    def _started(self) -> Executor:
        if self._executor is None and self._settings.scheduler:
            from flickr_assets.orchestration.cluster import cluster_executor

            connected = cluster_executor(self._settings.scheduler)
            self._executor, self._count = self._cleanup.enter_context(connected)
        elif self._executor is None:
            import loky

            self._count = self._settings.workers or loky.cpu_count()
            self._executor = pool = loky.ProcessPoolExecutor(
                self._count,
                initializer=_exit_with_parent,
                initargs=(os.getpid(),),
                env=WORKER_ENVIRONMENT,
            )
            self._cleanup.callback(pool.shutdown, kill_workers=True)
        assert self._executor is not None
        return self._executor


def _call(function: Callable[[Item], Made], item: Item) -> Future[Made]:
    future: Future[Made] = Future()
    try:
        future.set_result(function(item))
    except Exception as error:
        future.set_exception(error)
    return future


def _submit(executor: Executor, function: Callable[[Item], Made], item: Item) -> Future[Made]:
    try:
        return executor.submit(function, item)
    except BrokenExecutor as error:
        future: Future[Made] = Future()
        future.set_exception(error)
        return future


def _exit_with_parent(parent: int) -> None:
    """A run that is killed outright must not leave its workers behind."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
