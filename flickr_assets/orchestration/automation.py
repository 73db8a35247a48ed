"""All definitions, with the crawl schedules and the sensor that keeps the warehouse current."""

from datetime import time
from typing import get_args

import dagster as dg

from flickr_assets.crawl.following import followed_groups
from flickr_assets.orchestration.assets import define_assets
from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.orchestration.instance import add_partitions, groups_by_partition_key
from flickr_assets.orchestration.jobs import JOBS, define_job
from flickr_assets.settings.running import Weekday
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import WAREHOUSE


def define_all(folder: DataFolder) -> dg.Definitions:
    graph = load_graph(folder)
    times = folder.settings().schedule
    jobs = {name: define_job(folder, name) for name in JOBS}

    def schedule(name: str, at: time, day: int | str, is_full: bool) -> dg.ScheduleDefinition:
        return dg.ScheduleDefinition(
            name=name,
            job=jobs["crawl_and_refresh"],
            cron_schedule=f"{at.minute} {at.hour} * * {day}",
            execution_timezone=times.timezone.key,
            execution_fn=lambda _context: _crawl_request(folder, is_full),
        )

    return dg.Definitions(
        assets=[define_assets(folder, graph)],
        jobs=list(jobs.values()),
        schedules=[
            schedule("daily_crawl", times.daily_at, "*", is_full=False),
            schedule(
                "weekly_full_crawl",
                times.weekly_at,
                get_args(Weekday).index(times.weekly_on),
                is_full=True,
            ),
        ],
        sensors=[_keep_current(folder, jobs["build_warehouse"])],
        executor=dg.in_process_executor,
    )


def _crawl_request(folder: DataFolder, is_full: bool) -> dg.RunRequest | dg.SkipReason:
    if not followed_groups(folder):
        return dg.SkipReason("No group is followed. Add one with `flickr-assets add`.")
    return dg.RunRequest(run_config={"full": is_full})


def _keep_current(folder: DataFolder, job: dg.JobDefinition) -> dg.SensorDefinition:
    @dg.sensor(job=job, minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
    def keep_warehouse_current(
        context: dg.SensorEvaluationContext,
    ) -> dg.RunRequest | dg.SkipReason:
        """Adds a partition for each new group, and rebuilds the warehouse when it falls behind."""
        add_partitions(context.instance, groups_by_partition_key(folder).values())
        state = State(folder)
        if not state.ledger.results() or folder.is_locked("build"):
            return dg.SkipReason("Nothing is materialized yet, or a run is at work.")
        wanted = state.versions(state.graph.steps[WAREHOUSE], None)
        built = state.ledger.get(WAREHOUSE)
        if built and built.versions == wanted:
            return dg.SkipReason("The warehouse is up to date.")
        # One request for each state: a build that fails is not tried again every few seconds.
        return dg.RunRequest(run_key=f"{wanted.inputs}-{built and built.computed_at}")

    return keep_warehouse_current
