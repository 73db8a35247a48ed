"""The `status` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import plain, print_table
from flickr_assets.storage.folder import DataFolder

if TYPE_CHECKING:
    from flickr_assets.orchestration.freshness import State

SHOWN_GROUPS = 200


def status(
    everything: Annotated[
        bool, typer.Option("--all", help=f"List every group, not only the first {SHOWN_GROUPS}.")
    ] = False,
    data: Data = None,
) -> None:
    """Show what is there, how complete it is, and what is stale, skipped or failed.

    Example: flickr-assets status
    """
    from flickr_assets.orchestration.freshness import State
    from flickr_assets.storage.blocklist import is_purging

    state = State(DataFolder(data).require())
    limit = None if everything else SHOWN_GROUPS
    print(f"Data folder: {state.folder.root}{' (simulated data)' * state.folder.is_simulated}")
    _print_groups(state, limit)
    _print_completeness(state.folder, limit)
    _print_outcomes(state, limit)
    if is_purging(state.folder):
        print("\nA purge is unfinished. Finish it with `flickr-assets purge`.")
    elif stale := state.stale_steps():
        print(f"\n{len(stale)} assets are stale, from {stale[0]} on. Run `flickr-assets run`.")
    else:
        print("\nEverything is up to date.")


def _print_section(title: str, headings: list[str], rows: list[Any], limit: int | None) -> None:
    if rows:
        print(f"\n{title}")
        print_table(headings, (["-" if v is None else v for v in row] for row in rows[:limit]))
        if limit and len(rows) > limit:
            print(f"... and {len(rows) - limit:,} more; --all lists them.")


def _print_groups(state: State, limit: int | None) -> None:
    from flickr_assets.importers.catalog import imported_groups
    from flickr_assets.storage.database import open_warehouse

    rows = []
    if state.folder.warehouse.exists():
        with open_warehouse(state.folder) as connection:
            rows = connection.execute("""
                select group_id, name, groups.photo_count, owner_count,
                    round(100 * coverage)::integer || '%', k
                from groups
                left join image_coverage using (group_id)
                left join (from modularity_curves where is_best) using (group_id)
                where is_partition order by groups.photo_count desc, group_id
            """).fetchall()
    listed = {row[0] for row in rows}
    rows += [(new, *[None] * 5) for new in imported_groups(state.folder) if new not in listed]
    headings = ["group", "name", "photos", "owners", "image coverage", "best K"]
    _print_section("Groups", headings, rows, limit)


def _print_completeness(folder: DataFolder, limit: int | None) -> None:
    from flickr_assets.crawl.following import completeness

    counts = ("group_id", "name", "reported_count", "fetched_count", "distinct_count", "crawled_at")
    rows = [
        [
            *(pool[name] for name in counts),
            f"{pool['ending']}{', TRUNCATED' * bool(pool['is_truncated'])}"
            f"{', no longer followed' * (not pool['is_followed'])}",
        ]
        for pool in completeness(folder)
    ]
    headings = ["group", "name", "reported", "fetched", "distinct", "crawled (UTC)", "ending"]
    _print_section("Crawled pools (public, Safe photos only)", headings, rows, limit)


def _print_outcomes(state: State, limit: int | None) -> None:
    skipped: dict[tuple[str | None, str], list[str]] = {}
    problems = []
    for step in state.graph.steps.values():
        for result in state.ledger.results(step.name):
            if result.status == "skipped":
                skipped.setdefault((result.group_id, result.reason), []).append(step.name)
            if result.error:
                problems.append(f"Failed: {result.place}: {result.error}")
            problems += state.warnings(result)

    # Groups that were skipped alike share a paragraph.
    alike: dict[tuple[str, str], list[str | None]] = {}
    for (group_id, reason), assets in skipped.items():
        alike.setdefault((", ".join(assets), reason), []).append(group_id)
    for (names, reason), group_ids in alike.items():
        print(f"\nSkipped {names}: {plain(reason)}")
        if group_ids != [None]:
            more = " ..." if limit and len(group_ids) > limit else ""
            shown = ", ".join(map(plain, group_ids[:limit]))
            print(f"  for {len(group_ids)} of the groups: {shown}{more}")
    for problem in problems:
        print(f"\n{plain(problem)}")
