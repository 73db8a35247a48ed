"""The `settings` command."""

from flickr_assets.cli.options import Data
from flickr_assets.storage.folder import DataFolder


def settings(data: Data = None) -> None:
    """Print every setting, with its meaning and value.

    To change one, copy it with its section heading into settings.toml in the data folder.

    Example: flickr-assets settings
    """
    from flickr_assets.settings.listing import as_toml

    print(as_toml(DataFolder(data).settings()), end="")
