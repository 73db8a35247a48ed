"""Runs a step that covers all groups, checks its tables and keeps them."""

import time
from pkgutil import resolve_name

from flickr_assets.errors import Skipped, UserError
from flickr_assets.orchestration.failures import Failure
from flickr_assets.orchestration.freshness import GROUP_PHOTOS
from flickr_assets.orchestration.inputs import whole_inputs
from flickr_assets.orchestration.recording import Event, Recorder
from flickr_assets.orchestration.workers import Workers
from flickr_assets.sql.running import run_checks
from flickr_assets.storage import derived
from flickr_assets.storage.database import SharedDatabase
from flickr_assets.storage.frames import conform, to_parquet
from flickr_assets.storage.steps import WAREHOUSE, Outcome, Step
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.workspace import Workspace


def run_whole(recorder: Recorder, workers: Workers, database: SharedDatabase, step: Step) -> Event:
    state, start = recorder.state, time.perf_counter()
    offences: dict[str, str] = {}
    if not step.query:
        database.close()
    try:
        # Versions are taken first: raw data that arrives meanwhile must leave the step stale.
        result = recorder.new_result(step, None)
        if step.name == WAREHOUSE:
            workers.close()
            result.files[WAREHOUSE], metadata = resolve_name(step.function)(state)
            return recorder.succeeded(result, time.perf_counter() - start, None, metadata)
        work = Workspace(
            state.folder,
            state.settings,
            step,
            whole_inputs(state, step),
            derived.drafts_directory(state.folder),
            workers.map,
            database if step.query else None,
        )
        try:
            outcome: Outcome = resolve_name(step.function)(work)
        except Skipped as skipped:
            return recorder.succeeded(result, time.perf_counter() - start, str(skipped), {})
        _write_frames(work, outcome)
        result.offences = offences = run_checks(work)
        for check in step.checks:
            if check.is_blocking and offences[check.name]:
                raise UserError(f"check `{check.description}`: {offences[check.name]}")
        if step.name == GROUP_PHOTOS:
            result.group_digests = _group_digests(work)
        for table in step.tables:
            draft = work.output(table.name)
            with database.connect() as connection:
                count = f"select count(*) from ({StoredTable(table, (draft,)).query})"
                [(row_count,)] = connection.execute(count).fetchall()
            result.files[table.name] = derived.keep(state.folder, table, None, draft, row_count)
        return recorder.succeeded(result, time.perf_counter() - start, None, outcome.metadata)
    except Exception as error:
        # Some errors leave a DuckDB database unusable.
        database.close()
        return recorder.failed(step, None, Failure.of(error), offences)


def _write_frames(work: Workspace, outcome: Outcome) -> None:
    for table in work.step.tables:
        if table.name in outcome.frames:
            rows = conform(outcome.frames[table.name], table.columns)
            work.output(table.name).write_bytes(to_parquet(rows))
        elif not work.output(table.name).exists():
            with work.connect() as connection:
                work.write_query(connection, table.name, StoredTable(table).query)


def _group_digests(work: Workspace) -> dict[str, str]:
    """A digest of each group's photos, the largest group first; empty text for one with none."""
    with work.connect() as connection:
        StoredTable(work.step.tables[0], (work.output(GROUP_PHOTOS),)).create_view(connection)
        rows = connection.execute(f"""
            with digests as (
                select group_id, sum(md5_number_lower(photo::varchar))::varchar as digest
                from {GROUP_PHOTOS} photo group by group_id
            )
            select group_id, coalesce(digest, '') from groups left join digests using (group_id)
            where is_partition order by photo_count desc, group_id
        """).fetchall()
    return dict(rows)
