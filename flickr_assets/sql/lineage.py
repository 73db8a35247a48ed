"""What a query reads, table by table and column by column, as sqlglot sees it."""

from collections.abc import Mapping

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import lineage
from sqlglot.optimizer.scope import traverse_scope

from flickr_assets.errors import UserError
from flickr_assets.storage.tables import Table


def parse_query(text: str) -> exp.Query:
    try:
        statements = [found for found in sqlglot.parse(text, dialect="duckdb") if found]
    except SqlglotError as error:
        raise UserError(f"its SQL does not parse: {str(error).splitlines()[0]}") from None
    queries = [found for found in statements if not isinstance(found, exp.Semicolon)]
    pivots = (pivot for query in queries for pivot in query.find_all(exp.Pivot))
    if any(not pivot.args.get("unpivot") and not pivot.find(exp.In) for pivot in pivots):
        raise UserError(
            "a model's columns cannot depend on the data; name a pivot's values, as in "
            "`from (pivot t on x in ('a', 'b'))`"
        )
    if len(queries) != 1 or not isinstance(queries[0], exp.Query):
        raise UserError("the file must hold exactly one query, such as `select ...`")
    return queries[0]


def without_semicolon(text: str) -> str:
    """The query alone, so that it can stand inside brackets."""
    tokens = sqlglot.tokenize(text, read="duckdb")
    last = [token for token in tokens if token.token_type != sqlglot.TokenType.SEMICOLON][-1]
    return text[: last.end + 1]


def tables_read(query: exp.Query) -> list[str]:
    found = {
        table.name.lower()
        for scope in traverse_scope(query)
        for table in scope.tables
        if table.name and table.name.lower() not in map(str.lower, scope.cte_sources)
    }
    return sorted(found)


def column_sources(query: exp.Query, tables: Mapping[str, Table]) -> dict[str, tuple[str, ...]]:
    """For each output column, the `table.column` names that it is computed from."""
    schema = {name: dict.fromkeys(table.column_names, "unknown") for name, table in tables.items()}
    try:
        roots = lineage(None, query, schema=schema, dialect="duckdb", trim_selects=False)
    except SqlglotError:
        return {}
    sources = {}
    for name, root in roots.items():
        leaves = {
            (node.expression.name.lower(), node.name.rpartition(".")[2].strip('"'))
            for node in root.walk()
            if isinstance(node.expression, exp.Table)
        }
        sources[name.lower()] = tuple(
            sorted(
                f"{table}.{column}" for table, column in leaves if column in schema.get(table, ())
            )
        )
    return sources
