"""The step `raw_replies`: records of photos, pools, groups and users, as queries over facts."""

from __future__ import annotations

import html
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from flickr_assets.crawl import layout
from flickr_assets.crawl.facts import load_rows, refresh_facts
from flickr_assets.crawl.following import completeness, known_groups
from flickr_assets.crawl.steps import POOL_COMPLETENESS
from flickr_assets.storage.database import Connection
from flickr_assets.storage.steps import Outcome

if TYPE_CHECKING:
    from flickr_assets.storage.workspace import Workspace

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
            and group_id in (select group_id from known)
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
        parsed_count = refresh_facts(connection, folders, Path(scratch))
    rows = completeness(work.folder)
    names = {group.group_id: group.name for group in known_groups(work.folder)}
    load_rows(
        connection,
        "known",
        {"group_id": "VARCHAR", "name": "VARCHAR", "place": "VARCHAR"},
        [
            {"group_id": group_id, "name": names[group_id], "place": folders.pool(group_id).name}
            for group_id in (row["group_id"] for row in rows)
        ],
    )
    types = {column.name: column.type for column in POOL_COMPLETENESS.columns}
    load_rows(connection, "completeness", types, rows)
    connection.execute(f"{_VIEWS} create temp table shared as {_SHARED}")
    _name_groups(connection)
    for table, query in _QUERIES.items():
        work.write_query(connection, table, query)
    return Outcome(metadata={"journals parsed": parsed_count})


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
    load_rows(connection, "names", {"name": "VARCHAR", "plain": "VARCHAR"}, rows)
