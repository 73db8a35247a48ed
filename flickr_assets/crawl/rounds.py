"""What the pulls of one crawl share: its client and budget, and whether it ran to its end."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace

from flickr_assets.crawl import layout
from flickr_assets.crawl.client import Client, Halt
from flickr_assets.crawl.journal import Source
from flickr_assets.crawl.withholding import Withholder
from flickr_assets.errors import UserError
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.files import replacing
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.steps import Pull

STOPPED = "the crawl stopped first; the next one goes on from there"
# A group that an interrupted crawl finished this recently is not asked about again.
_FRESH_SECONDS = 12 * 3600


@dataclass(frozen=True)
class Round:
    """One crawl over the followed groups, however many interruptions it takes."""

    started_at: float = 0.0
    is_full: bool = False
    is_open: bool = False
    counts: dict[str, int] = field(default_factory=dict)
    """Of the people and images that its latest part dealt with."""

    def has_done(self, note: layout.Note | None) -> bool:
        """Whether a finished pass counts for this round."""
        return bool(
            note and note["at"] >= self.started_at and (note.get("is_full") or not self.is_full)
        )

    def has_just_done(self, note: layout.Note | None) -> bool:
        return bool(note and self.has_done(note) and time.time() - note["at"] < _FRESH_SECONDS)


def current_round(folder: DataFolder, is_full: bool) -> Round:
    """The interrupted round if there is one and it is thorough enough, or else a new one."""
    last = latest_round(folder)
    if last.is_open and (last.is_full or not is_full):
        return replace(last, counts={})
    return Round(time.time(), is_full)


@contextmanager
def holding_open(pull: Pull, round_: Round | None = None) -> Iterator[Counter[str]]:
    """Mark a round, by default the latest, as interrupted until the block ends unstopped.

    What the block counts in the yielded counter is kept with the round.
    """
    round_ = round_ or latest_round(pull.folder)
    _write_round(pull.folder, replace(round_, is_open=True))
    counts: Counter[str] = Counter()
    try:
        yield counts
    except UserError as error:
        # A pull that failed has ended too: the next crawl is a new one.
        _write_round(pull.folder, replace(round_, is_open=isinstance(error, Halt)))
        raise
    _write_round(
        pull.folder, replace(round_, is_open=pull.is_stopped, counts={**round_.counts, **counts})
    )


@contextmanager
def calling(pull: Pull, most_calls: int | None = None) -> Iterator[Source]:
    """Flickr, within the crawl's budget, which is counted down."""
    budgets = [budget for budget in (pull.calls_left, most_calls) if budget is not None]
    blocklist = Blocklist(pull.folder)
    with closing(Client(pull.folder, pull.settings.crawl, min(budgets, default=None))) as client:
        try:
            yield Source(client, Withholder(pull.folder, blocklist.blocks if blocklist else None))
        finally:
            if pull.calls_left is not None:
                pull.calls_left -= client.call_count


def latest_round(folder: DataFolder) -> Round:
    try:
        return Round(**json.loads(layout.CrawlFolders(folder).round_file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return Round()  # Without it, groups are merely asked for their news again.


def _write_round(folder: DataFolder, round_: Round) -> None:
    with replacing(layout.CrawlFolders(folder).round_file, durable=False) as draft:
        draft.write_text(json.dumps(asdict(round_)))
