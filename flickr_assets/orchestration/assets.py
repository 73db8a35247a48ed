"""The steps as Dagster assets.

They share one subsettable op. Dagster skips whatever follows a failed op, so with an op for each
asset one bad group would hold up every other group, and the warehouse too.
"""

from collections.abc import Iterator

import dagster as dg

from flickr_assets.orchestration import events
from flickr_assets.orchestration.code_version import code_version
from flickr_assets.orchestration.graph import Graph
from flickr_assets.orchestration.instance import PARTITIONS
from flickr_assets.orchestration.selection import Selection
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import Step

GROUPS = dg.DynamicPartitionsDefinition(name=PARTITIONS)


def define_assets(folder: DataFolder, graph: Graph) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name="flickr_assets",
        specs=[_spec(graph, step) for step in graph.steps.values()],
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=step.name, description=check.description)
            for step in graph.steps.values()
            for check in step.checks
        ],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def assets(context: dg.AssetExecutionContext) -> Iterator[events.Reported]:
        is_partitioned = context.has_partition_key or context.has_partition_key_range
        checks = context.selected_asset_check_keys
        keys = {*context.selected_asset_keys, *(check.asset_key for check in checks)}
        selection = Selection(
            frozenset(key.path[0] for key in keys),
            context.partition_keys if is_partitioned else None,
        )
        # What is fresh reports too, or Dagster would show it as left out.
        for event in events.logged_run(context.op_execution_context, folder, graph, selection):
            step = graph.steps[event.result.asset]
            yield events.asset_event(step, event, folder)
            for found in events.check_evaluations(step, event.result):
                if found.asset_check_key in checks:
                    yield dg.AssetCheckResult(
                        asset_key=found.asset_key,
                        check_name=found.check_name,
                        passed=found.passed,
                        severity=found.severity,
                        metadata=found.metadata,
                    )

    return assets


def _spec(graph: Graph, step: Step) -> dg.AssetSpec:
    return dg.AssetSpec(
        step.name,
        deps=_dependencies(graph, step),
        description=step.description + (f"\n\n```sql\n{step.query}\n```" if step.query else ""),
        group_name=step.section,
        kinds={"flickr" if step.is_pull else "duckdb" if step.query else "python"},
        code_version=code_version(step),
        partitions_def=GROUPS if step.is_per_group else None,
        skippable=True,
        metadata=events.table_descriptions(step),
    )


def _dependencies(graph: Graph, step: Step) -> list[str]:
    """A backfill leaves out what it cannot reach from the pools along partitioned assets alone."""
    parents = graph.parents[step.name]
    is_first = step.is_per_group and not any(graph.steps[name].is_per_group for name in parents)
    return [*parents, "raw_pools"] if is_first and not step.is_pull else parents
