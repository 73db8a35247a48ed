"""Starts runs from Python or the command line. Dagster is loaded only if there is work to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from flickr_assets.errors import UserError
from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.graph import Graph, load_graph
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
    if stale := state.stale_steps(group_ids):
        return _launch(folder, state.graph, stale, {"groups": group_ids and list(group_ids)})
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
    graph = load_graph(folder.require())
    pulls = [name for name, step in graph.steps.items() if step.is_pull]
    options = {"groups": group_ids and list(group_ids), "full": is_full, "max_calls": max_calls}
    return _launch(folder, graph, pulls, options)


def _refuse_unknown(state: State, group_ids: Sequence[str]) -> None:
    from flickr_assets.crawl.following import followed_groups
    from flickr_assets.importers.catalog import imported_groups

    known = {*state.group_digests, *imported_groups(state.folder), *followed_groups(state.folder)}
    if unknown := [group_id for group_id in group_ids if group_id not in known]:
        raise UserError(f"There is no group {unknown[0]}. `flickr-assets status` lists the groups.")


def _launch(folder: DataFolder, graph: Graph, names: list[str], options: dict[str, Any]) -> Report:
    import dagster as dg

    from flickr_assets.orchestration.assets import OP_NAME, define_assets
    from flickr_assets.orchestration.instance import open_instance

    job = dg.Definitions([define_assets(folder, graph)]).resolve_implicit_global_asset_job_def()
    with open_instance(folder) as instance:
        outcome = job.execute_in_process(
            run_config={
                "ops": {OP_NAME: {"config": options}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            instance=instance,
            asset_selection=[dg.AssetKey(name) for name in names],
            raise_on_error=False,
        )
    if outcome.success:
        return Report(outcome.run_id)
    failure = outcome.failure_data_for_node(OP_NAME)
    if failure and failure.user_failure_data:
        return Report(outcome.run_id, str(failure.user_failure_data.description).splitlines())
    # Dagster itself failed, or the run was interrupted. The innermost cause says most.
    error = failure.error if failure else outcome.get_run_failure_event().job_failure_data.error
    while error and error.cause:
        error = error.cause
    return Report(outcome.run_id, [error.message.strip() if error else "the run was stopped"])
