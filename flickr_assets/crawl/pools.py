"""The pull `raw_pools`: a pass over each followed group, in an order that starves none."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from flickr_assets.crawl import layout
from flickr_assets.crawl.client import BudgetSpent, Halt
from flickr_assets.crawl.following import followed_groups
from flickr_assets.crawl.journal import Source
from flickr_assets.crawl.passes import REFUSED_ENDINGS, PoolPass, read_history
from flickr_assets.crawl.rounds import STOPPED, Round, calling, current_round, holding_open
from flickr_assets.errors import UserError
from flickr_assets.progress import progress
from flickr_assets.storage.steps import Pull, Pulled

_COUNTS = ("reported", "fetched", "distinct", "new", "removed")


@dataclass(frozen=True)
class Task:
    """What a round has left to do for one group."""

    group_id: str
    directory: Path
    is_due: bool
    is_full: bool
    last_note: layout.Note | None


def chosen_groups(pull: Pull) -> list[str]:
    """The followed groups that a crawl covers."""
    followed = followed_groups(pull.folder)
    return followed if pull.group_ids is None else sorted({*followed} & {*pull.group_ids})


def plan_task(pull: Pull, round_: Round, group_id: str) -> Task:
    directory = layout.CrawlFolders(pull.folder).pool(group_id)
    history = read_history(directory)
    note, unfinished = history.last_note, history.unfinished
    is_due = bool(unfinished) or not round_.has_just_done(note)
    is_full = history.needs_full_pass or (round_.is_full and not round_.has_done(note))
    return Task(group_id, directory, is_due, is_full, note)


def pull_pools(pull: Pull) -> Iterator[Pulled]:
    chosen = chosen_groups(pull)
    for group_id in sorted({*(pull.group_ids or ())} - {*chosen}):
        yield Pulled(group_id, "skipped", "not followed; `flickr-assets add` follows a group")
    if not chosen:
        return
    round_ = current_round(pull.folder, pull.is_full)
    tasks = {}
    for group_id in chosen:
        try:
            tasks[group_id] = plan_task(pull, round_, group_id)
        except UserError as error:
            yield Pulled(group_id, "failed", str(error))
    longest_waiting = sorted(tasks.values(), key=lambda task: (task.last_note or {}).get("at", 0))
    try:
        with (
            calling(pull) as source,
            holding_open(pull, round_),
            progress("Crawling pools", len(tasks)) as advance,
        ):
            for task in longest_waiting:
                yield _pull_pool(pull, task, source)
                advance(1)
    except Halt as no_key:
        pull.is_stopped = True
        yield from (Pulled(group_id, "failed", str(no_key)) for group_id in tasks)


def _pull_pool(pull: Pull, task: Task, source: Source) -> Pulled:
    if not task.is_due:
        return Pulled(task.group_id, "skipped", "done before the last crawl was interrupted")
    if pull.is_stopped:
        return Pulled(task.group_id, "skipped", STOPPED)
    calls_before = source.client.call_count
    try:
        note = PoolPass(task.group_id, task.directory, source, task.is_full).run()
        if task.is_full and not note["is_full"]:  # That was an interrupted pass for news only.
            note = PoolPass(task.group_id, task.directory, source, True).run()
    except BudgetSpent:
        pull.is_stopped = True
        return Pulled(task.group_id, "skipped", STOPPED)
    except UserError as error:
        pull.is_stopped = isinstance(error, Halt)
        return Pulled(task.group_id, "failed", str(error))
    if note["ending"] in REFUSED_ENDINGS:
        return Pulled(
            task.group_id,
            "failed",
            f"Flickr says that the pool is {note['ending']}. What was crawled is kept; "
            "`flickr-assets remove` stops following the group.",
        )
    return Pulled(
        task.group_id,
        metadata={
            **{count: note[f"{count}_count"] for count in _COUNTS},
            "ending": note["ending"],
            "truncated": note["is_truncated"],
            "calls": source.client.call_count - calls_before,
        },
    )
