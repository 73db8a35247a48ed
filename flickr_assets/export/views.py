"""The warehouse's tables as they may be shared. Every file of an export is written from these."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from flickr_assets.export.options import Options
from flickr_assets.export.policy import Policy, Treatment
from flickr_assets.export.pseudonyms import Pseudonyms
from flickr_assets.export.rows import RowFilter
from flickr_assets.storage.database import Connection, identifier
from flickr_assets.storage.tables import Table


@dataclass(frozen=True)
class SharedColumn:
    name: str
    type: str
    description: str
    treatment: Treatment


@dataclass(frozen=True)
class SharedTable:
    description: str
    columns: list[SharedColumn]
    query: str | None
    """None when every column is left out."""


class Views:
    def __init__(
        self,
        connection: Connection,
        declared: Mapping[str, Table],
        own_models: Collection[str],
        options: Options,
        secret: str,
    ) -> None:
        self._connection, self._declared = connection, declared
        self._policy = Policy(connection, declared, own_models)
        self.rows = RowFilter(connection, options)
        self._pseudonyms = None
        if not options.is_identified:
            self._pseudonyms = Pseudonyms(
                connection, secret, options.min_tag_owners, options.include_private
            )
        self._shared: dict[str, SharedTable] = {}

    def table(self, name: str) -> SharedTable:
        if name not in self._shared:
            self._shared[name] = self._define(name)
        return self._shared[name]

    def sql(self, name: str) -> str:
        return f"({self.table(name).query})"

    def order(self, name: str) -> str:
        """Rows are sorted anew: in the order of their real ids, they would give those away."""
        kept = [c.name for c in self.table(name).columns if c.treatment != "left out"]
        key = self._declared[name].key if name in self._declared else ()
        return ", ".join(map(identifier, key)) if key and set(key) <= set(kept) else "all"

    def _define(self, name: str) -> SharedTable:
        place = "where not temporary and schema_name = 'main' and table_name = $1"
        rows = self._connection.execute(
            "select column_name, data_type, coalesce(c.comment, ''), coalesce(t.comment, '')"
            f" from duckdb_columns() c join (from duckdb_tables() {place}) t using (table_oid)"
            " order by column_index",
            [name],
        ).fetchall()
        columns, selected, joins = [], [], []
        for column, kind, description, _ in rows:
            treatment: Treatment = "kept"
            value = f"source.{identifier(column)}"
            if self._pseudonyms:
                treatment = self._policy.treatment(name, column, kind)
                if treatment != "left out":
                    value, join = self._pseudonyms.column(name, column, kind, treatment)
                    joins.append(join)
            if treatment != "left out":
                selected.append(f"{value} as {identifier(column)}")
            columns.append(SharedColumn(column, kind, description, treatment))
        held = {column.name for column in columns}
        declared = self._declared[name].columns if name in self._declared else ()
        conditions = [self.rows.condition(column) for column in declared if column.name in held]
        query = (
            f"select {', '.join(selected)} from {identifier(name)} source {' '.join(joins)}"
            f" where {' and '.join(conditions) or 'true'}"
        )
        return SharedTable(rows[0][3], columns, query if selected else None)


def table_names(connection: Connection) -> list[str]:
    query = "select table_name from duckdb_tables() where not temporary and schema_name = 'main'"
    return sorted(name for (name,) in connection.execute(query).fetchall())
