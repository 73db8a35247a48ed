"""The `sql` command."""

import csv
import sys
from typing import Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import print_table, spreadsheet_safe
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder

SHOWN_ROWS = 1000


def sql(
    query: Annotated[str, typer.Argument(help="DuckDB SQL.", metavar="QUERY")],
    as_csv: Annotated[
        bool, typer.Option("--csv", help="Print every row, as CSV that is safe in a spreadsheet.")
    ] = False,
    data: Data = None,
) -> None:
    """Query the warehouse, read-only.

    `show tables` lists the tables, and duckdb_columns() has a comment on every column.

    Example: flickr-assets sql "select * from modularity_curves where is_best"
    """
    import duckdb

    from flickr_assets.storage.database import open_warehouse

    folder = DataFolder(data)
    with open_warehouse(folder) as connection:
        try:
            connection.execute(query)
            headings = [column[0] for column in connection.description or ()]
            if as_csv:
                writer = csv.writer(sys.stdout, lineterminator="\n")
                writer.writerow(map(spreadsheet_safe, headings))
                while rows := connection.fetchmany(10_000):
                    writer.writerows(map(spreadsheet_safe, row) for row in rows)
                return
            rows = connection.fetchmany(SHOWN_ROWS + 1)
        except duckdb.Error as error:
            raise UserError(
                f"{error}\nCorrect the query; `show tables` lists the tables."
            ) from None
    print_table(headings, rows[:SHOWN_ROWS])
    if len(rows) > SHOWN_ROWS:
        print(f"These are the first {SHOWN_ROWS:,} rows; --csv prints all.", file=sys.stderr)
    if folder.is_simulated:
        print("The data is simulated.", file=sys.stderr)
