"""The `purge` command."""

import re
import sys
from typing import Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import plain, print_error
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder

_USER_IN_URL = r"/(?:photos|people)/(\d+(?:@|%40)N\d\d)"
_PHOTO_IN_URL = r"(?:/photos/[^/]+|staticflickr\.com/\d+)/(\d+)"
_NAMED = """select user_id from users where lower(user_name) in (select lower(unnest($1)))
    and user_id not in (select unnest($1))"""
_HELD = "select photo_id from photos where photo_id in (select unnest(?))"


def purge(
    user: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Remove this person and their photos. May be repeated."),
    ] = None,
    photo: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Remove this photo. May be repeated.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first on a terminal.")] = False,
    data: Data = None,
) -> None:
    """Remove people or photos from everything in the data folder, for good.

    Results are rebuilt without them, and no later crawl or import brings them back. An id may be
    given as a Flickr URL. With no id, an interrupted purge is finished.

    Example: flickr-assets purge --user 12345678@N01
    """
    from flickr_assets.orchestration import purging, runs
    from flickr_assets.storage.blocklist import is_purging

    folder = DataFolder(data).require()
    user_ids = {_user_id(_id_in(text, _USER_IN_URL, "user")) for text in user or ()}
    photo_ids = {_id_in(text, _PHOTO_IN_URL, "photo") for text in photo or ()}
    if not (user_ids or photo_ids or is_purging(folder)):
        raise UserError("Say whom to remove, with --user ID or --photo ID.")
    folder.settings()
    if (user_ids or photo_ids) and not yes and sys.stdin.isatty():
        named = plain(", ".join(sorted(user_ids | photo_ids)))
        typer.confirm(f"Remove {named} from {folder.root}? It cannot be undone.", abort=True)

    with purging.exclusively(folder):
        theirs = purging.photos_of(folder, user_ids)
        _say_what_is_held(folder, user_ids, theirs, photo_ids)
        purging.request(folder, user_ids, photo_ids | theirs)
        try:
            failures = runs.run(folder).failures
        except (UserError, OSError) as error:
            failures = [str(error)]
    for failure in failures:
        print_error(f"Failed: {failure}")
    if is_purging(folder):
        raise UserError(
            "The purge is not finished. Put that right, then run `flickr-assets purge`."
        )
    if failures:
        print("Apart from any file named above, they are gone from the data folder.")
        raise typer.Exit(1)
    print(f"Purged from {folder.root}, and the results are rebuilt.")
    print("Your original files, backups and earlier exports are yours to clean.")


def _id_in(text: str, in_url: str, noun: str) -> str:
    if found := re.search(in_url, text):
        return found[1]
    if not text.strip() or not text.isprintable() or re.search(r"flickr\.com|flic\.kr", text):
        raise UserError(
            f"{text!r} holds no {noun} id. Look it up in the `photos` table with "
            "`flickr-assets sql`, and give that."
        )
    return text.strip()


def _user_id(text: str) -> str:
    return re.sub(r"^(\d+)(?:@|%40)[Nn](\d\d)$", r"\1@N\2", text)


def _say_what_is_held(
    folder: DataFolder, user_ids: set[str], theirs: set[str], photo_ids: set[str]
) -> None:
    """A mistyped id, or a screen name given for one, would purge nobody and seem to succeed."""
    from flickr_assets.orchestration.purging import from_warehouse

    if theirs:
        print(f"Their photos held here: {len(theirs):,}.")
    elif user_ids:
        for user_id in sorted(from_warehouse(folder, _NAMED, user_ids)):
            raise UserError(f"That is a screen name, and not an id. Give --user {user_id}.")
        print("No photo of that user is held. Any other trace goes, and they will be kept out.")
    if unknown := photo_ids - from_warehouse(folder, _HELD, photo_ids):
        print(
            plain(f"Not in the warehouse, but purged all the same: {', '.join(sorted(unknown))}.")
        )
