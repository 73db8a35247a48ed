"""Starts runs from Python or the command line. Dagster is loaded only if there is work to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from flickr_assets.errors import UserError
from flickr_assets.orchestration.freshness import State
from flickr_assets.storage import pixels
from flickr_assets.storage.folder import DataFolder


@dataclass(frozen=True)
class Report:
    run_id: str | None = None
    """Dagster's id of the run; None when nothing was stale."""
    failures: list[str] = field(default_factory=list)
    """Each names an asset, its group if it has one, and the cause."""


def run(folder: DataFolder, group_ids: Sequence[str] | None = None) -> Report:
    """Materialize all that is stale; per-group assets only for these groups, if any are given."""
    state = State(folder.require())
    if group_ids:
        _refuse_unknown(state, group_ids)
    if state.stale_steps(group_ids):
        return _launch(folder, "refresh", {"groups": list(group_ids or ())})
    pixels.expire(folder, state.settings)
    return Report()


def crawl(
    folder: DataFolder,
    *,
    is_full: bool = False,
    max_calls: int | None = None,
    group_ids: Sequence[str] | None = None,
) -> Report:
    """Pull what is new from Flickr into the raw data."""
    options = {"groups": list(group_ids or ()), "full": is_full, "max_calls": max_calls}
    return _launch(folder.require(), "crawl", options)


def _refuse_unknown(state: State, group_ids: Sequence[str]) -> None:
    from flickr_assets.crawl.following import followed_groups
    from flickr_assets.importers.catalog import imported_groups

    known = {*state.group_digests, *imported_groups(state.folder), *followed_groups(state.folder)}
    if unknown := [group_id for group_id in group_ids if group_id not in known]:
        raise UserError(f"There is no group {unknown[0]}. `flickr-assets status` lists the groups.")


def _launch(folder: DataFolder, name: str, options: dict[str, Any]) -> Report:
    from sqlalchemy.exc import DatabaseError

    from flickr_assets.orchestration.instance import open_instance
    from flickr_assets.orchestration.jobs import define_job

    try:
        with open_instance(folder) as instance:
            job = define_job(folder, name, log_level="CRITICAL")
            outcome = job.execute_in_process(options, instance=instance, raise_on_error=False)
    except DatabaseError as fault:
        raise UserError(
            f"Dagster cannot keep its records in {folder.dagster_home}: {fault.orig}. Check the "
            "disk's free space and run again. If they are damaged, delete that folder: only the "
            "history of runs and the schedules' on or off state are lost."
        ) from None
    if outcome.success:
        return Report(outcome.run_id)
    failure = outcome.failure_data_for_node(f"{name}_op")
    if failure and failure.user_failure_data:
        return Report(outcome.run_id, str(failure.user_failure_data.description).splitlines())
    # Dagster itself failed, or the run was interrupted. The innermost cause says most.
    error = failure.error if failure else outcome.get_run_failure_event().job_failure_data.error
    if error and error.cls_name == "DagsterExecutionInterruptedError":
        raise KeyboardInterrupt
    while error and error.cause:
        error = error.cause
    return Report(outcome.run_id, [error.message.strip() if error else "the run was stopped"])
