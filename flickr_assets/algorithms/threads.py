"""Threads for the numerical code, used so that their number never changes a result."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from typing import Any

import numba
from threadpoolctl import ThreadpoolController


@contextmanager
def thread_map(task_count: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """A `map` over as many threads as NUMBA_NUM_THREADS allows."""
    thread_count = min(task_count, numba.config.NUMBA_NUM_THREADS)  # type: ignore[attr-defined]
    if thread_count < 2:
        yield map
    else:
        with ThreadPoolExecutor(thread_count) as pool:
            yield pool.map


def one_blas_thread() -> AbstractContextManager[Any]:
    """BLAS splits its sums by the number of threads, which would change their rounding."""
    return _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()
