"""The `recommend` command. It prints the rows of the warehouse's recommendation macros."""

from typing import Annotated

import typer

from flickr_assets.cli.options import Data, Limit
from flickr_assets.cli.output import print_table
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder

_COLUMNS = {
    "user": "round(member_overlap, 3) as member_overlap, round(topic_likeness, 2) as likeness",
    "photo": "points, is_owners_group",
}


def recommend(
    user: Annotated[
        str | None,
        typer.Option(metavar="ID", help="List groups that this user does not share with."),
    ] = None,
    photo: Annotated[
        str | None, typer.Option(metavar="ID", help="List groups that suit this photo.")
    ] = None,
    limit: Limit = 10,
    data: Data = None,
) -> None:
    """Recommend groups for a user or for a photo.

    A user's come from the groups of people who share where they do, and from their topics. A
    photo's come from its tags and its owner's groups. In SQL, the same rows are
    recommend_for_user('ID') and recommend_for_photo('ID').

    Example: flickr-assets recommend --user 12345678@N00
    """
    from flickr_assets.storage.database import literal, open_warehouse

    if (user is None) == (photo is None):
        raise UserError("Give either --user ID or --photo ID.")
    kind = "photo" if user is None else "user"
    wanted = literal((user or photo or "").strip().encode(errors="replace").decode())
    with open_warehouse(DataFolder(data)) as warehouse:
        if not warehouse.execute(f"from photos where {kind}_id = {wanted} limit 1").fetchall():
            raise UserError(
                f"No photo has the {kind} id {wanted}. Find ids in the `photos` table, or import "
                "or crawl the photos and then `flickr-assets run`."
            )
        found = warehouse.execute(
            f"select rank, group_id, coalesce(name, '') as name, {_COLUMNS[kind]}"
            f" from recommend_for_{kind}({wanted}) order by rank limit {limit}"
        )
        headings, rows = [column[0] for column in found.description], found.fetchall()
        has_topics = warehouse.execute("from topics limit 1").fetchall()
    if not rows:
        print(f"This {kind} is already in every group that could be recommended.")
        return
    print_table(headings, rows)
    if not has_topics:
        print("\nThere are no topics, so these come from who shares where; `status` says why.")
