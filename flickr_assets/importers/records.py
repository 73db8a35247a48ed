"""Reads stored imports into the photo, pool and group records that every source reports."""

import json
from collections.abc import Iterator

from flickr_assets.importers.catalog import Import, list_imports
from flickr_assets.importers.drafting import named_groups
from flickr_assets.importers.layout import Layout
from flickr_assets.importers.parts import KEEP_ORDER, parquet_table
from flickr_assets.storage.database import literal
from flickr_assets.storage.records import PHOTO_RECORD
from flickr_assets.storage.steps import Outcome
from flickr_assets.storage.workspace import Workspace


def raw_imports(work: Workspace) -> Outcome:
    imports = list_imports(work.folder)
    if not imports:
        return Outcome(metadata={"imports": 0})
    for found in imports:
        found.verify()
    with work.connect() as connection:
        connection.execute(KEEP_ORDER)
        work.write_query(connection, "imported_photos", photos_sql(imports))
        work.write_query(connection, "imported_pools", _union(_pool_queries(imports)))
        work.write_query(connection, "imported_groups", _groups_sql(imports))
    return Outcome(
        metadata={
            "imports": len(imports),
            "rows kept": sum(found.row_count for found in imports),
            "rows left out": sum(sum(found.left_out.values()) for found in imports),
        }
    )


def photos_sql(imports: list[Import]) -> str:
    names = [column for column in PHOTO_RECORD if column.name != "observed_at"]
    return _union(
        "select "
        + ", ".join(f"({layout.value(c.name)})::{c.type} as {c.name}" for c in names)
        + f", observed_at from {rows}"
        for layout, rows in _alike(imports)
    )


def _pool_queries(imports: list[Import]) -> Iterator[str]:
    for layout, rows in _alike(imports):
        rest = (
            f"{layout.value('photo_id')} as photo_id,"
            f" ({layout.value('added_at')})::timestamp as added_at, observed_at from {rows}"
        )
        yield f"select whole_group as group_id, {rest} where whole_group is not null"
        if layout.split_tags or "group_id" in layout.columns:
            named = f"select {named_groups(layout)} as group_id, {rest}"
            yield f"from ({named}) where group_id is not null"


def _groups_sql(imports: list[Import]) -> str:
    listed = [
        {"group_id": group, "origin": origin, "observed_at": found.imported_at}
        for found in imports
        for group, origin in found.groups.items()
    ]
    shape = '[{"group_id": "VARCHAR", "origin": "VARCHAR", "observed_at": "TIMESTAMP"}]'
    names = _union(
        f"select ({layout.value('group_id')})::varchar as group_id, observed_at,"
        f" max({layout.value('group_name')})::varchar as name from {rows} group by 1, 2"
        for layout, rows in _alike(imports)
    )
    return f"""
        select distinct group_id, name, origin, null::bigint as reported_member_count,
            null::bigint as reported_photo_count, observed_at
        from (select unnest(from_json({literal(json.dumps(listed))}, '{shape}'), recursive := true))
        left join ({names}) using (group_id, observed_at)
        order by all"""


def _alike(imports: list[Import]) -> Iterator[tuple[Layout, str]]:
    """Imports of one layout are read in one scan, which keeps a query over many files short."""
    by_layout: dict[str, list[Import]] = {}
    for found in imports:
        by_layout.setdefault(json.dumps([found.layout, len(found.header)]), []).append(found)
    for alike in by_layout.values():
        owners = [found for found in alike for _ in found.checksums]
        times = ", ".join(literal(found.imported_at) for found in owners)
        groups = ", ".join(
            "null" if found.whole_group is None else literal(found.whole_group) for found in owners
        )
        rows = (
            f"(select *, ([{times}]::timestamp[])[file_index::bigint + 1] as observed_at,"
            f" ([{groups}]::varchar[])[file_index::bigint + 1] as whole_group"
            f" from {parquet_table(part for found in alike for part in found.parts)}"
            " where left_out is null)"
        )
        yield Layout(**alike[0].layout), rows


def _union(queries: Iterator[str]) -> str:
    return " union all ".join(f"({query})" for query in queries)
