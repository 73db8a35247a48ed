"""The jobs behind the commands and schedules. They report the same assets as the UI's runs.

They are op jobs because an asset job must be told its partitions before it starts, and which groups
are stale is known only once the raw data has been read.
"""

from collections.abc import Callable, Iterator
from typing import Any

import dagster as dg

from flickr_assets.orchestration import events
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.orchestration.selection import Selection
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import WAREHOUSE, Step

JOBS: dict[str, tuple[str, Callable[[Step], bool]]] = {
    "crawl": ("Pulls what is new from Flickr.", lambda step: step.is_pull),
    "refresh": ("Recomputes what is stale. It never calls Flickr.", lambda step: not step.is_pull),
    "crawl_and_refresh": ("Crawls, then recomputes what that made stale.", lambda _step: True),
    "build_warehouse": ("Loads current results into flickr.duckdb.", lambda s: s.name == WAREHOUSE),
}

_OPTIONS = {
    "groups": dg.Field(
        [str],
        default_value=[],
        description="Cover only these groups. A new Flickr URL or id is followed from now on.",
    ),
    "full": dg.Field(
        bool, default_value=False, description="Read whole pools, to find removals and edits."
    ),
    "max_calls": dg.Field(
        dg.Noneable(int), default_value=None, description="Stop after this many API calls."
    ),
}


def define_job(folder: DataFolder, name: str, log_level: str = "INFO") -> dg.JobDefinition:
    description, covers = JOBS[name]

    @dg.op(name=f"{name}_op", config_schema=_OPTIONS, out={})
    def work(context: dg.OpExecutionContext) -> Iterator[events.Reported]:
        graph, options = load_graph(folder), context.op_config
        selection = Selection(
            frozenset(step.name for step in graph.steps.values() if covers(step)),
            options["groups"] or None,
            options["full"],
            options["max_calls"],
        )
        for event in events.logged_run(context, folder, graph, selection):
            if not event.is_reused:
                step = graph.steps[event.result.asset]
                yield events.asset_event(step, event, folder)
                yield from events.check_evaluations(step, event.result)

    @dg.config_mapping(config_schema=_OPTIONS)
    def run_config(options: dict[str, Any]) -> dict[str, Any]:
        return {
            "ops": {work.name: {"config": options}},
            "loggers": {"console": {"config": {"log_level": log_level}}},
        }

    @dg.job(
        name=name, description=description, config=run_config, executor_def=dg.in_process_executor
    )
    def job() -> None:
        work()

    return job
