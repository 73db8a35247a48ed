"""The commands `add` and `remove`: which Flickr groups are followed."""

import html
from typing import Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import plain, print_table
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder


def add(
    groups: Annotated[
        list[str] | None,
        typer.Argument(metavar="URL_OR_ID...", help="Groups' URLs, aliases or ids."),
    ] = None,
    search: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="List Flickr's groups that match, to choose from."),
    ] = None,
    data: Data = None,
) -> None:
    """Follow Flickr groups, so that `crawl` pulls their pools.

    An id needs no key. Looking up an alias, or searching, takes the key in FLICKR_API_KEY.

    Example: flickr-assets add https://www.flickr.com/groups/central/
    """
    from flickr_assets.crawl.following import follow, known_groups

    if bool(groups) == bool(search):
        raise UserError("Give either groups' URLs or ids, or --search TEXT to look for some.")
    folder = DataFolder(data)
    if search:
        _print_search(folder, search)
        return
    group_ids = follow(folder, groups or [])
    names = {group.group_id: group.name for group in known_groups(folder)}
    for group_id in group_ids:
        print(plain(f"Following {group_id} {names[group_id] or ''}".strip()))
    print("`flickr-assets crawl --dry-run` gives the cost of a crawl, and `crawl` starts it.")


def remove(
    groups: Annotated[
        list[str], typer.Argument(metavar="URL_OR_ID...", help="Followed groups' URLs or ids.")
    ],
    data: Data = None,
) -> None:
    """Stop following Flickr groups. What was crawled of them is kept.

    Example: flickr-assets remove 34427469792@N01
    """
    from flickr_assets.crawl.following import unfollow

    for group_id in unfollow(DataFolder(data).require(), groups):
        print(plain(f"No longer following {group_id}. Its data is kept."))


def _print_search(folder: DataFolder, text: str) -> None:
    from flickr_assets.crawl.finding import search_groups
    from flickr_assets.crawl.shapes import number

    found = search_groups(folder, text)
    if not found:
        raise UserError(f"Flickr found no public group for {text!r}. Try other or fewer words.")
    print_table(
        ("id", "name", "members", "photos"),
        (
            (
                each.nsid,
                html.unescape(each.name or ""),
                *map(number, (each.members, each.pool_count)),
            )
            for each in found
        ),
    )
    print("Follow one with `flickr-assets add ID`.")
