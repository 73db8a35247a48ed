"""Chooses the reader for each file that a path stands for."""

import hashlib
import re
import zipfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from flickr_assets.errors import UserError
from flickr_assets.importers.entries import Entry, file_entry, folder_entries, reading, zip_entries
from flickr_assets.importers.formats.delimited import read_delimited
from flickr_assets.importers.formats.documents import JSON_LINES, read_documents
from flickr_assets.importers.formats.excel import read_excel
from flickr_assets.importers.formats.parquet import read_parquet
from flickr_assets.importers.formats.yfcc import read_yfcc
from flickr_assets.importers.options import Options
from flickr_assets.importers.source import Source
from flickr_assets.storage.database import Connection

_WORKBOOKS = {".xlsx", ".xlsm", ".xls"}
_ONE_PHOTO = re.compile(r"(photo|flickr)_\d{6,}(\.\w+)?\.json")
_TABLES = {".csv", ".tsv", ".parquet", *_WORKBOOKS, *JSON_LINES}


@dataclass(frozen=True)
class Holding:
    """What becomes one import: a file, or all the JSON files of a folder or a zip."""

    label: str
    name: str
    stem: str
    entries: list[Entry]
    is_lone: bool = True

    def digest(self) -> str:
        """A fingerprint of the content, whatever its files are called."""
        digests = []
        for entry in self.entries:
            with reading(entry.label), entry.open_packed() as content:
                digests.append(hashlib.file_digest(content, "sha256").digest())  # type: ignore[call-overload]
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def holdings(paths: list[Path], archives: ExitStack) -> list[Holding]:
    """What the paths hold. Zips stay open until `archives` closes."""
    found: list[Holding] = []
    # The parts of an export are one holding, and so are a folder's files of one photo each.
    containers: dict[Path, list[Entry]] = {}
    photo_folders = {path.parent for path in paths if _ONE_PHOTO.fullmatch(path.name)}
    waiting = list(paths)
    for path in waiting:
        if path.is_dir():
            entries = containers[path] = folder_entries(path)
            waiting += [entry.path for entry in entries if entry.path and entry.suffix == ".zip"]
        elif path.suffix.lower() == ".zip":
            with reading(str(path)):
                archive = archives.enter_context(zipfile.ZipFile(path))
            whole = path.with_name(re.sub(r"_part\d+(?=\.)", "", path.name))
            containers.setdefault(whole, []).extend(zip_entries(archive, str(path)))
        elif path.parent in photo_folders and path.suffix == ".json":
            containers.setdefault(path.parent, []).append(file_entry(path))
        else:
            found.append(_alone(file_entry(path)))
    for path, entries in containers.items():
        if documents := [entry for entry in entries if entry.suffix == ".json"]:
            name = path.resolve().name
            stem = name if path.is_dir() else path.stem
            found.append(Holding(str(path), name, stem, documents, is_lone=False))
        found += [_alone(entry) for entry in entries if _is_table(entry)]
    return found


def nothing_to_read(paths: list[Path]) -> UserError:
    return UserError(
        f"There are no CSV, TSV, Excel, Parquet or JSON files of photos in "
        f"{', '.join(map(str, paths))}. For a folder of images, use --images."
    )


def read_sources(
    holding: Holding, options: Options, connection: Connection, scratch: Path
) -> list[Source]:
    entry = holding.entries[0]
    with entry.open() as stream:
        start = stream.read(64)
    is_json = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[{", b"jsonFlickrApi("))
    if is_json or entry.suffix in {".json", *JSON_LINES}:
        return read_documents(holding.label, holding.entries, options, holding.is_lone)
    if start.startswith(b"PAR1") or entry.suffix == ".parquet":
        return [read_parquet(entry, connection, scratch)]
    if entry.suffix in _WORKBOOKS:
        return read_excel(entry, options)
    return [read_yfcc(entry) or read_delimited(entry, options)]


def _alone(entry: Entry) -> Holding:
    return Holding(entry.label, entry.name.name, entry.stem, [entry])


def _is_table(entry: Entry) -> bool:
    is_yfcc = entry.stem.startswith("yfcc") and entry.suffix not in (".json", ".zip")
    return entry.suffix in _TABLES or is_yfcc
