"""The Dagster instance in a data folder, and its partitions: one for each group."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote

import dagster as dg
import yaml
from dagster._core.instance.ref import InstanceRef
from sqlalchemy.exc import IntegrityError

from flickr_assets.crawl.following import followed_groups
from flickr_assets.errors import UserError
from flickr_assets.importers.catalog import imported_groups
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder

PARTITIONS = "groups"

_CONFIGURATION = """\
# Written by flickr-assets, which restores it when it changes.
telemetry: {enabled: false}
nux: {enabled: false}
event_log_storage:
  module: flickr_assets.orchestration.event_log
  class: PooledEventLog
  config: {base_dir: {env: DAGSTER_HOME}}
# The folder's locks order the runs. With a limit here, killed runs would block the queue for good.
run_queue: {max_concurrent_runs: -1, dequeue_interval_seconds: 1}
"""


def prepare_home(folder: DataFolder) -> dict[str, str]:
    """Configure Dagster's home, and return the environment that points Dagster at it."""
    # It puts the path into database URLs without escaping it.
    if misread := re.search(r"\?|%[0-9A-Fa-f]{2}", str(folder.root)):
        raise UserError(
            f"Dagster cannot work under a path with {misread[0]!r} in it. Move or rename "
            f"{folder.root}."
        )
    path = folder.dagster_home / "dagster.yaml"
    if not path.exists() or path.read_text() != _CONFIGURATION:
        with replacing(path) as draft:
            draft.write_text(_CONFIGURATION)
    return {"DAGSTER_HOME": str(folder.dagster_home), "DAGSTER_DISABLE_TELEMETRY": "1"}


def open_instance(folder: DataFolder) -> dg.DagsterInstance:
    prepare_home(folder)
    event_log = {
        "module": "flickr_assets.orchestration.event_log",
        "class": "PooledEventLog",
        "config": {"base_dir": str(folder.dagster_home)},
    }
    # Dagster takes the file's path for a pattern, and would miss it under a name with brackets.
    overrides = yaml.safe_load(_CONFIGURATION) | {"event_log_storage": event_log}
    # Capturing a run's output would take the terminal away from its progress bars.
    overrides["compute_logs"] = {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
    # The first opening creates tables, which two processes must not do at once.
    with folder.lock("dagster"):
        return dg.DagsterInstance.from_ref(
            InstanceRef.from_dir(str(folder.dagster_home), overrides=overrides)
        )


def partition_key(group_id: str) -> str:
    """The group's id, unless Dagster forbids something in it."""
    if re.search(r"\.\.\.|[\x00-\x1f|]", group_id):
        return "%" + quote(group_id, safe="").replace(".", "%2E")
    return group_id


def groups_by_partition_key(folder: DataFolder) -> dict[str, str]:
    """The id of every imported or followed group, by its partition key."""
    group_ids = {*imported_groups(folder), *followed_groups(folder)}
    return {partition_key(group_id): group_id for group_id in sorted(group_ids)}


def add_partitions(instance: dg.DagsterInstance, group_ids: Iterable[str]) -> None:
    held = set(instance.get_dynamic_partitions(PARTITIONS))
    if new := [key for key in map(partition_key, group_ids) if key not in held]:
        try:
            instance.add_dynamic_partitions(PARTITIONS, new)
        except IntegrityError:
            # Another command or the sensor has just added one of them.
            for key in new:
                with suppress(IntegrityError):
                    instance.add_dynamic_partitions(PARTITIONS, [key])
