"""A small folder of imported groups, and what a warehouse holds."""

import shutil

from flickr_assets.storage.database import open_warehouse
from flickr_assets.storage.folder import DataFolder

# These say when and by which run a result was made, or depend on the runs before it.
_ABOUT_RUNS = ("result_lineage", "warehouse_info", "theme_history")


def copy_of(folder, root):
    return DataFolder(shutil.copytree(folder.root, root, symlinks=True))


def contents(folder):
    """Each table's rows, in a form that two warehouses can be compared by."""
    with open_warehouse(folder) as connection:
        names = [name for (name,) in connection.execute("show tables").fetchall()]
        return {
            name: connection.execute(
                f"select columns(lambda c: c != 'lasting_id') from {name} order by all"
            ).fetchall()
            for name in names
            if name not in _ABOUT_RUNS
        }


def snapshot(root):
    return {path: path.is_file() and path.read_bytes() for path in root.rglob("*")}
