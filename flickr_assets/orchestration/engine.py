"""Brings chosen steps up to date, one after another. It knows nothing of Dagster.

A failure is recorded and reported, never raised: the last good result stays, and only what is made
from the failed result waits.
"""

import sqlite3
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pkgutil import resolve_name

import duckdb
import polars as pl

from flickr_assets.errors import Skipped, UserError
from flickr_assets.orchestration.freshness import GROUP_PHOTOS, State
from flickr_assets.orchestration.graph import Graph
from flickr_assets.orchestration.group_work import GroupProduct, GroupTask, compute_group
from flickr_assets.orchestration.inputs import group_inputs, whole_inputs
from flickr_assets.orchestration.workers import Workers
from flickr_assets.progress import progress
from flickr_assets.sql.running import run_checks
from flickr_assets.storage import derived
from flickr_assets.storage.database import SharedDatabase
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.frames import conform, to_parquet
from flickr_assets.storage.ledger import Result
from flickr_assets.storage.steps import WAREHOUSE, Metadata, Outcome, Plot, Step
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.workspace import Workspace

NO_PHOTOS = "the group has no photos"


@dataclass(frozen=True)
class Event:
    """What became of one step, or of one group in it."""

    result: Result
    is_reused: bool = False
    trace: str = ""
    """Where an unexpected exception came from."""


def materialize(
    folder: DataFolder,
    graph: Graph,
    names: Sequence[str],
    group_ids: Sequence[str] | None = None,
    run_id: str | None = None,
) -> Iterator[Event]:
    """Compute what is stale among these steps, and report what is already fresh as reused."""
    with folder.lock("build"):
        state = State(folder, graph)
        with closing(_Engine(state, run_id)) as engine:
            for step in graph.steps.values():
                if step.name in names:
                    engine.forget_vanished(step)
                    yield from engine.run(step, group_ids)
            derived.remove_unused(folder, state.ledger)


class _Engine:
    def __init__(self, state: State, run_id: str | None) -> None:
        self.state, self.run_id = state, run_id
        self.folder, self.ledger = state.folder, state.ledger
        self.workers, self.database = Workers(state.settings.compute), SharedDatabase(self.folder)
        self.held_up: set[tuple[str, str | None]] = set()
        self.ledger.forget([r for r in self.ledger.results() if r.asset not in state.graph.steps])

    def close(self) -> None:
        for held in (self.workers, self.database, self.ledger):
            held.close()

    def forget_vanished(self, step: Step) -> None:
        """Drop the results of groups that are gone, before anything reads all groups' results."""
        if not step.is_per_group:
            known = self.state.group_digests
            results = self.ledger.results()
            self.ledger.forget([r for r in results if r.group_id and r.group_id not in known])

    def run(self, step: Step, group_ids: Sequence[str] | None) -> Iterator[Event]:
        stale = []
        for scope in self.state.scopes(step, group_ids):
            sources = {table: self.state.source(table, scope) for table in step.all_inputs}
            makers = {table: self.state.graph.makers[table] for table in sources}
            needed = [table for table in sources if scope or not makers[table].is_per_group]
            if any(
                (makers[table].name, scope if makers[table].is_per_group else None) in self.held_up
                for table in needed
            ):
                self.held_up.add((step.name, scope))
            elif absent := [t for t in needed if (r := sources[t]) is None or not r.versions]:
                first = UserError(f"materialize {makers[absent[0]].name} first.")
                yield self._failed(step, scope, first)
            elif self.state.is_fresh(step, scope):
                yield Event(self._last(step, scope), is_reused=True)
            else:
                stale.append(scope)
        if stale and not step.query:
            self.database.close()
        if step.is_per_group:
            yield from self._run_groups(step, [scope for scope in stale if scope])
        elif stale:
            with progress(step.name, None):
                event = self._run_whole(step)
            yield event

    def _run_groups(self, step: Step, group_ids: list[str]) -> Iterator[Event]:
        started: list[str] = []
        ended_early: list[Event] = []

        def tasks() -> Iterator[GroupTask]:
            for group_id in group_ids:
                try:
                    if reason := self._inherited_reason(step, group_id):
                        ended_early.append(self._keep(step, group_id, GroupProduct(reason=reason)))
                        continue
                    inputs = group_inputs(self.state, step, group_id)
                except Exception as error:
                    ended_early.append(self._failed(step, group_id, error))
                    continue
                started.append(group_id)
                yield GroupTask(step, group_id, self.state.settings, inputs)

        with progress(step.name, len(group_ids)) as advance:
            for index, future in self.workers.attempt(compute_group, tasks()):
                try:
                    event = self._keep(step, started[index], future.result())
                except Exception as error:
                    event = self._failed(step, started[index], error)
                advance(1)
                yield event
        yield from ended_early

    def _inherited_reason(self, step: Step, group_id: str) -> str | None:
        if not self.state.group_digests[group_id]:
            return NO_PHOTOS
        sources = (self.state.source(table, group_id) for table in step.inputs)
        return next((r.reason for r in sources if r and r.group_id and r.reason), None)

    def _keep(self, step: Step, group_id: str, product: GroupProduct) -> Event:
        result = self._new_result(step, group_id)
        directory = derived.drafts_directory(self.folder)
        for name, (content, row_count) in product.tables.items():
            draft = directory / name
            draft.write_bytes(content)
            table = self.state.graph.tables[name]
            result.files[name] = derived.keep(self.folder, table, group_id, draft, row_count)
        return self._succeeded(result, product.seconds, product.reason, product.metadata)

    def _run_whole(self, step: Step) -> Event:
        start = time.perf_counter()
        offences: dict[str, str] = {}
        try:
            # Versions are taken first: raw data that arrives meanwhile must leave the step stale.
            result = self._new_result(step, None)
            if step.name == WAREHOUSE:
                self.workers.close()
                result.files[WAREHOUSE], metadata = resolve_name(step.function)(self.state)
                return self._succeeded(result, time.perf_counter() - start, None, metadata)
            work = Workspace(
                self.folder,
                self.state.settings,
                step,
                whole_inputs(self.state, step),
                derived.drafts_directory(self.folder),
                self.workers.map,
                self.database if step.query else None,
            )
            try:
                outcome: Outcome = resolve_name(step.function)(work)
            except Skipped as skipped:
                return self._succeeded(result, time.perf_counter() - start, str(skipped), {})
            _write_frames(work, outcome)
            result.offences = offences = run_checks(work)
            for check in step.checks:
                if check.is_blocking and offences[check.name]:
                    raise UserError(f"check `{check.description}`: {offences[check.name]}")
            if step.name == GROUP_PHOTOS:
                result.group_digests = _group_digests(work)
            for table in step.tables:
                draft = work.output(table.name)
                rows = pl.scan_parquet(draft, glob=False, schema={}, extra_columns="ignore")
                row_count = rows.select(pl.len()).collect().item()
                result.files[table.name] = derived.keep(self.folder, table, None, draft, row_count)
            return self._succeeded(result, time.perf_counter() - start, None, outcome.metadata)
        except Exception as error:
            # Some errors leave a DuckDB database unusable.
            self.database.close()
            return self._failed(step, None, error, offences)

    def _last(self, step: Step, group_id: str | None) -> Result:
        return self.ledger.get(step.name, group_id) or Result(step.name, group_id)

    def _new_result(self, step: Step, group_id: str | None) -> Result:
        versions = self.state.versions(step, group_id)
        return Result(step.name, group_id, versions=versions, run_id=self.run_id)

    def _succeeded(
        self, result: Result, seconds: float, reason: str | None, metadata: Metadata
    ) -> Event:
        result.status, result.reason = ("done", "") if reason is None else ("skipped", reason)
        result.computed_at = datetime.now(UTC).replace(tzinfo=None).isoformat()
        result.seconds = round(seconds, 3)
        result.metadata = {
            name: asdict(value) if isinstance(value, Plot) else value
            for name, value in metadata.items()
        }
        self.ledger.put(result)
        return Event(result)

    def _failed(
        self,
        step: Step,
        group_id: str | None,
        error: Exception,
        offences: dict[str, str] | None = None,
    ) -> Event:
        self.held_up.add((step.name, group_id))
        result = replace(self._last(step, group_id), error=explain(error), offences=offences or {})
        self.ledger.put(result)
        is_expected = isinstance(error, UserError)
        return Event(
            result, trace="" if is_expected else "".join(traceback.format_exception(error))
        )


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError | duckdb.IOException | sqlite3.OperationalError):
        return f"{error}. Check the disk's free space and the folder's permissions, and run again."
    return f"{type(error).__name__}: {error}"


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
