"""The data folder: where things are in it, its format version, and its locks."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from flickr_assets.errors import UserError

if TYPE_CHECKING:
    from flickr_assets.settings import Settings

FORMAT_VERSION = 1
FOLDER_VARIABLE = "FLICKR_ASSETS_DATA"

# Whoever needs several locks takes them in this order.
Lock = Literal["crawl", "import", "build", "dagster", "secret"]

_NEW_SETTINGS = "# `flickr-assets settings` prints every setting with its meaning and value.\n"


class DataFolder:
    """One data folder. Nothing in it holds an absolute path, so it can be moved or copied whole."""

    def __init__(self, root: str | Path | None = None) -> None:
        """Point at a folder, which need not exist yet. One of a newer format is refused."""
        self.root = Path(root or os.environ.get(FOLDER_VARIABLE) or "data").expanduser().resolve()
        self.raw = self.root / "raw"
        self.derived = self.root / "derived"
        self.models = self.root / "models"
        self.builds = self.root / "builds"
        self.warehouse = self.root / "flickr.duckdb"
        self.dagster_home = self.root / "dagster"
        self.site = self.root / "site"
        self.scratch = self.root / "scratch"
        self.settings_file = self.root / "settings.toml"
        # Stands in for the file, in this process alone.
        self.pinned_settings: Settings | None = None
        self._format_file = self.root / "format.json"
        self.is_simulated = self._read_format()

    @property
    def exists(self) -> bool:
        return self._format_file.exists()

    def create(self, *, simulated: bool = False) -> DataFolder:
        """Make the folder ready to take real or simulated data, which never share one."""
        from flickr_assets.storage.files import replacing

        if self.exists and self.is_simulated != simulated:
            held = "simulated" if self.is_simulated else "real"
            raise UserError(
                f"{self.root} holds {held} data, and real and simulated data never mix. "
                "Choose another folder with --data."
            )
        if not self.exists:
            self.raw.mkdir(parents=True, exist_ok=True)
            if not self.settings_file.exists():
                self.settings_file.write_text(_NEW_SETTINGS)
            with replacing(self._format_file) as draft:
                draft.write_text(json.dumps({"format": FORMAT_VERSION, "simulated": simulated}))
            self.is_simulated = simulated
        return self

    def require(self) -> DataFolder:
        """Refuse a folder that has never been given data."""
        if not self.exists:
            raise UserError(
                f"There is no data in {self.root}. Start with `flickr-assets import`, `add` or "
                "`demo`, or name another folder with --data."
            )
        return self

    def settings(self) -> Settings:
        from flickr_assets.settings.file import read_settings

        return self.pinned_settings or read_settings(self.settings_file)

    @contextmanager
    def lock(self, name: Lock) -> Iterator[None]:
        """Hold a lock across processes, waiting for it if need be. A killed holder frees it."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / "locks" / name, is_singleton=True)
        try:
            lock.acquire(timeout=1)
        except Timeout:
            print(f"Waiting for another {name} in {self.root} to finish.", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def is_locked(self, name: Lock) -> bool:
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.root / "locks" / name, timeout=0):
                return False
        except Timeout:
            return True

    def secret(self) -> str:
        """The folder's own random key, behind pseudonyms and the list of what was purged."""
        import secrets

        from flickr_assets.storage.files import replacing

        path = self.raw / "secret.key"
        with self.lock("secret"):
            if not path.exists():
                with replacing(path) as draft:
                    draft.touch(mode=0o600)
                    draft.write_text(secrets.token_hex(32))
        return path.read_text()

    def _read_format(self) -> bool:
        if not self.exists:
            return False
        try:
            stated = json.loads(self._format_file.read_text())
            version, simulated = int(stated["format"]), bool(stated.get("simulated"))
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{self._format_file} is damaged. Restore it from a backup.") from None
        if version > FORMAT_VERSION:
            raise UserError(
                f"{self.root} has format version {version}, and this program reads up to "
                f"{FORMAT_VERSION}. Upgrade flickr-assets; the folder was left untouched."
            )
        return simulated
