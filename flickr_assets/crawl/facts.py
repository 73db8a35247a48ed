"""Parses each journal of replies once, into a cache with a row for each thing that they list."""

from __future__ import annotations

import json
from pathlib import Path

import duckdb

from flickr_assets.crawl import layout
from flickr_assets.storage.database import Connection, file_literal, literal
from flickr_assets.storage.files import replacing, text_digest
from flickr_assets.storage.replies import LISTING_TYPE, row_columns_sql

_TEXT = "STRUCT(_content VARCHAR)"
_SIZES = "members VARCHAR, pool_count VARCHAR"
_ENTRY_COLUMNS = {
    "fetched_at": "DOUBLE",
    "method": "VARCHAR",
    "arguments": "STRUCT(group_id VARCHAR, user_id VARCHAR, photo_id VARCHAR)",
    "note": "STRUCT(ending VARCHAR)",
    "reply": f"""STRUCT(
        stat VARCHAR,
        photos {LISTING_TYPE},
        "group" STRUCT(name {_TEXT}, members {_TEXT}, pool_count {_TEXT}),
        groups STRUCT("group" STRUCT(nsid VARCHAR, name VARCHAR, {_SIZES})[]),
        person STRUCT(username {_TEXT}, ispro VARCHAR),
        pool STRUCT(id VARCHAR, title VARCHAR, {_SIZES})[]
    )""",
}

# One row for each thing that a reply lists, and one for a reply that lists nothing. Only one of
# the three lists is ever present. `reply.stat` is 'fail' where Flickr refused to answer.
_FACTS = f"""
    with items as (
        select
            filename, fetched_at, method, arguments, note, reply.stat, reply."group" as info,
            reply.person, unnest(coalesce(nullif(reply.photos.photo, []), [null])) as photo,
            unnest(reply.pool) as pool, unnest(reply.groups."group") as membership
        from entries
    )
    select
        journal, method, stat = 'fail' as is_refused, note.ending,
        make_timestamp((fetched_at * 1e6)::bigint) as observed_at,
        arguments.user_id as asked_user_id, arguments.photo_id as asked_photo_id,
        coalesce(arguments.group_id, pool.id, membership.nsid) as group_id,
        coalesce(info.name._content, pool.title, membership.name) as name,
        try_cast(coalesce(info.members._content, pool.members, membership.members) as bigint)
            as reported_member_count,
        try_cast(
            coalesce(info.pool_count._content, pool.pool_count, membership.pool_count) as bigint
        ) as reported_photo_count,
        person.username._content as person_name, try_cast(person.ispro as boolean) as is_pro,
        {row_columns_sql("photo")}
    from items join journals using (filename)
"""


def refresh_facts(connection: Connection, folders: layout.CrawlFolders, scratch: Path) -> int:
    """Define `journals` and `facts`, parsing only the journals that the cache lacks."""
    paths = {}
    for path in layout.journals(folders.pools, folders.people):
        status = path.stat()
        name = str(path.relative_to(folders.root))
        paths[text_digest(name, status.st_size, status.st_mtime_ns, _FACTS, _ENTRY_COLUMNS)] = path
    cache = f"read_parquet({file_literal(folders.parsed)}, hive_partitioning = false)"
    try:
        cached = {
            row[0] for row in connection.execute(f"select distinct journal from {cache}").fetchall()
        }
    except duckdb.Error:
        cached = None  # Missing or damaged: it is only a cache.
    fresh = {
        journal: _whole_lines(path, scratch / journal)
        for journal, path in paths.items()
        if journal not in (cached or ())
    }
    load_rows(
        connection,
        "journals",
        {"journal": "VARCHAR", "filename": "VARCHAR", "place": "VARCHAR", "is_open": "BOOLEAN"},
        [
            {
                "journal": journal,
                "filename": str(fresh.get(journal, path)),
                "place": path.parent.name,
                "is_open": layout.is_open(path),
            }
            for journal, path in paths.items()
        ],
    )
    if cached != paths.keys():
        kept = f"union all from {cache} where journal in (select journal from journals)"
        try:
            _define_entries(connection, list(fresh.values()))
            with replacing(folders.parsed, durable=False) as draft:
                connection.execute(
                    f"copy (from ({_FACTS}) {kept if cached else ''}) to {literal(draft)}"
                    " (format parquet)"
                )
        except duckdb.InvalidInputException as error:
            for journal, source in fresh.items():
                if source.name in str(error) and source.parent.name in str(error):
                    raise layout.damaged(paths[journal]) from None
            folders.parsed.unlink(missing_ok=True)
            raise
    connection.execute(f"create temp view facts as from {cache}")
    return len(fresh)


def _whole_lines(path: Path, copy: Path) -> Path:
    """A file with a journal's complete lines. An open one may end in a reply half written."""
    if not layout.is_open(path):
        layout.last_note(path)
        return path
    with path.open("rb") as journal, copy.open("wb") as lines:
        lines.writelines(line for line in journal if line.endswith(b"\n"))
    return copy


def _define_entries(connection: Connection, paths: list[Path]) -> None:
    if paths:
        columns = ", ".join(f"{name}: {literal(kind)}" for name, kind in _ENTRY_COLUMNS.items())
        source = f"""from read_json(
            [{", ".join(map(file_literal, paths))}], format = 'newline_delimited',
            columns = {{{columns}}}, filename = true, hive_partitioning = false
        )"""
    else:
        nothing = ", ".join(f"null::{kind} as {name}" for name, kind in _ENTRY_COLUMNS.items())
        source = f"select {nothing}, '' as filename where false"
    connection.execute(f"create temp view entries as {source}")


def load_rows(connection: Connection, table: str, types: dict[str, str], rows: list[dict]) -> None:
    connection.execute(
        f"create temp table {table} as select unnest(from_json(?, ?), recursive := true)",
        [json.dumps(rows, default=str), json.dumps([types])],
    )
