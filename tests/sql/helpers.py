"""Runs the real SQL models on a handful of rows, in memory."""

from functools import cache

from flickr_assets.orchestration.graph import load_graph
from flickr_assets.storage.database import connect
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.stored import StoredTable
from flickr_assets.tags import tag_macros_sql


@cache
def project_graph():
    return load_graph(DataFolder("no such folder"))


class Models:
    """Takes source records as dictionaries, by table; columns left out are NULL."""

    def __init__(self, **records):
        self.connection = connect()
        self.connection.execute(tag_macros_sql())
        self.made = set()
        self.records = records

    def rows(self, table, columns="*", where="true"):
        self._make(table)
        query = f"select {columns} from {table} where {where} order by all"
        return self.connection.execute(query).fetchall()

    def _make(self, name):
        if name in self.made:
            return
        graph = project_graph()
        step = graph.makers[name]
        for table in step.inputs if step.query else ():
            self._make(table)
        self.connection.execute(
            f"create table {name} as {step.query or StoredTable(graph.tables[name]).query}"
        )
        for row in self.records.get(name, ()):
            marks = ", ".join("?" * len(row))
            insert = f"insert into {name} ({', '.join(row)}) values ({marks})"
            self.connection.execute(insert, list(row.values()))
        for check in step.checks if step.query else ():
            assert not self.connection.execute(check.query).fetchall(), check.description
        self.made.add(name)


def pools(held, origin="pool", **more):
    """Records for {group: {photo: owner}}."""
    records = {
        "imported_groups": [{"group_id": group, "origin": origin} for group in held],
        "imported_pools": [{"group_id": g, "photo_id": p} for g in held for p in held[g]],
        "imported_photos": [{"photo_id": p, "user_id": held[g][p]} for g in held for p in held[g]],
    }
    return {name: records.get(name, []) + more.get(name, []) for name in {*records, *more}}
