"""Runs a SQL model, and the checks on a step's output."""

import duckdb

from flickr_assets.errors import UserError
from flickr_assets.storage.steps import Outcome
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.workspace import Workspace

SHOWN_OFFENDERS = 3


def run_model(work: Workspace) -> Outcome:
    step = work.step
    if step.query is None:
        raise UserError(step.problem)
    with work.connect() as connection:
        try:
            work.write_query(connection, step.name, step.query)
        except duckdb.Error as error:
            raise UserError(f"{step.name}.sql: {error}") from None
    return Outcome()


def run_checks(work: Workspace) -> dict[str, str]:
    """For each check, the number of offending rows and a few of them; empty text if it passes."""
    if not work.step.checks:
        return {}
    offences = {}
    with work.connect() as connection:
        for table in work.step.tables:
            StoredTable(table, (work.output(table.name),)).create_view(connection)
        for check in work.step.checks:
            try:
                rows = connection.execute(
                    f"select count(*) over (), offender::varchar from ({check.query}\n) offender"
                    f" limit {SHOWN_OFFENDERS}"
                ).fetchall()
            except duckdb.Error as error:
                offences[check.name] = f"the check cannot run: {error}"
                continue
            shown = "; ".join(offender for _, offender in rows)
            offences[check.name] = f"{rows[0][0]} offending rows, such as {shown}" if rows else ""
    return offences
