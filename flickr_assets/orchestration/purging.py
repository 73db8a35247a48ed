"""Removes people and photos from everything in a data folder.

A request only notes the ids. The next run does the work, in steps that can each be repeated, and
drops the note last: so a purge that was killed is finished by whichever run comes next.
"""

import re
import shutil
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress

import duckdb
import polars as pl

from flickr_assets.crawl import purge as crawled
from flickr_assets.crawl.layout import CrawlFolders
from flickr_assets.errors import UserError
from flickr_assets.images import purge as images
from flickr_assets.importers import purge as imported
from flickr_assets.orchestration.engine import materialize
from flickr_assets.orchestration.failures import Failure
from flickr_assets.orchestration.freshness import GROUP_PHOTOS, State
from flickr_assets.orchestration.graph import Graph
from flickr_assets.orchestration.recording import Event
from flickr_assets.orchestration.scrubbing import Mentions, compact, scrub_dagster
from flickr_assets.storage import builds, derived
from flickr_assets.storage.blocklist import Blocklist, Pending, is_purging
from flickr_assets.storage.database import open_warehouse
from flickr_assets.storage.files import UNFINISHED_SUFFIX, replacing
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.frames import to_parquet
from flickr_assets.storage.ledger import Ledger, Result
from flickr_assets.storage.steps import WAREHOUSE


@contextmanager
def exclusively(folder: DataFolder) -> Iterator[None]:
    with folder.require().lock("crawl"), folder.lock("import"), folder.lock("build"):
        yield


def photos_of(folder: DataFolder, user_ids: set[str]) -> set[str]:
    """Every photo that anything in the folder gives to these users."""
    if not user_ids:
        return set()
    with exclusively(folder):
        found = imported.photos_of(folder, user_ids) | crawled.photos_of(folder, user_ids)
    # An import that was undone leaves its images, and only the warehouse may still say whose.
    query = "select photo_id from photos where user_id in (select unnest(?))"
    return found | from_warehouse(folder, query, user_ids)


def request(folder: DataFolder, user_ids: set[str], photo_ids: set[str]) -> None:
    """Keep these users and photos out for good, and have the next run remove what is held."""
    with exclusively(folder):
        blocklist = Blocklist(folder)
        blocklist.add("user", user_ids)
        blocklist.add("photo", photo_ids)
        Pending.add(folder, user_ids, photo_ids)
        # So that the next run has something stale, whatever the ids turn out to touch.
        with closing(Ledger(folder)) as ledger:
            ledger.forget(ledger.results(WAREHOUSE))


def finish_purges(
    folder: DataFolder, graph: Graph, run_id: str, *, after_crawl: bool
) -> Generator[Event, None, set[str]]:
    """Remove what was requested and what Flickr says is gone. Returns the steps that this ran."""
    if after_crawl:
        with folder.lock("crawl"):
            if gone := crawled.gone_photos(folder):
                Pending.add(folder, set(), gone)
    covered: set[str] = set()
    if not is_purging(folder):
        return covered
    with exclusively(folder):
        try:
            # Another run may have finished it while this one waited.
            if is_purging(folder):
                yield from _purge(folder, graph, run_id, covered)
        except Exception as error:
            failure = Failure.of(error)
            problem = failure.message
            if is_purging(folder):
                problem = f"a purge cannot finish: {problem}"
            yield Event(Result(WAREHOUSE, None, error=problem), trace=failure.trace)
    return covered


def _purge(folder: DataFolder, graph: Graph, run_id: str, covered: set[str]) -> Iterator[Event]:
    pending = Pending.read(folder)
    mentions = Mentions(pending.user_ids | pending.photo_ids)
    _remove_drafts(folder)
    for source in (crawled, imported, images):
        source.remove(folder, pending.user_ids, pending.photo_ids)
    theirs_alone = "bool_and(photo_id in (select unnest(?)))"
    query = f"select tag from photo_tags group by tag having {theirs_alone}"
    scrub_dagster(folder, mentions, from_warehouse(folder, query, pending.photo_ids))

    # Only what the removal made stale is computed again. Without a warehouse, only what exists.
    has_warehouse = any(folder.builds.glob("*.duckdb")) or folder.warehouse.exists()
    held = {result.asset for result in Ledger(folder).results()} & graph.steps.keys()
    wanted = graph.steps if has_warehouse else graph.with_upstream(held - {WAREHOUSE})
    covered.update(name for name in wanted if name != WAREHOUSE and not graph.steps[name].is_pull)
    staging = covered.intersection(graph.with_upstream([GROUP_PHOTOS]))
    yield from _must_succeed(materialize(folder, graph, sorted(staging), None, run_id))
    _drop_stale_results(folder, graph, staging)
    yield from materialize(folder, graph, sorted(covered - staging), None, run_id)
    _clean_history(folder, graph, pending, mentions)
    if has_warehouse:
        covered.add(WAREHOUSE)
        yield from _must_succeed(materialize(folder, graph, [WAREHOUSE], None, run_id))

    kept = builds.prune(folder, folder.warehouse.resolve())
    for directory in (folder.site, folder.scratch):
        if directory.exists():
            shutil.rmtree(directory)
    compact(Ledger(folder).path)
    Pending.clear(folder)

    own = [path for path in (*folder.models.rglob("*.sql"), folder.settings_file) if path.is_file()]
    if left := [*kept, *(path for path in own if mentions.are_in(path))]:
        raise UserError(
            "the purge left these files, which hold your own work and may hold what was purged: "
            f"{', '.join(map(str, left))}. Copy what you need from a build and delete it; take "
            "the ids out of any other file and purge them again."
        )


def from_warehouse(folder: DataFolder, query: str, ids: set[str]) -> set[str]:
    """The texts that a query about some ids gives; none if there is no warehouse to ask."""
    with suppress(UserError, duckdb.Error), open_warehouse(folder) as warehouse:
        return {text for (text,) in warehouse.execute(query, [sorted(ids)]).fetchall()}
    return set()


def _must_succeed(events: Iterator[Event]) -> Iterator[Event]:
    """Without these steps, going on would leave the old warehouse or an empty one."""
    failed = []
    for event in events:
        if event.result.error:
            failed.append(event.result.asset)
        yield event
    if failed:
        raise UserError(f"{failed[0]} failed.")


def _remove_drafts(folder: DataFolder) -> None:
    """What a killed writer left could hold anything."""
    for directory in (folder.raw, folder.derived, folder.builds):
        for draft in list(directory.rglob(f"*{UNFINISHED_SUFFIX}*")):
            draft.unlink(missing_ok=True)


def _drop_stale_results(folder: DataFolder, graph: Graph, just_made: set[str]) -> None:
    """Or a step that now fails would keep its last result, made with what is being purged."""
    state = State(folder, graph)
    with closing(state.ledger) as ledger:
        # In order, since dropping a result makes stale all that was made from it.
        for step in (step for step in graph.steps.values() if step.name not in just_made):
            results = ledger.results(step.name)
            ledger.forget([r for r in results if not state.is_fresh(step, r.group_id)])
        ledger.forget(ledger.results(WAREHOUSE))
    if "raw_replies" not in just_made:
        CrawlFolders(folder).parsed.unlink(missing_ok=True)


def _clean_history(folder: DataFolder, graph: Graph, pending: Pending, mentions: Mentions) -> None:
    """Clean the history that no step has just written anew: of groups skipped, failed or gone."""
    ledger = Ledger(folder)
    gone = {"user_id": sorted(pending.user_ids), "photo_id": sorted(pending.photo_ids)}
    for table in (table for table in graph.tables.values() if table.is_history):
        results = ledger.results(graph.makers[table.name].name)
        current = {
            derived.history_path(folder, table, result.group_id)
            for result in results
            if table.name in result.files
        }
        for path in set(derived.history_path(folder, table, None).parent.glob("*")) - current:
            try:
                rows = pl.read_parquet(path, glob=False, hive_partitioning=False)
            except pl.exceptions.PolarsError:
                raise UserError(f"{path} is damaged. Restore it, or delete it.") from None
            # The file is named after its group, which may be named after a person.
            if any(map(mentions.found_in, [_spelled_out(path.stem), *_group_ids(rows)])):
                path.unlink()
                continue
            for column in table.columns:
                if column.privacy in gone:
                    rows = rows.remove(pl.col(column.name).is_in(gone[column.privacy]))
                # A label is made of tags, and nothing says whose. The next fit writes a new one.
                elif column.privacy == "personal" or column.name == "label":
                    rows = rows.with_columns(pl.lit(None, pl.String).alias(column.name))
            with replacing(path) as draft:
                draft.write_bytes(to_parquet(rows))


def _group_ids(rows: pl.DataFrame) -> list[str]:
    return rows["group_id"].unique().to_list() if "group_id" in rows.columns else []


def _spelled_out(file_stem: str) -> str:
    return re.sub(r"-n(?=\d\d)", "@N", file_stem.rpartition("-")[0])
