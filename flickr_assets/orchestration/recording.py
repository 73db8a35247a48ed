"""One run's bookkeeping: what may start, and what became of it.

A failure is recorded and reported, never raised: the last good result stays, and only what is made
from the failed result waits.
"""

from collections.abc import Generator, Iterable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from flickr_assets.orchestration.failures import Failure
from flickr_assets.orchestration.freshness import State
from flickr_assets.storage.ledger import Result
from flickr_assets.storage.steps import Metadata, Plot, Step


@dataclass(frozen=True)
class Event:
    """What became of one step, or of one group in it."""

    result: Result
    is_reused: bool = False
    trace: str = ""
    """Where an unexpected exception came from."""


class Recorder:
    def __init__(self, state: State, run_id: str | None) -> None:
        self.state, self._run_id = state, run_id
        self._held_up: set[tuple[str, str | None]] = set()

    def is_due(self, step: Step, group_id: str | None) -> Generator[Event, None, bool]:
        """Whether to compute a result now. If not, and there is a reason to report, yields it."""
        makers = self.state.graph.makers
        tables = [table for table in step.all_inputs if group_id or not makers[table].is_per_group]
        if self.are_held_up(tables, group_id):
            self._held_up.add((step.name, group_id))
        elif absent := self.never_made(tables, group_id):
            first = Failure(f"materialize {makers[absent[0]].name} first.")
            yield self.failed(step, group_id, first)
        elif self.state.is_fresh(step, group_id):
            yield Event(self._last(step, group_id), is_reused=True)
        else:
            return True
        return False

    def are_held_up(self, tables: Iterable[str], group_id: str | None) -> bool:
        makers = (self.state.graph.makers[table] for table in tables)
        return any((m.name, group_id if m.is_per_group else None) in self._held_up for m in makers)

    def never_made(self, tables: Iterable[str], group_id: str | None) -> list[str]:
        sources = ((table, self.state.source(table, group_id)) for table in tables)
        return [table for table, source in sources if source is None or not source.versions]

    def new_result(self, step: Step, group_id: str | None) -> Result:
        versions = self.state.versions(step, group_id)
        return Result(step.name, group_id, versions=versions, run_id=self._run_id)

    def succeeded(
        self, result: Result, seconds: float, reason: str | None, metadata: Metadata
    ) -> Event:
        result.status, result.reason = ("done", "") if reason is None else ("skipped", reason)
        result.computed_at = datetime.now(UTC).replace(tzinfo=None).isoformat()
        result.seconds = round(seconds, 3)
        result.metadata = {
            name: asdict(value) if isinstance(value, Plot) else value
            for name, value in metadata.items()
        }
        self.state.ledger.put(result)
        return Event(result)

    def failed(
        self,
        step: Step,
        group_id: str | None,
        failure: Failure,
        offences: dict[str, str] | None = None,
    ) -> Event:
        self._held_up.add((step.name, group_id))
        result = replace(self._last(step, group_id), error=failure.message, offences=offences or {})
        self.state.ledger.put(result)
        return Event(result, trace=failure.trace)

    def _last(self, step: Step, group_id: str | None) -> Result:
        return self.state.ledger.get(step.name, group_id) or Result(step.name, group_id)
