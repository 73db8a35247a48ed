"""The `crawl` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import print_table
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder

if TYPE_CHECKING:
    from flickr_assets.storage.steps import Pull

_SHOWN = {
    "group": "group_id",
    "name": "name",
    "reported": "reported_count",
    "fetched": "fetched_count",
    "distinct": "distinct_count",
    "ending": "ending",
    "truncated": "is_truncated",
}


def crawl(
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the calls and hours needed, and store nothing.")
    ] = False,
    full: Annotated[
        bool, typer.Option("--full", help="Read every page, to find removals and edited tags.")
    ] = False,
    max_calls: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Stop after N API calls; the next crawl goes on."),
    ] = None,
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="URL_OR_ID", help="Only this followed group. May be repeated."),
    ] = None,
    refetch_images: Annotated[
        bool, typer.Option("--refetch-images", help="Fetch described photos' images once more.")
    ] = False,
    data: Data = None,
) -> None:
    """Pull what is new in the followed groups from Flickr, with the key in FLICKR_API_KEY.

    It can be stopped at any point: nothing stored is lost or fetched again.

    Example: flickr-assets crawl --max-calls 500
    """
    from flickr_assets.crawl.client import api_key
    from flickr_assets.crawl.following import followed_groups, followed_ids
    from flickr_assets.storage.steps import Pull

    folder = DataFolder(data)
    settings = folder.settings()
    if not dry_run:
        api_key(folder, settings.crawl)
    if not followed_groups(folder) and settings.crawl.people != "sample":
        raise UserError(
            f"No group is followed in {folder.root}. Start with `flickr-assets add URL`."
        )
    group_ids = followed_ids(folder, group) if group else None
    if dry_run:
        _print_estimate(Pull(folder, settings, group_ids, full, max_calls), refetch_images)
        return

    from flickr_assets.crawl.images import ask_for_refetch
    from flickr_assets.orchestration import runs

    folder.create(simulated=folder.is_simulated)
    if refetch_images:
        ask_for_refetch(folder)
    report = runs.crawl(folder, is_full=full, max_calls=max_calls, group_ids=group_ids)
    _print_completeness(folder, group_ids)
    if report.failures:
        raise UserError("\n".join(map(str, report.failures)))


def _print_completeness(folder: DataFolder, group_ids: list[str] | None) -> None:
    from flickr_assets.crawl.following import completeness
    from flickr_assets.crawl.rounds import latest_round

    rows = [
        ["" if row[column] is None else row[column] for column in _SHOWN.values()]
        for row in completeness(folder)
        if row["is_followed"] and (group_ids is None or row["group_id"] in group_ids)
    ]
    if rows:
        print_table(list(_SHOWN), rows)
    round_ = latest_round(folder)
    for what, count in round_.counts.items():
        print(f"{what.capitalize()}: {count:,}")
    if round_.is_open:
        print("The crawl stopped before its end. The next one goes on from there.")
    print("`flickr-assets run` brings the tables up to date.")


def _print_estimate(pull: Pull, is_refetching: bool) -> None:
    from flickr_assets.crawl.estimating import estimate

    crawl, cost = pull.settings.crawl, estimate(pull, is_refetching)

    def hours(count: int, per_hour: int) -> float:
        return round(count / per_hour, 2) if per_hour else 0.0

    parts = [
        ("pools", cost.pool_calls, crawl.calls_per_hour),
        ("people", cost.people_calls, crawl.calls_per_hour),
        ("images", cost.images, crawl.images_per_hour),
    ]
    rows = [(name, count, hours(count, per_hour)) for name, count, per_hour in parts]
    total = ("in all", sum(row[1] for row in rows), round(sum(row[2] for row in rows), 2))
    print_table(("part", "calls, about", "hours"), [*rows, total])
    if cost.people_calls_in_all > cost.people_calls:
        print(
            f"All people take about {cost.people_calls_in_all:,} calls, or "
            f"{hours(cost.people_calls_in_all, crawl.calls_per_hour):,g} hours; the setting "
            "crawl.people_calls spreads them over crawls."
        )
    if cost.images_in_all > cost.images:
        print(
            f"{cost.images_in_all:,} images are wanted; the setting crawl.images_per_crawl "
            "spreads them over crawls."
        )
    if pull.calls_left is not None and pull.calls_left < cost.pool_calls + cost.people_calls:
        print(f"--max-calls will stop the crawl after {pull.calls_left:,} calls, before any image.")
    if cost.calls_spent:
        print(f"Calls made to learn the size of new groups: {cost.calls_spent}.")
