"""Brings chosen steps up to date, in the graph's order. It knows nothing of Dagster."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby

from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.graph import Graph
from flickr_assets.orchestration.group_runs import run_groups
from flickr_assets.orchestration.recording import Event, Recorder
from flickr_assets.orchestration.whole_runs import run_whole
from flickr_assets.orchestration.workers import Workers
from flickr_assets.progress import progress
from flickr_assets.storage import derived
from flickr_assets.storage.database import SharedDatabase
from flickr_assets.storage.folder import DataFolder


def materialize(
    folder: DataFolder,
    graph: Graph,
    names: Sequence[str],
    group_ids: Sequence[str] | None = None,
    run_id: str | None = None,
) -> Iterator[Event]:
    """Compute what is stale among these steps, and report what is already fresh as reused."""
    chosen = [step for step in graph.steps.values() if step.name in names]
    with (
        folder.lock("build"),
        closing((state := State(folder, graph)).ledger),
        closing(Workers(state.settings.compute)) as workers,
        closing(SharedDatabase(folder)) as database,
    ):
        recorder = Recorder(state, run_id)
        for is_per_group, steps in groupby(chosen, lambda step: step.is_per_group):
            if is_per_group:
                database.close()
                yield from run_groups(recorder, workers, list(steps), group_ids)
                continue
            for step in steps:
                _forget_vanished(state)
                if (yield from recorder.is_due(step, None)):
                    with progress(step.name, None):
                        event = run_whole(recorder, workers, database, step)
                    yield event
        derived.remove_unused(folder, state.ledger)


def _forget_vanished(state: State) -> None:
    """Drop the results of steps and groups that are gone, before anything reads all results."""
    steps, groups = state.graph.steps, {None, *state.group_digests}
    results = state.ledger.results()
    state.ledger.forget([r for r in results if r.asset not in steps or r.group_id not in groups])
