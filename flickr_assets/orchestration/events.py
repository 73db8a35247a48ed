"""Results and table declarations, in the form in which Dagster shows them."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from flickr_assets.orchestration.engine import Event
from flickr_assets.orchestration.instance import partition_key
from flickr_assets.orchestration.sparkline import sparkline_markdown
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.ledger import Result
from flickr_assets.storage.steps import Plot, Step
from flickr_assets.storage.tables import Table

Reported = dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckResult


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


def check_results(
    step: Step, result: Result, context: dg.AssetExecutionContext
) -> Iterator[dg.AssetCheckResult]:
    for check in step.checks:
        key = dg.AssetCheckKey(dg.AssetKey(step.name), check.name)
        if check.name in result.offences and key in context.selected_asset_check_keys:
            found = result.offences[check.name]
            yield dg.AssetCheckResult(
                asset_key=step.name,
                check_name=check.name,
                passed=not found,
                severity=dg.AssetCheckSeverity["ERROR" if check.is_blocking else "WARN"],
                metadata={"found": found} if found else {},
            )


def failure_line(result: Result) -> str:
    place = f"{result.asset}, group {result.group_id}" if result.group_id else result.asset
    return f"{place}: {result.error}"


def _schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(c.name, c.type, c.description) for c in table.columns])


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return dg.MetadataValue.md(sparkline_markdown(Plot(**value)))
    return value
