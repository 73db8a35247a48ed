"""Warehouse builds on disk: publishing a new one, and pruning old ones that nobody wrote to.

A build's name holds its file's time and the digest of its bytes, which is how a write is noticed.
"""

import os
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from flickr_assets.storage.database import connect
from flickr_assets.storage.files import UNFINISHED_SUFFIX, file_digest, replacing
from flickr_assets.storage.folder import DataFolder

_TIME = "%Y%m%dT%H%M%S%f"


def draft_path(folder: DataFolder) -> Path:
    folder.builds.mkdir(parents=True, exist_ok=True)
    for leftover in folder.builds.glob(f"*{UNFINISHED_SUFFIX}*"):
        leftover.unlink()
    return folder.builds / f"draft{UNFINISHED_SUFFIX}"


def publish(folder: DataFolder, draft: Path) -> Path:
    """Make a finished draft the warehouse. Readers of the old build keep it."""
    build = folder.builds / _name(file_digest(draft))
    with replacing(build) as target:
        draft.replace(target)
    os.utime(build, ns=(_stated_time(build),) * 2)
    build.chmod(0o444)
    _rescue_plain_file(folder)
    with replacing(folder.warehouse, durable=False) as link:
        link.symlink_to(build.relative_to(folder.root))
    return build


def stated_digest(build: Path) -> str:
    return build.stem.rpartition("_")[2]


def is_untouched(build: Path) -> bool:
    """Whether a build is as it was published, and nobody has it open for writing."""
    if not build.exists() or _log_of(build).exists():
        return False
    # A copied folder has new times, so those alone do not condemn a build.
    if build.stat().st_mtime_ns != _stated_time(build) and file_digest(build) != stated_digest(
        build
    ):
        return False
    try:
        connect(build, read_only=True).close()
    except duckdb.Error:
        return False
    return True


def prune(folder: DataFolder, current: Path | None) -> list[Path]:
    """Delete every other build, except those that somebody wrote to, which are returned."""
    _rescue_plain_file(folder)
    kept = []
    for build in sorted(folder.builds.glob("*.duckdb")):
        if build == current:
            continue
        if is_untouched(build):
            build.unlink()
        else:
            kept.append(build)
    return kept


def _rescue_plain_file(folder: DataFolder) -> None:
    """Some ways of copying a folder turn the link into a file, which may hold someone's tables."""
    if folder.warehouse.is_symlink() or not folder.warehouse.exists():
        return
    digest = file_digest(folder.warehouse)
    is_copy = any(stated_digest(build) == digest for build in folder.builds.glob("*.duckdb"))
    build = folder.builds / _name(digest if is_copy else "changed")
    folder.builds.mkdir(exist_ok=True)
    if _log_of(folder.warehouse).exists():
        _log_of(folder.warehouse).replace(_log_of(build))
    folder.warehouse.replace(build)


def _name(digest: str) -> str:
    return f"flickr_{datetime.now(UTC):{_TIME}}_{digest}.duckdb"


def _stated_time(build: Path) -> int:
    """In nanoseconds, and a second early: a write straight after publishing must change it."""
    try:
        named = datetime.strptime(build.name.split("_")[1] + "Z", f"{_TIME}%z")
    except (IndexError, ValueError):
        return -1
    return (int(named.timestamp()) - 1) * 10**9


def _log_of(database: Path) -> Path:
    return database.with_name(f"{database.name}.wal")
