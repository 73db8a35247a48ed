"""Where results' Parquet files live, and their removal once no result names them."""

import shutil
from pathlib import Path

from flickr_assets.storage.files import file_digest, replacing, safe_name
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.ledger import Ledger, StoredFile
from flickr_assets.storage.tables import Table


def drafts_directory(folder: DataFolder, *, emptied: bool = True) -> Path:
    """A directory for files that are being written. One step uses it at a time."""
    directory = folder.derived / "drafts"
    if emptied:
        shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True, exist_ok=True)
    return directory


def history_path(folder: DataFolder, table: Table, group_id: str | None) -> Path:
    return folder.raw / "history" / table.name / f"{_stem(group_id)}.parquet"


def keep(
    folder: DataFolder, table: Table, group_id: str | None, draft: Path, row_count: int
) -> StoredFile:
    """Move a finished draft to its place. It is not current until the ledger says so."""
    if table.is_history:
        with replacing(history_path(folder, table, group_id)) as copy:
            shutil.copyfile(draft, copy)
    digest = file_digest(draft)
    path = folder.derived / "tables" / table.name / f"{_stem(group_id)}-{digest}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)
    return StoredFile.of(folder, path, digest, row_count)


def remove_unused(folder: DataFolder, ledger: Ledger) -> None:
    used = {file.path for result in ledger.results() for file in result.files.values()}
    for path in (folder.derived / "tables").glob("*/*"):
        if path.relative_to(folder.root).as_posix() not in used:
            path.unlink()
    shutil.rmtree(folder.derived / "drafts", ignore_errors=True)


def _stem(group_id: str | None) -> str:
    return "all" if group_id is None else safe_name(group_id)
