"""The warehouse step: hands every current result, and its lineage, to a new build."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from flickr_assets import __version__
from flickr_assets.orchestration import lineage_tables
from flickr_assets.orchestration.code_version import code_version
from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.graph import Graph
from flickr_assets.sql.files import warehouse_macros
from flickr_assets.storage import builds, derived
from flickr_assets.storage.database import connect
from flickr_assets.storage.folder import FORMAT_VERSION
from flickr_assets.storage.frames import schema_of, to_parquet
from flickr_assets.storage.ledger import Result, StoredFile
from flickr_assets.storage.steps import WAREHOUSE, Metadata, Step
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.tables import Column, Table
from flickr_assets.storage.warehouse import WHOLE, Contents, build_warehouse

Row = tuple[object, ...]


def publish_warehouse(state: State) -> tuple[StoredFile, Metadata]:
    contents = [*_results(state), *_lineage(state)]
    build = build_warehouse(state.folder, contents, warehouse_macros())
    row_count = sum(file.row_count for entry in contents for file in entry.parts.values())
    metadata: Metadata = {"tables": len(contents), "megabytes": build.stat().st_size // 10**6}
    if kept := builds.prune(state.folder, build):
        metadata["kept builds"] = ", ".join(path.name for path in kept)
    return StoredFile.of(state.folder, build, builds.stated_digest(build), row_count), metadata


def _results(state: State) -> Iterator[Contents]:
    for step in state.graph.steps.values():
        if step.name == WAREHOUSE:
            continue
        results, version = state.ledger.results(step.name), code_version(step)
        # A SQL model that no longer parses declares no table, and its last good one must stay.
        declared = step.tables or [
            Table(name, step.description, ()) for r in results for name in r.files
        ]
        for table in declared:
            if table.is_internal:
                continue
            parts = {}
            for result in results:
                file = result.files.get(table.name)
                if file is None or not file.is_intact(state.folder):
                    continue
                if result.versions and result.versions.code != version:
                    stored = _as_stored(table, state.folder.root / file.path)
                    if step.is_per_group and stored.column_names != table.column_names:
                        continue
                    table = table if step.is_per_group else stored
                parts[result.group_id or WHOLE] = file
            yield Contents(table, parts)


def _as_stored(table: Table, path: Path) -> Table:
    """A table with the columns that earlier code gave it."""
    with connect() as connection:
        rows = connection.execute(f"describe {StoredTable(table, (path,)).query}").fetchall()
    known = {column.name: column for column in table.columns}
    columns = (replace(known.get(name, Column(name, "", "")), type=kind) for name, kind, *_ in rows)
    return replace(table, columns=tuple(columns))


def _lineage(state: State) -> Iterator[Contents]:
    graph, now = state.graph, datetime.now(UTC).replace(tzinfo=None)
    rows: dict[Table, list[Row]] = {
        lineage_tables.ASSET_LINEAGE: [(n, p) for n in graph.steps for p in graph.parents[n]],
        lineage_tables.COLUMN_LINEAGE: list(_column_rows(graph)),
        lineage_tables.RESULT_LINEAGE: [
            _result_row(result) for result in state.ledger.results() if result.asset != WAREHOUSE
        ],
        lineage_tables.WAREHOUSE_INFO: [
            (state.folder.is_simulated, now, __version__, FORMAT_VERSION)
        ],
    }
    draft = derived.drafts_directory(state.folder) / "lineage"
    for table, values in rows.items():
        draft.write_bytes(to_parquet(pl.DataFrame(values, schema_of(table.columns), orient="row")))
        yield Contents(table, {WHOLE: derived.keep(state.folder, table, None, draft, len(values))})


def _column_rows(graph: Graph) -> Iterator[Row]:
    for step in graph.steps.values():
        for table in step.tables:
            for column in table.columns:
                sources: list[Row] = [
                    tuple(name.split(".", 1)) for name in _sources(graph, step, table, column)
                ]
                for source in sources or [(None, None)]:
                    yield step.name, table.name, column.name, *source


def _sources(graph: Graph, step: Step, table: Table, column: Column) -> tuple[str, ...]:
    namesakes = tuple(
        f"{name}.{column.name}"
        for name in step.all_inputs
        if step.query is None and column.name in graph.tables[name].column_names
    )
    return column.sources or namesakes or table.sources


def _result_row(result: Result) -> Row:
    versions = result.versions
    return (
        result.asset,
        result.group_id,
        result.status,
        result.reason or None,
        result.error,
        result.run_id,
        result.computed_at and datetime.fromisoformat(result.computed_at),
        result.seconds,
        versions and versions.settings,
        versions and versions.code,
        versions and versions.inputs,
        versions and result.data_version,
    )
