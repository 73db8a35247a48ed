"""Runs the pulls of one crawl. The crawl lock keeps two crawls from overlapping."""

from collections.abc import Iterator, Sequence
from pkgutil import resolve_name

from flickr_assets.orchestration.failures import Failure
from flickr_assets.orchestration.recording import Event
from flickr_assets.storage.ledger import Result
from flickr_assets.storage.steps import Pull, Pulled, Step


def pull_all(pull: Pull, steps: Sequence[Step]) -> Iterator[Event]:
    with pull.folder.lock("crawl"):
        for step in steps:
            if pull.is_stopped:
                return
            try:
                yield from (_event(step, pulled) for pulled in resolve_name(step.function)(pull))
            except Exception as error:
                failure = Failure.of(error)
                yield Event(Result(step.name, None, error=failure.message), trace=failure.trace)


def _event(step: Step, pulled: Pulled) -> Event:
    if pulled.status == "failed":
        return Event(Result(step.name, pulled.group_id, error=pulled.reason))
    metadata = dict(pulled.metadata)
    return Event(
        Result(step.name, pulled.group_id, pulled.status, pulled.reason, metadata=metadata)
    )
