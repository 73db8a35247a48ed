"""The warehouse step, and the tables that describe where everything came from."""

from flickr_assets.storage.glossary import GROUP_ID
from flickr_assets.storage.steps import WAREHOUSE, Step
from flickr_assets.storage.tables import Column, Table

_ASSET = Column("asset", "VARCHAR", "The asset's name in Dagster.")

ASSET_LINEAGE = Table(
    "asset_lineage",
    "One row per asset and asset that it is made from.",
    (_ASSET, _ASSET.renamed("upstream_asset", "An asset that it reads.")),
    key=("asset", "upstream_asset"),
)

COLUMN_LINEAGE = Table(
    "column_lineage",
    "One row per column and column that it is computed from.",
    (
        _ASSET,
        Column("table_name", "VARCHAR", "One of the asset's tables."),
        Column("column_name", "VARCHAR", "One of that table's columns."),
        Column("source_table", "VARCHAR", "The table read; NULL for raw data and constants."),
        Column("source_column", "VARCHAR", "The column read."),
    ),
)

RESULT_LINEAGE = Table(
    "result_lineage",
    "One row per stored result, which is an asset or one group of it, with what made it.",
    (
        _ASSET,
        GROUP_ID.renamed("group_id", "The group; NULL for an asset that covers all groups."),
        Column("status", "VARCHAR", "`done`, `skipped`, or `missing` if it never succeeded."),
        Column("reason", "VARCHAR", "Why it was skipped."),
        Column(
            "error",
            "VARCHAR",
            "Why the latest attempt failed. The other columns then describe the last good one.",
            privacy="personal",
        ),
        Column("run_id", "VARCHAR", "The Dagster run that computed it."),
        Column("computed_at", "TIMESTAMP", "When it was computed, in UTC."),
        Column("seconds", "DOUBLE", "How long that took."),
        Column("settings", "VARCHAR", "The settings that it depends on, as JSON."),
        Column("code_version", "VARCHAR", "A digest of the code or SQL that computed it."),
        Column("input_version", "VARCHAR", "A digest of the rows and raw data that it read."),
        Column("data_version", "VARCHAR", "A digest of its own rows, as Dagster shows it."),
    ),
)

WAREHOUSE_INFO = Table(
    "warehouse_info",
    "One row, about this build of the warehouse.",
    (
        Column("is_simulated", "BOOLEAN", "Whether the data is simulated, as the demo's is."),
        Column("built_at", "TIMESTAMP", "When it was built, in UTC."),
        Column("program_version", "VARCHAR", "The version of flickr-assets that built it."),
        Column("format_version", "INTEGER", "The format version of the data folder."),
    ),
)

WAREHOUSE_STEP = Step(
    WAREHOUSE,
    "`flickr.duckdb`: every table, with comments and lineage. It follows any materialization.",
    "warehouse",
    "flickr_assets.orchestration.publishing:publish_warehouse",
    tables=(ASSET_LINEAGE, COLUMN_LINEAGE, RESULT_LINEAGE, WAREHOUSE_INFO),
)
