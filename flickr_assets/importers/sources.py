"""Chooses the reader for each file that a path stands for."""

import hashlib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from flickr_assets.errors import UserError
from flickr_assets.importers.entries import Entry, file_entry, folder_entries, reading, zip_entries
from flickr_assets.importers.formats.delimited import read_delimited
from flickr_assets.importers.formats.documents import read_documents
from flickr_assets.importers.formats.excel import read_excel
from flickr_assets.importers.formats.parquet import read_parquet
from flickr_assets.importers.formats.yfcc import read_yfcc
from flickr_assets.importers.options import Options
from flickr_assets.importers.source import Source
from flickr_assets.storage.database import Connection

_WORKBOOKS = {".xlsx", ".xlsm", ".xls"}
_JSON_LINES = {".jsonl", ".ndjson"}
_TABLES = {".csv", ".tsv", ".parquet", *_WORKBOOKS, *_JSON_LINES}


@dataclass(frozen=True)
class Holding:
    """What becomes one import: a file, or all the JSON files of a folder or a zip."""

    label: str
    name: str
    stem: str
    entries: list[Entry]

    def digest(self) -> str:
        """A fingerprint of the content, whatever its files are called."""
        digests = []
        for entry in self.entries:
            with reading(entry.label), entry.open_packed() as content:
                digests.append(hashlib.file_digest(content, "sha256").digest())  # type: ignore[arg-type]
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def holdings(path: Path) -> Iterator[Holding]:
    if path.is_dir():
        name = path.resolve().name
        entries = folder_entries(path)
        yield from _within(Holding(str(path), name, name, entries))
        for entry in entries:
            if entry.suffix == ".zip" and entry.path:
                yield from holdings(entry.path)
        return
    entry = file_entry(path)
    if path.suffix.lower() != ".zip":
        yield _alone(entry)
        return
    with reading(entry.label):
        archive = zipfile.ZipFile(path)
    with archive:
        members = zip_entries(archive, entry.label)
        yield from _within(Holding(entry.label, path.name, path.stem, members))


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
    if is_json or entry.suffix in {".json", *_JSON_LINES}:
        return [read_documents(holding.label, holding.entries, options)]
    if start.startswith(b"PAR1") or entry.suffix == ".parquet":
        return [read_parquet(entry, connection, scratch)]
    if entry.suffix in _WORKBOOKS:
        return read_excel(entry, options)
    return [read_yfcc(entry) or read_delimited(entry, options)]


def _alone(entry: Entry) -> Holding:
    return Holding(entry.label, entry.name.name, entry.stem, [entry])


def _within(container: Holding) -> Iterator[Holding]:
    if documents := [entry for entry in container.entries if entry.suffix == ".json"]:
        yield Holding(container.label, container.name, container.stem, documents)
    for entry in container.entries:
        if entry.suffix in _TABLES or (entry.stem.startswith("yfcc") and entry.suffix != ".json"):
            yield _alone(entry)
