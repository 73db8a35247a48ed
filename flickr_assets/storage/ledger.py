"""The record of every derived result: what it was made from, and the files that hold it.

A result's files are named after their content and written first. One SQLite transaction then makes
them current together, so a crash at any point leaves the old result or the new one.
"""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from flickr_assets.storage.files import file_digest, text_digest
from flickr_assets.storage.folder import DataFolder


@dataclass(frozen=True)
class StoredFile:
    path: str
    """Relative to the data folder."""
    digest: str
    size: int
    modified_ns: int
    row_count: int

    @classmethod
    def of(cls, folder: DataFolder, path: Path, digest: str, row_count: int) -> "StoredFile":
        status = path.stat()
        name = path.relative_to(folder.root).as_posix()
        return cls(name, digest, status.st_size, status.st_mtime_ns, row_count)

    def is_intact(self, folder: DataFolder) -> bool:
        path = folder.root / self.path
        try:
            status = path.stat()
        except FileNotFoundError:
            return False
        # A copied folder has new times, so those alone do not condemn a file.
        return status.st_size == self.size and (
            status.st_mtime_ns == self.modified_ns or file_digest(path) == self.digest
        )


@dataclass(frozen=True)
class Versions:
    """All that a result depends on. It is stale when any of the three has changed."""

    inputs: str
    code: str
    settings: str
    """The settings themselves, as JSON."""


@dataclass
class Result:
    asset: str
    group_id: str | None
    status: Literal["done", "skipped", "missing"] = "missing"
    """Of the last good result; `missing` when every attempt has failed."""
    reason: str = ""
    error: str | None = None
    """Why the latest attempt failed."""
    versions: Versions | None = None
    run_id: str | None = None
    computed_at: str | None = None
    seconds: float | None = None
    files: dict[str, StoredFile] = field(default_factory=dict)
    group_digests: dict[str, str] = field(default_factory=dict)
    """Of each group's rows, for the table that per-group steps take a slice of."""
    metadata: dict[str, Any] = field(default_factory=dict)
    offences: dict[str, str] = field(default_factory=dict)
    """By name, what each check found in the latest attempt; empty text for a check that passed."""

    @property
    def place(self) -> str:
        return f"{self.asset}, group {self.group_id}" if self.group_id else self.asset

    @property
    def data_version(self) -> str:
        return text_digest(self.reason, sorted((t, f.digest) for t, f in self.files.items()))


class Ledger:
    """Anyone may read it; only the holder of the build lock may change it."""

    def __init__(self, folder: DataFolder) -> None:
        self.path = folder.derived / "ledger.sqlite"
        self._results: dict[str, dict[str | None, Result]] = {}
        self._writer: sqlite3.Connection | None = None
        self._is_damaged = False
        try:
            for result in self._read():
                self._results.setdefault(result.asset, {})[result.group_id] = result
        except (sqlite3.DatabaseError, ValueError, TypeError, KeyError):
            # It is derived too: without it, everything is simply stale.
            self._results, self._is_damaged = {}, True

    def get(self, asset: str, group_id: str | None = None) -> Result | None:
        return self._results.get(asset, {}).get(group_id)

    def results(self, asset: str | None = None) -> list[Result]:
        """One asset's results, or every asset's, in a stable order."""
        return [
            result
            for name in (sorted(self._results) if asset is None else [asset])
            for result in sorted(
                self._results.get(name, {}).values(), key=lambda found: found.group_id or ""
            )
        ]

    def put(self, result: Result) -> None:
        record = json.dumps(asdict(result))
        self._write("replace into results values (?, ?)", _key(result), record)
        self._results.setdefault(result.asset, {})[result.group_id] = result

    def forget(self, results: Iterable[Result]) -> None:
        for result in results:
            self._write("delete from results where key = ?", _key(result))
            del self._results[result.asset][result.group_id]

    def close(self) -> None:
        if self._writer:
            self._writer.close()
            self._writer = None

    def _read(self) -> list[Result]:
        if not self.path.exists():
            return []
        with closing(sqlite3.connect(self.path, timeout=30)) as connection:
            rows = connection.execute("select record from results").fetchall()
        return [_parse(json.loads(record)) for (record,) in rows]

    def _write(self, statement: str, *values: str) -> None:
        if self._writer is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self._is_damaged:
                for path in self.path.parent.glob(f"{self.path.name}*"):
                    path.unlink()
                self._is_damaged = False
            self._writer = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            self._writer.executescript(
                "pragma journal_mode = wal; pragma synchronous = normal; pragma secure_delete = on;"
                "create table if not exists results (key text primary key, record text)"
            )
        self._writer.execute(statement, values)


def _key(result: Result) -> str:
    return json.dumps([result.asset, result.group_id])


def _parse(record: dict[str, Any]) -> Result:
    record["versions"] = record["versions"] and Versions(**record["versions"])
    record["files"] = {table: StoredFile(**file) for table, file in record["files"].items()}
    return Result(**record)
