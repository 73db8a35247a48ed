"""Where the explorer's pages are."""

from flickr_assets.storage.files import safe_name

DEFAULT_PORT = 8765


def group_page(group_id: str) -> str:
    """The file name of a group's page."""
    return f"group-{safe_name(group_id)}.html"


def group_page_url(group_id: str) -> str:
    """A group's page while `flickr-assets explore` is serving on its default port."""
    return f"http://127.0.0.1:{DEFAULT_PORT}/{group_page(group_id)}"
