"""The steps as Dagster assets.

They share one subsettable op. Dagster skips whatever follows a failed op, so with an op for each
asset one bad group would hold up every other group, and the warehouse too.
"""

from collections.abc import Iterator

import dagster as dg

from flickr_assets.errors import UserError
from flickr_assets.orchestration import events
from flickr_assets.orchestration.code_version import code_version
from flickr_assets.orchestration.graph import Graph
from flickr_assets.orchestration.instance import PARTITIONS, add_partitions, known_groups
from flickr_assets.orchestration.selection import Selection, chosen_groups, run_selection
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import Step

OP_NAME = "flickr_assets"
GROUPS = dg.DynamicPartitionsDefinition(name=PARTITIONS)


class RunOptions(dg.Config):
    """Options of a run. Without partitions or `groups`, it covers every group that is stale."""

    groups: list[str] | None = None
    """Ids of the groups to cover. A Flickr group's URL or new id is followed first."""
    full: bool = False
    """Read whole pools, which finds removals and edited tags."""
    max_calls: int | None = None
    """Stop the crawl after this many API calls."""


def define_assets(folder: DataFolder, graph: Graph) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=OP_NAME,
        specs=[_spec(graph, step) for step in graph.steps.values()],
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=step.name, description=check.description)
            for step in graph.steps.values()
            for check in step.checks
        ],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def assets(context: dg.AssetExecutionContext, config: RunOptions) -> Iterator[events.Reported]:
        is_partitioned = context.has_partition_key or context.has_partition_key_range
        keys = context.partition_keys if is_partitioned else config.groups
        names = {key.path[0] for key in context.selected_asset_keys}
        checked = {key.asset_key.path[0] for key in context.selected_asset_check_keys}
        failures = []
        try:
            group_ids = None if keys is None else chosen_groups(folder, keys)
            add_partitions(context.instance, known_groups(folder).values())
            selection = Selection(names | checked, group_ids, config.full, config.max_calls)
            for event in run_selection(folder, graph, selection, context.run.run_id):
                result = event.result
                if result.error:
                    failures.append(events.failure_line(result))
                    context.log.error(f"{failures[-1]}\n{event.trace}")
                if result.asset in checked:
                    yield from events.check_results(graph.steps[result.asset], result, context)
                # A group that was asked for must report, or Dagster shows it as left out.
                is_news = is_partitioned or result.group_id is None or not event.is_reused
                if result.asset in names and is_news:
                    yield events.asset_event(graph.steps[result.asset], event, folder)
        except UserError as error:
            failures.append(str(error))
        if failures:
            raise dg.Failure("\n".join(failures), allow_retries=False)

    return assets


def _spec(graph: Graph, step: Step) -> dg.AssetSpec:
    return dg.AssetSpec(
        step.name,
        deps=graph.parents[step.name],
        description=step.description + (f"\n\n```sql\n{step.query}\n```" if step.query else ""),
        group_name=step.section,
        kinds={"flickr" if step.is_pull else "duckdb" if step.query else "python"},
        code_version=code_version(step),
        partitions_def=GROUPS if step.is_per_group else None,
        skippable=True,
        metadata=events.table_descriptions(step),
    )
