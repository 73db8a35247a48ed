"""Decides what a pseudonymous export does with each column. What it cannot vouch for stays out."""

import re
from collections.abc import Collection, Mapping
from typing import Literal

from flickr_assets.storage.database import Connection, identifier
from flickr_assets.storage.tables import Column, Table

Treatment = Literal["kept", "user", "photo", "group", "words", "settings", "left out"]

_NUMBER = re.compile(r"(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))(\[\d*\])*")
_OTHER_PLAIN = re.compile(r"(BOOLEAN|DATE|TIME[A-Z_ ]*|INTERVAL)(\[\d*\])*")
# The program's own words and digests. Any other text may hold tags, and is searched for people.
_OWN_WORDS = {
    *("account", "asset", "basis", "clock", "code_version", "column_name", "data_version"),
    *("digest", "ending", "input", "input_version", "measure", "method", "network", "origin"),
    *("period", "program_version", "reason", "relation", "route", "run_id", "sharer_class"),
    *("slot", "source_column", "source_table", "space", "split", "status", "table_name"),
    *("upstream_asset", "x_measure", "y_measure"),
}


class Policy:
    def __init__(
        self, connection: Connection, tables: Mapping[str, Table], own_models: Collection[str]
    ) -> None:
        """`tables` are the declarations, internal ones too. The connection has `known_numbers`."""
        self._connection, self._tables, self._own_models = connection, tables, own_models

    def treatment(self, table: str, name: str, kind: str) -> Treatment:
        """For a column of the warehouse, whose type there is `kind`."""
        column = self._declared(f"{table}.{name}")
        if column is None or column.privacy == "personal":
            return "left out"
        if column.privacy != "none":
            as_id: Treatment = "user" if column.privacy == "user_id" else "photo"
            return as_id if kind in ("VARCHAR", "VARCHAR[]") else "left out"
        is_own_model = table in self._own_models
        if is_own_model and self._may_identify(table, column):
            return "left out"
        if _is_plain(kind):
            return "kept"
        if kind not in ("VARCHAR", "VARCHAR[]"):
            return "left out"
        if name.endswith("group_id") and not is_own_model:
            return "group"
        if (table, name) == ("result_lineage", "settings"):
            return "settings"
        is_own_word = table == "licenses" or (name in _OWN_WORDS and not is_own_model)
        return "kept" if is_own_word else "words"

    def _declared(self, source: str) -> Column | None:
        table, _, name = source.partition(".")
        columns = self._tables[table].columns if table in self._tables else ()
        return next((column for column in columns if column.name == name), None)

    def _may_identify(self, table: str, column: Column) -> bool:
        """A user's model can make anything of an id or a title, so its lineage decides."""
        if column.privacy != "none":
            return True
        if table not in self._own_models:
            return False
        sources = [(name.partition(".")[0], self._declared(name)) for name in column.sources]
        personal = [
            source for place, source in sources if not source or self._may_identify(place, source)
        ]
        if not _is_plain(column.type):
            return bool(personal) or not sources
        # A count of photos is harmless; a sum of latitudes, or an id cast to a number, is not.
        if any(source is None or _is_plain(source.type) for source in personal):
            return True
        return bool(_NUMBER.fullmatch(column.type)) and self._holds_ids(table, column.name)

    def _holds_ids(self, table: str, name: str) -> bool:
        if self._tables[table].is_internal:
            return True
        digits = rf"regexp_extract_all({identifier(name)}::varchar, '[\d.]+')"
        numbers = f"select split_part(unnest({digits}), '.', 1) as number from {identifier(table)}"
        query = f"select 1 from ({numbers}) semi join known_numbers using (number) limit 1"
        return bool(self._connection.execute(query).fetchall())


def _is_plain(kind: str) -> bool:
    return bool(_NUMBER.fullmatch(kind) or _OTHER_PLAIN.fullmatch(kind))
