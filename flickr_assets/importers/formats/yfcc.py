"""YFCC100M: tab-separated lines without a header, in 23 or 25 columns, of form-encoded text."""

import re
from collections.abc import Iterator
from pathlib import Path

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.entries import Entry
from flickr_assets.importers.source import Source, csv_table

_SHORT_HEADER = [
    *("photo_id", "user_id", "user_name", "taken_at", "uploaded_at", "device", "title"),
    *("description", "tags", "machine_tags", "longitude", "latitude", "accuracy", "page_url"),
    *("image_url", "license", "license_url", "server", "farm", "secret", "original_secret"),
    *("extension", "is_video"),
]
_LONG_HEADER = ["line", "photo_id", "hash", *_SHORT_HEADER[1:]]
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d+\t)?\d+\t(?(1)[^\t]*\t)\d+@N\d+\t[^\r\n]*")


def read_yfcc(entry: Entry) -> Source | None:
    """The file as YFCC100M, if its first line is one of that set's."""
    with entry.open() as stream:
        start = _START.match(stream.read(2**16))
    header = _LONG_HEADER if start and start[1] else _SHORT_HEADER
    if not start or start[0].count(b"\t") != len(header) - 1:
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
        yield line.rstrip("\r\n") + "\n"
