"""Turns one source into an import that is complete, but not yet part of a data folder."""

from dataclasses import asdict

from flickr_assets.errors import UserError
from flickr_assets.importers.catalog import Import
from flickr_assets.importers.columns import find_columns
from flickr_assets.importers.layout import DATE_FIELDS, Layout
from flickr_assets.importers.options import Options
from flickr_assets.importers.parts import parquet_table, write_part
from flickr_assets.importers.receiving import NO_SPLIT_TAG, receive
from flickr_assets.importers.source import Source
from flickr_assets.importers.survey import Survey
from flickr_assets.storage.database import Connection
from flickr_assets.tags import tag_macros_sql


def draft_import(
    connection: Connection,
    source: Source,
    found: Import,
    options: Options,
) -> list[str]:
    """Fill in `found` and write its rows. Returns notes for the user."""
    layout = Layout(dict(source.columns or find_columns(source.label, source.header, options)))
    if source.format == "yfcc":
        layout.tag_style = "form"
    receive(connection, source, found, layout, options)
    notes = Survey(connection, source, found, layout, options).run()
    if source.columns is None:
        notes += _gaps(source, layout)
    # An export's own photos make a group beside the pools that they are in.
    if options.split_tags or (options.group and source.format != "export"):
        layout.columns.pop("group_id", None)
        layout.columns.pop("group_name", None)
    if options.split_tags:
        _keep_tagged(connection, source, found, layout, options)
    found.layout = asdict(layout)
    count_rows(connection, found, "split" if options.split_by or options.split_tags else "pool")
    if absent := [tag for tag in layout.split_tags if tag not in found.groups]:
        notes.append(f"No photo has the --split-tag {' or '.join(map(repr, absent))}.")
    if "group_id" in layout.columns and found.groups and source.format != "export":
        is_loose = f"left_out is null and {named_groups(layout)} is null"
        query = f"select count(*) from {parquet_table(found.parts)} where {is_loose}"
        if count := connection.execute(query).fetchall()[0][0]:
            notes.append(f"Rows that name no group, whose photos are kept in none: {count:,}.")
    return notes


def _gaps(source: Source, layout: Layout) -> list[str]:
    """What the analyses will lack, where a column with an unusual name might supply it."""
    needs = {"owners": ["user_id"], "tags": ["tags"], "dates": list(DATE_FIELDS)}
    lacking = [need for need, names in needs.items() if not layout.columns.keys() & names]
    if not lacking:
        return []
    note = f"No column gives {' or '.join(', '.join(lacking).rsplit(', ', 1))}."
    used = set(layout.columns.values())
    if unused := [name for at, name in enumerate(source.header) if name and at not in used]:
        listing = ", ".join(repr(name[:30]) for name in unused[:8])
        note += f" If one of {listing} does, import again with --column OURS=THEIRS."
    return [note]


def named_groups(layout: Layout) -> str:
    """SQL for the groups that a row names, one result row each. It is NULL for none."""
    if layout.split_tags:
        return f"unnest({layout.matching_tags()})"
    return f"({layout.value('group_id')})::varchar"


def count_rows(connection: Connection, found: Import, origin: str) -> None:
    """Record how many rows the import keeps and leaves out, and the groups that they name."""
    layout, table = Layout(**found.layout), parquet_table(found.parts)
    query = f"select left_out, count(*) from {table} group by all order by all"
    found.left_out = dict(connection.execute(query).fetchall())
    found.row_count = found.left_out.pop(None, 0)  # type: ignore[call-overload]
    found.groups = {}
    if layout.split_tags or "group_id" in layout.columns:
        query = f"select distinct {named_groups(layout)} from {table} order by all"
        found.groups = {name: origin for (name,) in connection.execute(query).fetchall() if name}


def _keep_tagged(
    connection: Connection, source: Source, found: Import, layout: Layout, options: Options
) -> None:
    if "tags" not in layout.columns:
        raise UserError(f"{source.label} has no tags to split by. Name them: --column tags=NAME.")
    connection.execute(tag_macros_sql())
    query = "select list_sort(list_distinct([clean_tag(tag) for tag in ?]))"
    [(layout.split_tags,)] = connection.execute(query, [list(options.split_tags)]).fetchall()
    is_untagged = f"coalesce(len({layout.matching_tags()}), 0) = 0"
    reason = f"coalesce(left_out, if({is_untagged}, '{NO_SPLIT_TAG}', null))"
    found.checksums = [
        write_part(connection, found, parquet_table([part]), reason) for part in found.parts
    ]
