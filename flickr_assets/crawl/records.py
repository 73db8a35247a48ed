"""The step `raw_replies`: from journals of replies to records of photos, pools, groups and users.

Each journal is parsed once, into a cache of facts. The records are queries over that cache.
"""

from __future__ import annotations

import html
import json
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from flickr_assets.crawl import layout
from flickr_assets.crawl.following import completeness, known_groups
from flickr_assets.crawl.steps import POOL_COMPLETENESS
from flickr_assets.storage.database import Connection, file_literal, literal
from flickr_assets.storage.files import replacing, text_digest
from flickr_assets.storage.replies import LISTING_TYPE, row_columns_sql
from flickr_assets.storage.steps import Outcome

if TYPE_CHECKING:
    from flickr_assets.storage.workspace import Workspace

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

_VIEWS = """
    -- A user crawled by both routes counts by the exact one.
    create temp table people as
    select * from (
        select journal, place as route, any_value(asked_user_id) as user_id,
            any_value(person_name) as user_name, any_value(is_pro) as is_pro,
            coalesce(bool_or(ending = 'finished'), false) and not is_open as is_finished,
            max(observed_at) as observed_at
        from facts join journals using (journal)
        where place in ('contexts', 'memberships') and photo_id is null
        group by journal, place, is_open
        having bool_or(not is_refused and asked_user_id is not null) or bool_or(ending = 'finished')
    )
    where user_id is not null
    qualify row_number() over (partition by user_id order by is_finished desc, route) = 1;

    create temp view pool_facts as
    select facts.*, place from facts join journals using (journal)
    where place not in ('contexts', 'memberships');

    create temp view people_facts as
    select * from facts where journal in (select journal from people where is_finished);

    -- A check confirms a removal when it does not name the pool for which it was made.
    create temp table removals as
    select known.group_id, asked_photo_id as photo_id, observed_at
    from pool_facts join known using (place)
    where asked_photo_id is not null
    group by known.group_id, asked_photo_id, observed_at
    having not coalesce(bool_or(pool_facts.group_id = known.group_id), false);

    create temp view stream_photos as
    select * from people_facts
    where method = 'people.getPublicPhotos' and photo_id is not null and photo_id not in (
        select asked_photo_id from people_facts where is_refused and asked_photo_id is not null
    );
"""

_NOT_REMOVED = """not exists (
    select 1 from removals where removals.group_id = seen.group_id
        and removals.photo_id = seen.photo_id and removals.observed_at > seen.observed_at
)"""
_LISTED = f"select * from pool_facts seen where photo_id is not null and {_NOT_REMOVED}"
_SHARED = f"""
    select * from (
        select group_id, coalesce(photo_id, asked_photo_id) as photo_id, added_at, observed_at
        from people_facts where group_id is not null
    ) seen
    where photo_id in (select photo_id from stream_photos) and {_NOT_REMOVED}
"""
_PHOTO_COLUMNS = """photo_id, user_id, user_name, title, tags, uploaded_at, taken_at, license,
    latitude, longitude, image_url, is_public, observed_at"""

_QUERIES = {
    "crawled_photos": f"""
        select {_PHOTO_COLUMNS} from ({_LISTED})
        union all select {_PHOTO_COLUMNS} from stream_photos
    """,
    "crawled_pools": f"""
        select group_id, photo_id, added_at, observed_at from ({_LISTED})
        union all select * from shared
    """,
    "crawled_groups": """
        select group_id, name, 'pool' as origin, null::bigint as reported_member_count,
            null::bigint as reported_photo_count, timestamp '1970-01-01' as observed_at
        from known
        union all
        select group_id, coalesce(plain, name), 'pool', reported_member_count, reported_photo_count,
            observed_at
        from pool_facts left join names using (name)
        where method = 'groups.getInfo' and not is_refused
        union all
        select group_id, coalesce(plain, name), 'seen', reported_member_count, reported_photo_count,
            observed_at
        from seen_groups left join names using (name)
    """,
    "crawled_users": """
        select user_id, user_name, is_pro, if(is_finished, route, null) as route, observed_at
        from people
    """,
    "crawled_streams": "select distinct asked_user_id as user_id, photo_id from stream_photos",
    "pool_completeness": "select * from completeness",
}


def parse_replies(work: Workspace) -> Outcome:
    before = layout.probe(work.folder)
    try:
        with work.connect() as connection:
            return _parse_replies(work, connection)
    except (FileNotFoundError, duckdb.IOException):
        # A crawl may run meanwhile, and renames each journal that it finishes.
        if layout.probe(work.folder) == before:
            raise
        return parse_replies(work)


def _parse_replies(work: Workspace, connection: Connection) -> Outcome:
    folders = layout.CrawlFolders(work.folder)
    work.folder.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=work.folder.scratch) as scratch:
        parsed_count = _refresh_facts(connection, folders, Path(scratch))
    rows = completeness(work.folder)
    names = {group.group_id: group.name for group in known_groups(work.folder)}
    _load(
        connection,
        "known",
        {"group_id": "VARCHAR", "name": "VARCHAR", "place": "VARCHAR"},
        [
            {"group_id": group_id, "name": names[group_id], "place": folders.pool(group_id).name}
            for group_id in (row["group_id"] for row in rows)
        ],
    )
    types = {column.name: column.type for column in POOL_COMPLETENESS.columns}
    _load(connection, "completeness", types, rows)
    connection.execute(f"{_VIEWS} create temp table shared as {_SHARED}")
    _name_groups(connection)
    for table, query in _QUERIES.items():
        work.write_query(connection, table, query)
    return Outcome(metadata={"journals parsed": parsed_count})


def _refresh_facts(connection: Connection, folders: layout.CrawlFolders, scratch: Path) -> int:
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
    _load(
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


def _name_groups(connection: Connection) -> None:
    """Define `seen_groups`, and `names`, which undoes the HTML escapes in groups' names."""
    connection.execute("""
        create temp table seen_groups as
        select group_id, unnest(max(struct_pack(
            observed_at, name, reported_member_count, reported_photo_count
        )))
        from people_facts
        where name is not null and group_id in (select group_id from shared)
        group by group_id
    """)
    escaped = connection.execute("""
        select name from (select name from seen_groups union select name from pool_facts)
        where contains(name, '&')
    """).fetchall()
    rows = [{"name": name, "plain": html.unescape(name)} for (name,) in escaped]
    _load(connection, "names", {"name": "VARCHAR", "plain": "VARCHAR"}, rows)


def _load(connection: Connection, table: str, types: dict[str, str], rows: list[dict]) -> None:
    connection.execute(
        f"create temp table {table} as select unnest(from_json(?, ?), recursive := true)",
        [json.dumps(rows, default=str), json.dumps([types])],
    )
