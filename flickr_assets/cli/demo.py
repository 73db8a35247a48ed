"""The `demo` command: the whole product on the simulated Flickr."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from flickr_assets.cli.output import print_table
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import FOLDER_VARIABLE, DataFolder

_CRAWL_SETTINGS = {
    "calls_per_hour": 0,
    "images_per_hour": 0,
    "people": "sample",
    "people_calls": 10_000,
    "sample_photos": 250,
    "sample_from": "2022-06-01",
    "sample_until": "2025-06-01",
}

_TOTALS = """
select
    (select count(*) from groups where is_partition),
    (select count(distinct photo_id) from pool_photos natural join groups where is_partition),
    (select count(*) from visual_features),
    (select count(*) from topics),
    count(*),
    100 * avg((sharing_ratio > 0)::int)
from user_sharing where sharing_ratio is not null
"""
_THEMES = """
select
    name as "Group",
    groups.photo_count as "Photos",
    k as "Themes",
    string_agg(split_part(label, ',', 1), ', ' order by active_from, theme) as "In order of time"
from themes join groups using (group_id)
where is_best
group by all
order by "Photos" desc, name
"""


def demo(
    data: Annotated[
        Path | None,
        typer.Option(
            "--data",
            metavar="DIR",
            help="The data folder. Default: FLICKR_ASSETS_DATA, or else data/demo/.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Crawl a simulated Flickr and materialize everything. Needs no key and no network.

    The folder is marked as simulated, and one that holds real data is refused.

    Example: flickr-assets demo
    """
    folder = DataFolder(data or os.environ.get(FOLDER_VARIABLE) or "data/demo")
    folder.create(simulated=True)

    from flickr_assets.crawl.following import follow
    from flickr_assets.orchestration.runs import crawl, run
    from flickr_assets.simulator.process import server_process

    typer.echo("Crawling a simulated Flickr: pools, a sample of people, and images.")
    with (
        server_process("demo") as flickr,
        pointed_at(folder, flickr.api_url, flickr.api_key),
    ):
        follow(folder, flickr.group_ids)
        # A full pass, because an earlier demo's image URLs name a port that has closed.
        crawled = crawl(folder, is_full=True)
    typer.echo("Materializing every asset. The first run also compiles the numerical code.")
    built = run(folder)
    if failures := [*crawled.failures, *built.failures]:
        raise UserError(f"The demo did not finish: {failures[0]}")
    _summarise(folder)
    _point_onwards(folder)


@contextmanager
def pointed_at(folder: DataFolder, api_url: str, api_key: str) -> Iterator[None]:
    """Swap in a simulator's address and key, so that neither outlives it or meets a real one."""
    from flickr_assets.settings.crawl import KEY_VARIABLE, CrawlSettings

    crawl = CrawlSettings.model_validate({"api_url": api_url, **_CRAWL_SETTINGS})
    folder.pinned_settings = folder.settings().model_copy(update={"crawl": crawl})
    own_key = os.environ.get(KEY_VARIABLE)
    os.environ[KEY_VARIABLE] = api_key
    try:
        yield
    finally:
        folder.pinned_settings = None
        del os.environ[KEY_VARIABLE]
        if own_key is not None:
            os.environ[KEY_VARIABLE] = own_key


def _summarise(folder: DataFolder) -> None:
    from flickr_assets.storage.database import open_warehouse

    with open_warehouse(folder) as warehouse:
        [(groups, photos, images, topics, people, sharing)] = warehouse.execute(_TOTALS).fetchall()
        rows = warehouse.execute(_THEMES).fetchall()
        names = [column[0] for column in warehouse.description]
    typer.echo(
        f"\nSimulated data: {groups} groups, {photos:,} photos, {images:,} images, {topics} topics."
        f"\nOf {people} sampled people, {sharing or 0:.0f}% share photos with groups.\n"
    )
    print_table(names, rows)


def _point_onwards(folder: DataFolder) -> None:
    def shown(path: Path) -> str:
        is_near = path.is_relative_to(Path.cwd())
        return shlex.quote(str(path.relative_to(Path.cwd()) if is_near else path))

    # `make demo` leaves the program in an environment that is not on the PATH.
    installed = Path(sys.executable).with_name("flickr-assets")
    program = "flickr-assets" if shutil.which("flickr-assets") else shown(installed)
    data = f"--data {shown(folder.root)}"
    typer.echo(
        f"\nSee the assets in Dagster's UI:\n  {program} ui {data}"
        f'\nQuery with SQL:\n  {program} sql {data} "select label, prevalence from topics"'
        f"\nBrowse the groups and their themes:\n  {program} explore {data}"
    )
