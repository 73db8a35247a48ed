"""Runs, results and table declarations, in the form in which Dagster shows them."""

import sqlite3
from collections.abc import Iterator
from typing import Any

import dagster as dg

from flickr_assets.errors import UserError
from flickr_assets.explorer.links import group_page_url
from flickr_assets.orchestration.failures import explain
from flickr_assets.orchestration.graph import Graph
from flickr_assets.orchestration.instance import (
    add_partitions,
    groups_by_partition_key,
    partition_key,
)
from flickr_assets.orchestration.recording import Event
from flickr_assets.orchestration.selection import Selection, run_selection
from flickr_assets.orchestration.sparkline import sparkline_markdown
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.ledger import Result
from flickr_assets.storage.steps import Plot, Step
from flickr_assets.storage.tables import Table

Reported = (
    dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckResult | dg.AssetCheckEvaluation
)


def logged_run(
    context: dg.OpExecutionContext, folder: DataFolder, graph: Graph, selection: Selection
) -> Iterator[Event]:
    """Run a selection inside an op. Failures are logged as they come, and raised at the end."""
    failures = []
    try:
        add_partitions(context.instance, groups_by_partition_key(folder).values())
        for event in run_selection(folder, graph, selection, context.run.run_id):
            result = event.result
            if result.error:
                failures.append(f"{result.place}: {' '.join(result.error.split())}")
                context.log.error(f"{failures[-1]}\n{event.trace}")
            yield event
        add_partitions(context.instance, groups_by_partition_key(folder).values())
    except (UserError, OSError, sqlite3.OperationalError) as error:
        failures.append(explain(error))
    if failures:
        raise dg.Failure("\n".join(failures), allow_retries=False)


def table_descriptions(step: Step) -> dict[str, Any]:
    """Each table's columns. Dagster gives the place of honour to one table an asset."""
    described: dict[str, Any] = {f"table {table.name}": _schema(table) for table in step.tables[1:]}
    if step.tables:
        described["dagster/table_name"] = step.tables[0].name
        described["dagster/column_schema"] = _schema(step.tables[0])
    return described


def asset_event(step: Step, event: Event, folder: DataFolder) -> Reported:
    result = event.result
    partition = result.group_id and partition_key(result.group_id)
    if result.error:
        return dg.AssetObservation(step.name, partition=partition, metadata={"error": result.error})

    metadata = {name: _shown(value) for name, value in result.metadata.items()}
    for table in step.tables:
        if file := result.files.get(table.name):
            is_main = table is step.tables[0]
            metadata["dagster/row_count" if is_main else f"{table.name} rows"] = file.row_count
    if result.group_id and result.status == "done" and not step.is_pull:
        metadata["explorer page"] = dg.MetadataValue.url(group_page_url(result.group_id))
    notes = {
        "skipped" if result.status == "skipped" else "note": result.reason,
        "seconds": result.seconds,
        "already up to date": event.is_reused,
        "simulated data": folder.is_simulated,
    }
    tags = {}
    if result.versions:
        tags["dagster/data_version"] = result.data_version
        tags["dagster/code_version"] = result.versions.code
    return dg.AssetMaterialization(
        step.name,
        partition=partition,
        metadata=metadata | {name: value for name, value in notes.items() if value},
        tags=tags,
    )


def check_evaluations(step: Step, result: Result) -> Iterator[dg.AssetCheckEvaluation]:
    for check in step.checks:
        if (found := result.offences.get(check.name)) is not None:
            yield dg.AssetCheckEvaluation(
                asset_key=dg.AssetKey(step.name),
                check_name=check.name,
                passed=not found,
                severity=dg.AssetCheckSeverity["ERROR" if check.is_blocking else "WARN"],
                metadata={"found": found} if found else {},
            )


def _schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(c.name, c.type, c.description) for c in table.columns])


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return dg.MetadataValue.md(sparkline_markdown(Plot(**value)))
    return value
