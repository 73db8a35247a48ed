"""The imports that a data folder holds, as their manifests describe them. It needs no DuckDB.

raw/imports/<command>/<import>/ holds manifest.json and the rows as Parquet. A command's folder
gets its name in one rename, which is what makes an import of many files all or nothing.
"""

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from flickr_assets.errors import UserError
from flickr_assets.storage.files import file_digest, listing_digest, replacing, text_digest
from flickr_assets.storage.folder import DataFolder

FORMAT_VERSION = 1
_MANIFEST = "manifest.json"


@dataclass
class Import:
    directory: Path
    """Named by the import's id."""
    file_name: str
    content_digest: str
    format: str
    imported_at: str
    header: list[str]
    layout: dict[str, Any]
    checksums: list[str] = field(default_factory=list)
    """One for each Parquet file, in the order of the rows."""
    whole_group: str | None = None
    """The group that holds every photo of the import, if one does."""
    groups: dict[str, str] = field(default_factory=dict)
    """The origin of each group."""
    row_count: int = 0
    left_out: dict[str, int] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.directory.name

    @property
    def parts(self) -> list[Path]:
        return [self.directory / f"{checksum}.parquet" for checksum in self.checksums]

    def save(self) -> None:
        """Write the manifest, then drop the files that it does not list."""
        content = {name: value for name, value in asdict(self).items() if name != "directory"}
        stated = {"version": FORMAT_VERSION, "checksum": _checksum(content), "import": content}
        with replacing(self.directory / _MANIFEST) as draft:
            draft.write_text(json.dumps(stated, indent=1))
        for path in set(self.directory.iterdir()) - {self.directory / _MANIFEST, *self.parts}:
            path.unlink()

    def verify(self) -> None:
        for path in self.parts:
            if not path.is_file() or file_digest(path) != path.stem:
                raise _damaged(path)


def imports_folder(folder: DataFolder) -> Path:
    return folder.raw / "imports"


def draft_folder(folder: DataFolder) -> Path:
    """Where the holder of the import lock prepares and discards things. It starts empty."""
    draft = imports_folder(folder) / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    return draft


def import_directories(folder: DataFolder) -> list[Path]:
    return sorted(path for path in imports_folder(folder).glob("[!.]*/[!.]*") if path.is_dir())


def list_imports(folder: DataFolder) -> list[Import]:
    """Every import, the earliest first."""
    imports = [read_manifest(directory) for directory in import_directories(folder)]
    return sorted(imports, key=lambda found: (found.imported_at, found.file_name, found.id))


def imported_groups(folder: DataFolder) -> list[str]:
    return sorted({group for found in list_imports(folder) for group in found.groups})


def fingerprint(folder: DataFolder) -> str:
    return listing_digest(*import_directories(folder))


def read_manifest(directory: Path) -> Import:
    path = directory / _MANIFEST
    try:
        stated = json.loads(path.read_bytes())
        if stated["version"] > FORMAT_VERSION:
            raise UserError(f"{path} is from a newer flickr-assets. Upgrade to read it.")
        if stated["checksum"] != _checksum(stated["import"]):
            raise _damaged(path)
        return Import(directory, **stated["import"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        raise _damaged(path) from None


def _checksum(content: dict[str, Any]) -> str:
    return text_digest(json.dumps(content, sort_keys=True))


def _damaged(path: Path) -> UserError:
    return UserError(
        f"{path} is damaged or missing. Restore it from a backup, or run `flickr-assets import "
        f"--undo {path.parent.name}` and import the original file again."
    )
