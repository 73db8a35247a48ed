"""Takes people and photos out of the stored imports, and keeps them out of new ones."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from flickr_assets.importers import catalog
from flickr_assets.importers.catalog import Import
from flickr_assets.importers.drafting import count_rows
from flickr_assets.importers.layout import Layout
from flickr_assets.importers.parts import connect_for_import, parquet_table, write_part
from flickr_assets.importers.receiving import PURGED
from flickr_assets.storage.blocklist import ID_IN_TEXT, SHORTEST_MENTION, Blocklist, mentioned_id
from flickr_assets.storage.database import Connection, literal
from flickr_assets.storage.folder import DataFolder
from flickr_assets.tags import tag_macros_sql

_FREE_TEXT = {"title", "tags", "machine_tags", "user_name", "image_url", "group_id", "group_name"}


def photos_of(folder: DataFolder, user_ids: set[str]) -> set[str]:
    """The photos that any import gives to these users. The caller holds the import lock."""
    with _verified(folder) as (connection, imports):
        return {id for found in imports for id in _photos_of(connection, found, user_ids)}


def remove(folder: DataFolder, user_ids: set[str], photo_ids: set[str]) -> None:
    """Blank their rows, and cut their ids out of other rows' text and out of file names."""
    with _verified(folder) as (connection, imports):
        for found in imports:
            _remove_from(connection, found, user_ids, photo_ids)


def withhold(connection: Connection, found: Import, blocklist: Blocklist) -> None:
    """Take what was purged before out of an import that is still a draft."""
    layout = Layout(**found.layout)
    owned = f"select {layout.value('photo_id')} as photo, ({layout.value('user_id')})::varchar"
    rows = f"({owned} as owner from {parquet_table(found.parts)})"
    user_ids = _texts(
        connection,
        f"from (select distinct owner from {rows}) where {blocklist.blocks_sql('user', 'owner')}",
    )
    # Listed too, so that their images stay out, and so do rows that name no owner.
    if theirs := _photos_of(connection, found, user_ids):
        blocklist.add("photo", theirs)
    as_user = "regexp_replace(id, '(@|%40)?[Nn]', '@N')"
    candidates = (
        f"select photo as id from {rows} union all select unnest(?) union all {_ids_in_text(found)}"
    )
    query = f"""select if(is_user, {as_user}, id), is_user from (
        select id, if(regexp_matches(id, '[Nn]'), {blocklist.blocks_sql("user", as_user)}, false)
            as is_user
        from (select distinct id from ({candidates}))
    ) where is_user or {blocklist.blocks_sql("photo", "id")}"""
    blocked = connection.execute(query, [re.findall(ID_IN_TEXT, _labels(found))]).fetchall()
    user_ids |= {id for id, is_user in blocked if is_user}
    photo_ids = {id for id, is_user in blocked if not is_user}
    if user_ids or photo_ids:
        _remove_from(connection, found, user_ids, photo_ids)


@contextmanager
def _verified(folder: DataFolder) -> Iterator[tuple[Connection, list[Import]]]:
    draft, imports = catalog.draft_folder(folder), catalog.list_imports(folder)
    for found in imports:
        found.verify()
    with connect_for_import(draft) as connection:
        if imports:
            draft.mkdir()
        yield connection, imports
    shutil.rmtree(draft, ignore_errors=True)


def _photos_of(connection: Connection, found: Import, user_ids: set[str]) -> set[str]:
    layout = Layout(**found.layout)
    return _texts(
        connection,
        f"select {layout.value('photo_id')} from {parquet_table(found.parts)}"
        f" where ({layout.value('user_id')})::varchar in ({_listed(user_ids)})",
    )


def _remove_from(
    connection: Connection, found: Import, user_ids: set[str], photo_ids: set[str]
) -> None:
    layout = Layout(**found.layout)
    connection.execute(tag_macros_sql())
    is_gone = (
        f"coalesce(({layout.value('photo_id')}) in ({_listed(photo_ids)})"
        f" or ({layout.value('user_id')})::varchar in ({_listed(user_ids)}), false)"
    )
    pattern = _pattern(_mentioned(connection, found, is_gone, user_ids | photo_ids))
    cut = ", ".join(
        ["left_out as left_out", *(f"{_cut(cell, pattern)} as {cell}" for cell in _cells(found))]
    )
    is_hit = f"{is_gone} or regexp_matches({_line(found)}, {literal(pattern)})"
    for index, part in enumerate(found.parts):
        table = parquet_table([part])
        if connection.execute(f"select 1 from {table} where {is_hit} limit 1").fetchall():
            rows = f"(select * replace ({cut}), {is_gone} as is_gone from {table})"
            reason = f"coalesce(left_out, if(is_gone, '{PURGED}', null))"
            found.checksums[index] = write_part(connection, found, rows, reason)

    def scrubbed(label: str) -> str:
        while re.search(pattern, label):
            label = re.sub(pattern, rf"\g<1>#{found.id[:4]}\g<2>", label)
        return label

    origins = dict(found.groups)
    whole_origin = origins.pop(found.whole_group or "", "file")
    found.layout["split_tags"] = list(map(scrubbed, layout.split_tags))
    count_rows(connection, found, next(iter(origins.values()), "pool"))
    found.file_name, found.header = scrubbed(found.file_name), list(map(scrubbed, found.header))
    found.whole_group = (
        scrubbed(found.whole_group) if found.whole_group and found.row_count else None
    )
    if found.whole_group:
        found.groups.setdefault(found.whole_group, whole_origin)
    found.save()


def _cells(found: Import) -> list[str]:
    """The columns of free text. A time or a licence may equal a photo's id by chance."""
    typed = {at for name, at in found.layout["columns"].items() if name not in _FREE_TEXT}
    return [f"c{at}" for at in range(len(found.header)) if at not in typed]


def _line(found: Import) -> str:
    return f"concat_ws(' ', '', {', '.join(_cells(found) or ['null'])})"


def _labels(found: Import) -> str:
    return " ".join([found.file_name, *found.groups, *found.header, *found.layout["split_tags"]])


def _ids_in_text(found: Import) -> str:
    decoded = f"regexp_replace({_line(found)}, '%[23].', ' ', 'g')"
    return (
        f"select unnest(regexp_extract_all({decoded}, '{ID_IN_TEXT}')) as id"
        f" from {parquet_table(found.parts)}"
    )


def _mentioned(connection: Connection, found: Import, is_gone: str, ids: set[str]) -> set[str]:
    """The ids worth searching for. Of the numbers, which may be many, only those that occur."""
    in_rows = f"from ({_ids_in_text(found)} where not {is_gone}) where id in ({_listed(ids)})"
    in_labels = {mentioned_id(text)[1] for text in re.findall(ID_IN_TEXT, _labels(found))}
    occurring = _texts(connection, in_rows) | in_labels
    return {
        id for id in ids if len(id) >= SHORTEST_MENTION and (id in occurring or not id.isdigit())
    }


def _pattern(ids: set[str]) -> str:
    """Matches an id, plain, form-encoded or cleaned into a tag, but not in a longer number."""
    spellings = sorted(re.escape(id).replace("@N", "(?:@|%40)?[Nn]") for id in ids)
    return rf"(^|[^0-9]|%[23][0-9])(?:{'|'.join(spellings) or '$.'})($|[^0-9])"


def _cut(cell: str, pattern: str) -> str:
    # Twice, since two ids may share the character between them.
    for _ in range(2):
        cell = rf"regexp_replace({cell}, {literal(pattern)}, '\1\2', 'g')"
    return cell


def _listed(ids: set[str]) -> str:
    return f"select unnest({literal(json.dumps(sorted(ids)))}::json::varchar[])"


def _texts(connection: Connection, query: str) -> set[str]:
    rows = connection.execute(f"select distinct * from ({query})").fetchall()
    return {text for (text,) in rows if text is not None}
