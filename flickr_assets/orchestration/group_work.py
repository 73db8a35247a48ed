"""One group's share of a step, packed to run the same here, in a worker or on a cluster."""

import time
from dataclasses import dataclass, field
from pkgutil import resolve_name

import polars as pl
from threadpoolctl import ThreadpoolController

from flickr_assets.errors import Skipped
from flickr_assets.settings import Settings
from flickr_assets.storage.frames import conform, to_parquet
from flickr_assets.storage.steps import Group, Metadata, Outcome, Step


@dataclass(frozen=True)
class GroupTask:
    step: Step
    group_id: str
    settings: Settings
    inputs: dict[str, pl.DataFrame | bytes]
    """Each as a frame, or as the Parquet in which it is stored."""


@dataclass
class GroupProduct:
    seconds: float = 0.0
    reason: str | None = None
    """Why the group was skipped."""
    tables: dict[str, tuple[bytes, int]] = field(default_factory=dict)
    """Parquet, and its number of rows."""
    metadata: Metadata = field(default_factory=dict)


_thread_pools: dict[str, ThreadpoolController] = {}


def compute_group(task: GroupTask) -> GroupProduct:
    function = resolve_name(task.step.function)
    if task.step.function not in _thread_pools:
        _thread_pools[task.step.function] = ThreadpoolController()
    start = time.perf_counter()
    frames = {
        name: (pl.read_parquet(rows) if isinstance(rows, bytes) else rows).drop(
            "group_id", strict=False
        )
        for name, rows in task.inputs.items()
    }
    try:
        # BLAS rounds differently on several threads, and results must not depend on where they ran.
        with _thread_pools[task.step.function].limit(limits=1, user_api="blas"):
            outcome: Outcome = function(Group(task.group_id, task.settings, frames))
    except Skipped as skipped:
        return GroupProduct(time.perf_counter() - start, reason=str(skipped))

    declared = {table.name: table for table in task.step.tables}
    tables = {}
    for name, frame in outcome.frames.items():
        if frame.height or declared[name].is_history:
            rows = conform(
                frame.with_columns(group_id=pl.lit(task.group_id)), declared[name].columns
            )
            tables[name] = to_parquet(rows), frame.height
    return GroupProduct(time.perf_counter() - start, None, tables, outcome.metadata)
