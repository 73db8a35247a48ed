"""Takes people and photos out of the stored imports."""

import re
import shutil

from flickr_assets.importers import catalog
from flickr_assets.importers.catalog import Import
from flickr_assets.importers.drafting import count_rows
from flickr_assets.importers.layout import Layout
from flickr_assets.importers.parts import connect_for_import, parquet_table, write_part
from flickr_assets.importers.receiving import PURGED
from flickr_assets.storage.database import Connection, literal
from flickr_assets.storage.folder import DataFolder
from flickr_assets.tags import tag_macros_sql

# In free text, anything shorter is more likely a word or a count than an id.
_SHORTEST_MENTION = 5
_FREE_TEXT = {"title", "tags", "machine_tags", "user_name", "image_url", "group_id", "group_name"}


def remove(folder: DataFolder, user_ids: set[str], photo_ids: set[str]) -> None:
    """Blank their rows, and cut their ids out of other rows' text and out of file names."""
    draft = catalog.draft_folder(folder)
    imports = catalog.list_imports(folder)
    if not imports:
        return
    with connect_for_import(draft) as connection:
        draft.mkdir()
        connection.execute(tag_macros_sql())
        for table, ids in (("gone_users", user_ids), ("gone_photos", photo_ids)):
            listed = "\n".join(ids)
            connection.execute(
                f"create table {table} as select unnest(split(?, chr(10))) id", [listed]
            )
        for found in imports:
            found.verify()
            _remove_from(connection, found, user_ids | photo_ids)
    shutil.rmtree(draft)


def _remove_from(connection: Connection, found: Import, ids: set[str]) -> None:
    layout = Layout(**found.layout)
    is_gone = (
        f"coalesce(({layout.value('photo_id')}) in (from gone_photos)"
        f" or ({layout.value('user_id')})::varchar in (from gone_users), false)"
    )
    # A time or a licence may equal a photo's id by chance, so those columns stay as they are.
    typed = {at for name, at in layout.columns.items() if name not in _FREE_TEXT}
    texts = [f"c{at}" for at in range(len(found.header)) if at not in typed]
    line = f"concat_ws(' ', '', {', '.join(texts or ['null'])})"
    labels = " ".join([found.file_name, *found.groups, *found.header, *layout.split_tags])
    pattern = _pattern(_mentioned(connection, found, line, is_gone, labels, ids))

    is_hit = f"{is_gone} or regexp_matches({line}, {literal(pattern)})"
    cut = ", ".join(
        ["left_out as left_out", *(f"{_cut(cell, pattern)} as {cell}" for cell in texts)]
    )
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


def _mentioned(
    connection: Connection, found: Import, line: str, is_gone: str, labels: str, ids: set[str]
) -> set[str]:
    """The ids worth searching for. Of the numbers, which may be many, only those that occur."""
    digits = rf"'\d{{{_SHORTEST_MENTION},}}'"
    numbers = connection.execute(
        f"select distinct number from (select unnest(regexp_extract_all("
        f"regexp_replace({line}, '%[23].', ' ', 'g'), {digits})) as number"
        f" from {parquet_table(found.parts)} where not {is_gone})"
        " where number in (from gone_photos union all from gone_users)"
    ).fetchall()
    occurring = {number for (number,) in numbers} | set(re.findall(r"\d+", labels))
    return {
        id for id in ids if len(id) >= _SHORTEST_MENTION and (id in occurring or not id.isdigit())
    }


def _pattern(ids: set[str]) -> str:
    """Matches an id, plain or form-encoded, unless it is part of a longer number."""
    spellings = {re.escape(form) for id in ids for form in (id, id.replace("@", "%40"))}
    return rf"(^|[^0-9]|%[23][0-9])(?:{'|'.join(sorted(spellings)) or '$.'})($|[^0-9])"


def _cut(cell: str, pattern: str) -> str:
    # Twice, since two ids may share the character between them.
    for _ in range(2):
        cell = rf"regexp_replace({cell}, {literal(pattern)}, '\1\2', 'g')"
    return cell
