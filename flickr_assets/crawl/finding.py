"""Asking Flickr about groups that are not followed yet. Nothing here is stored."""

from contextlib import closing

from flickr_assets.crawl.client import Client
from flickr_assets.crawl.shapes import Group, ListedGroup, Reply
from flickr_assets.errors import UserError
from flickr_assets.storage.folder import DataFolder

_SEARCH_RESULTS = 20


def look_up_group(folder: DataFolder, alias_or_link: str) -> Group:
    is_link = alias_or_link.startswith("https://")
    url = alias_or_link if is_link else f"https://www.flickr.com/groups/{alias_or_link}"
    group = _ask(folder, "urls.lookupGroup", url=url).group
    if group is None or not group.id:
        raise UserError(
            f"Flickr knows no public group at {url}. Open the group in a browser and paste its "
            "address, or find it with `flickr-assets add --search TEXT`."
        )
    return group


def search_groups(folder: DataFolder, text: str) -> list[ListedGroup]:
    found = _ask(folder, "groups.search", text=text, per_page=_SEARCH_RESULTS).groups
    return found.group if found else []


def _ask(folder: DataFolder, method: str, **arguments: str | int) -> Reply:
    with closing(Client(folder, folder.settings().crawl)) as client:
        return client.call(method, arguments).reply
