"""Takes purged ids and tags, and quoted rows, out of Dagster's records, in place.

Runs, materializations and the state of schedules stay, and the UI may be open meanwhile.
"""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from flickr_assets.errors import UserError
from flickr_assets.storage.blocklist import ID_IN_TEXT, SHORTEST_MENTION, mentioned_id
from flickr_assets.storage.database import identifier
from flickr_assets.storage.folder import DataFolder

# What follows these quotes rows, of a check or of a model that failed, and so anybody's title.
_QUOTE_STARTS = ("offending rows, such as ", ".sql: ", "the check cannot run: ")
_QUOTE = re.compile(f"({'|'.join(map(re.escape, _QUOTE_STARTS))}).+", re.DOTALL)
_REMOVED = "(removed by a purge)"
_JSON_STRING = re.compile(r'"([^"\\]*+(?:\\.[^"\\]*+)*+)"')
# A materialization's metadata names themes and topics by their tags.
_SHOWN_TEXT = re.compile(rf'(?<="TextMetadataEntryData", "text": ){_JSON_STRING.pattern}')


class Mentions:
    """Finds ids in text. Digits inside a longer number or a digest are there by chance."""

    def __init__(self, ids: set[str]) -> None:
        self._ids = {id for id in ids if len(id) >= SHORTEST_MENTION}
        unusual = sorted(re.escape(id) for id in self._ids if not re.fullmatch(ID_IN_TEXT, id))
        usual = rf"(?<![0-9a-f])(?:{ID_IN_TEXT})(?![0-9a-f])"
        self._pattern = re.compile("|".join([*unusual, usual]))

    def found_in(self, text: str) -> bool:
        return any(map(self._is_purged, self._pattern.findall(text)))

    def are_in(self, path: Path) -> bool:
        return self.found_in(path.read_text("utf-8", errors="replace"))

    def replaced(self, text: str) -> str:
        return self._pattern.sub(lambda m: "purged" if self._is_purged(m[0]) else m[0], text)

    def _is_purged(self, text: str) -> bool:
        return text in self._ids or mentioned_id(text)[1] in self._ids


def scrub_dagster(folder: DataFolder, mentions: Mentions, lost_tags: set[str]) -> None:
    for path in sorted(folder.dagster_home.rglob("*")):
        if path.suffix == ".db":
            _scrub_database(path, mentions, lost_tags)
        elif path.suffix in (".out", ".err", ".log") and path.is_file():
            text = path.read_text("utf-8", errors="replace")
            if _is_tainted(text, mentions):
                path.write_text(f"{_REMOVED}\n")


def compact(database: Path) -> None:
    """Rewrite a SQLite file, whose free pages and log still hold what was deleted."""
    if not database.exists():
        return
    with closing(_connect(database)) as connection:
        connection.execute("vacuum")
        if connection.execute("pragma wal_checkpoint(truncate)").fetchone()[0]:
            raise UserError(f"{database} is in use. Close the program that has it open.")


def _connect(database: Path) -> sqlite3.Connection:
    return sqlite3.connect(database, timeout=60, isolation_level=None)


def _is_tainted(text: str, mentions: Mentions) -> bool:
    return any(start in text for start in _QUOTE_STARTS) or mentions.found_in(text)


def _cleaned_json(cell: str, mentions: Mentions, lost_tags: set[str]) -> str:
    """Only the insides of strings change, so Dagster can still read the record."""

    def without_ids(string: re.Match[str]) -> str:
        unquoted = _QUOTE.sub(rf"\1{_REMOVED}", string[1])
        return f'"{mentions.replaced(unquoted)}"'

    def without_tags(string: re.Match[str]) -> str:
        words = re.split("([,; ]+)", json.loads(string[0]))
        if lost_tags.isdisjoint(words):
            return string[0]
        return json.dumps("".join("purged" if word in lost_tags else word for word in words))

    if _is_tainted(cell, mentions):
        cell = _JSON_STRING.sub(without_ids, cell)
    return _SHOWN_TEXT.sub(without_tags, cell) if lost_tags else cell


def _scrub_database(path: Path, mentions: Mentions, lost_tags: set[str]) -> None:
    change_count = 0
    with closing(_connect(path)) as connection:
        columns = connection.execute(
            "select t.name, c.name from sqlite_master t, pragma_table_info(t.name) c"
            " where t.type = 'table' and (c.type = 'TEXT' or c.type like 'VARCHAR%')"
        ).fetchall()
        for table, column in (map(identifier, names) for names in columns):
            updates, deletions = [], []
            query = f"select rowid, {column} from {table} where typeof({column}) = 'text'"
            for row, cell in connection.execute(query):
                if not cell.startswith(('{"', '["')):
                    # Outside JSON, an id is in the key of a partition that no longer exists.
                    deletions += [(row,)] * mentions.found_in(cell)
                elif (cleaned := _cleaned_json(cell, mentions, lost_tags)) != cell:
                    updates.append((cleaned, row))
            connection.executemany(f"update {table} set {column} = ? where rowid = ?", updates)
            connection.executemany(f"delete from {table} where rowid = ?", deletions)
            change_count += len(updates) + len(deletions)
    stored = (path, path.with_name(f"{path.name}-wal"))
    if change_count or any(file.exists() and mentions.are_in(file) for file in stored):
        compact(path)
