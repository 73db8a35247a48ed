"""One group's steps, packed to run the same here, in a worker or on a cluster."""

import time
from dataclasses import dataclass, field
from functools import cache
from pkgutil import resolve_name

import polars as pl
from threadpoolctl import ThreadpoolController

from flickr_assets.errors import Skipped
from flickr_assets.orchestration.failures import Failure
from flickr_assets.settings import Settings
from flickr_assets.storage.frames import conform, empty_frame, to_parquet
from flickr_assets.storage.steps import Group, Metadata, Outcome, Step

Rows = dict[str, pl.DataFrame | bytes]
"""By table, each as a frame or as the Parquet in which it is stored."""


@dataclass(frozen=True)
class GroupTask:
    group_id: str
    settings: Settings
    steps: list[Step]
    inputs: Rows
    """What the steps read, and do not make for one another."""
    skipped: set[str]
    """Those of the inputs that were skipped for this group."""


@dataclass
class Product:
    seconds: float = 0.0
    reason: str | None = None
    """Why the group was skipped."""
    tables: dict[str, tuple[bytes, int]] = field(default_factory=dict)
    """Parquet, and its number of rows."""
    metadata: Metadata = field(default_factory=dict)


def compute_group(task: GroupTask) -> dict[str, Product | Failure]:
    """What each step made. A step is left out if one that it reads has failed."""
    rows, skipped = dict(task.inputs), set(task.skipped)
    shared: dict[object, object] = {}
    products: dict[str, Product | Failure] = {}
    for step in task.steps:
        if not rows.keys() >= set(step.all_inputs):
            continue
        try:
            is_skipped = bool(skipped.intersection(step.inputs))
            product = Product(reason="") if is_skipped else _compute(step, task, rows, shared)
        except Exception as error:
            products[step.name] = Failure.of(error)
            continue
        products[step.name] = product
        for table in step.tables:
            made = product.tables.get(table.name)
            rows[table.name] = made[0] if made else empty_frame(table.columns)
            if product.reason is not None:
                skipped.add(table.name)
    return products


def _compute(step: Step, task: GroupTask, rows: Rows, shared: dict[object, object]) -> Product:
    function, pools = resolve_name(step.function), _thread_pools(step.function)
    start = time.perf_counter()
    names = (*step.all_inputs, *(table.name for table in step.tables if table.is_history))
    frames = {name: _frame(rows[name]) for name in names}
    try:
        # BLAS rounds differently on several threads, and results must not depend on where they ran.
        with pools.limit(limits=1, user_api="blas"):
            outcome: Outcome = function(Group(task.group_id, task.settings, frames, shared))
    except Skipped as skipped:
        return Product(time.perf_counter() - start, reason=str(skipped))

    declared = {table.name: table for table in step.tables}
    tables = {}
    for name, frame in outcome.frames.items():
        if frame.height or declared[name].is_history:
            named = frame.with_columns(group_id=pl.lit(task.group_id))
            tables[name] = to_parquet(conform(named, declared[name].columns)), frame.height
    return Product(time.perf_counter() - start, None, tables, outcome.metadata)


@cache
def _thread_pools(_function: str) -> ThreadpoolController:
    """Found anew for each function, since its module may load another library."""
    return ThreadpoolController()


def _frame(rows: pl.DataFrame | bytes) -> pl.DataFrame:
    frame = pl.read_parquet(rows) if isinstance(rows, bytes) else rows
    return pl.DataFrame([column for column in frame if column.name != "group_id"])
