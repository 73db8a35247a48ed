"""YFCC100M: tab-separated lines without a header, in 23 or 25 columns, of form-encoded text."""

import re
from collections.abc import Iterator
from pathlib import Path

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.entries import Entry, too_long
from flickr_assets.importers.source import Source, csv_table

_SHORT_HEADER = [
    *("photo_id", "user_id", "user_name", "taken_at", "uploaded_at", "device", "title"),
    *("description", "tags", "machine_tags", "longitude", "latitude", "accuracy", "page_url"),
    *("image_url", "license", "license_url", "server", "farm", "secret", "original_secret"),
    *("extension", "is_video"),
]
_LONG_HEADER = ["line", "photo_id", "hash", *_SHORT_HEADER[1:]]
_OWNER = re.compile(r"\d+@N\d+")


def yfcc_header(cells: list[str]) -> list[str] | None:
    """The names of a row's columns, if it has the width and the owner's place of either layout."""
    for header in (_SHORT_HEADER, _LONG_HEADER):
        is_as_wide = len(cells) >= len(header) and not any(cells[len(header) :])
        if is_as_wide and _OWNER.fullmatch(cells[header.index("user_id")].strip()):
            return header
    return None


def read_yfcc(entry: Entry) -> Source | None:
    """The file as YFCC100M, if it starts as the published files do."""
    with entry.open() as stream:
        start = stream.read(2**16).decode(errors="replace")
    cells = start.partition("\n")[0].rstrip("\r").split("\t")
    header = yfcc_header(cells)
    # The published files encode every quote, so a bare one is a spreadsheet's.
    if header is None or len(header) != len(cells) or '\t"' in start:
        return None

    def table(path: Path) -> str:
        return csv_table(path, len(header), "\t", quote="")

    def chunks(spool: Path) -> Iterator[str]:
        lines = _checked_lines(entry, len(header))
        for first in lines:
            with spool.open("w", encoding="utf-8", newline="") as file:
                written = file.write(first)
                while written < limits.CHUNK_BYTES and (line := next(lines, "")):
                    written += file.write(line)
            yield table(spool)

    shortcuts = (table(entry.path),) if entry.path else ()
    return Source(entry.label, "yfcc", header, chunks, lambda at: f"row {at + 1}", shortcuts)


def _checked_lines(entry: Entry, width: int) -> Iterator[str]:
    for number, line in enumerate(entry.lines("utf-8-sig"), 1):
        if line.isspace():
            continue
        if (found := line.count("\t") + 1) != width:
            raise UserError(
                f"{entry.label}, line {number}, has {found} values where its first line has "
                f"{width}. Remove that line, or get the file again if it was cut short."
            )
        if not line.isascii() and len(line.encode()) >= limits.ROW_BYTES:
            raise too_long(entry.label, f"line {number}")
        yield line.rstrip("\r\n") + "\n"
