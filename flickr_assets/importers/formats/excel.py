"""Excel and OpenDocument workbooks. Every sheet with a header for photos is a source."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.columns import (
    HEADER_SEARCH_ROWS,
    check_width,
    chosen_names,
    header_score,
    match_columns,
)
from flickr_assets.importers.entries import Entry, reading
from flickr_assets.importers.options import Options
from flickr_assets.importers.source import Row, Source, source_of_rows

_CELL_ADDRESS = re.compile(rb"""c [^>]*?\br=["']([A-Z]{1,3})(\d{1,9})["']""")


def read_excel(entry: Entry, options: Options) -> list[Source]:
    import fastexcel

    with entry.open() as stream:
        content = stream.read(limits.WORKBOOK_BYTES + 1)
    _check_size(entry.label, content)
    try:
        workbook = fastexcel.read_excel(content)
        sheets = {
            name: workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in workbook.sheet_names
        }
        frames = {name: sheet.to_polars() for name, sheet in sheets.items() if sheet.height}
    except fastexcel.FastExcelError:
        raise UserError(
            f"{entry.label} is not a whole workbook, or has a password. Save it again, as .xlsx."
        ) from None

    sources = []
    for name, frame in frames.items():
        label = f"{entry.label}, sheet {name!r}" if len(frames) > 1 else entry.label
        check_width(label, frame.width)
        top = [[(cell or "").strip() for cell in row] for row in frame[:HEADER_SEARCH_ROWS].rows()]
        header = max(top, key=lambda cells: header_score(cells, options))
        first = top.index(header) + 1

        def rows(frame=frame, first: int = first) -> Iterator[Row]:  # type: ignore[no-untyped-def]
            for number, cells in enumerate(frame[first:].iter_rows(), first + 1):
                yield f"row {number}", cells

        sources.append(source_of_rows(label, "excel", header, rows))
    if not sources:
        raise UserError(f"{entry.label} is empty. Export or download it again.")
    chosen = chosen_names(options)
    with_ids = [source for source in sources if "photo_id" in match_columns(source.header, chosen)]
    return with_ids or sources[:1]


def _check_size(label: str, content: bytes) -> None:
    """The library holds a sheet in memory as a full rectangle, however few cells it fills."""
    unpacked_bytes, cells = len(content), 0
    if content.startswith(b"PK"):
        with reading(label), zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked_bytes = sum(member.file_size for member in archive.infolist())
            limit = min(limits.WORKBOOK_BYTES, limits.unpacked_limit(len(content)))
            if unpacked_bytes > limit:
                cells = limits.WORKBOOK_CELLS + 1
            else:
                sheets = [name for name in archive.namelist() if "sheet" in name.lower()]
                cells = sum(_rectangle(archive.open(name)) for name in sheets)
    if unpacked_bytes > limits.WORKBOOK_BYTES or cells > limits.WORKBOOK_CELLS:
        raise UserError(
            f"{label} is past the limits for a workbook: {limits.WORKBOOK_CELLS:,} cells, and "
            f"{limits.WORKBOOK_BYTES // limits.MEGABYTE:,} MB or {limits.UNPACKED_RATIO} times "
            "its size unpacked. Save it as CSV."
        )


def _rectangle(sheet: IO[bytes]) -> int:
    width = height = 0
    with sheet:
        while block := sheet.read(limits.MEGABYTE):
            if addresses := _CELL_ADDRESS.findall(block):
                letters, rows = zip(*addresses, strict=True)
                width = max(width, *map(_column_number, set(letters)))
                height = max(height, *map(int, set(rows)))
    return width * height


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
