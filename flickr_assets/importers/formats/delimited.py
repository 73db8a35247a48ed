"""CSV and TSV, as programs write them and as people save them."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.columns import HEADER_SEARCH_ROWS, check_width, header_score
from flickr_assets.importers.entries import Entry, not_text, too_long
from flickr_assets.importers.formats.yfcc import yfcc_header
from flickr_assets.importers.options import Options
from flickr_assets.importers.source import Row, Source, csv_table, source_of_rows

_SEPARATORS = ",\t;|"


@dataclass(frozen=True)
class _Header:
    line_index: int
    line_count: int
    separator: str
    cells: list[str]

    @property
    def end(self) -> int:
        return self.line_index + self.line_count


def read_delimited(entry: Entry, options: Options) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))
    lines = list(islice(entry.lines(options.encoding), HEADER_SEARCH_ROWS))
    if not any(line.strip() for line in lines):
        raise UserError(f"{entry.label} is empty. Export or download it again.")
    header = max(_candidates(lines), key=lambda found: header_score(found.cells, options))
    if not header_score(header.cells, options)[0] and (resaved := _as_yfcc(entry, options, lines)):
        return resaved
    line = lines[header.line_index]
    if "\0" in line:
        raise not_text(entry.label, options.encoding)
    is_padded = header.separator + " " in line
    # R's write.table gives the column of row names no name of its own.
    below = _row_at(lines, header.end, header.separator).cells
    has_row_names = line[0] == '"' and len(below) == len(header.cells) + 1 and below[0] == "1"
    names = [""] * has_row_names + [cell.strip() for cell in header.cells]
    check_width(entry.label, len(names))

    shortcuts: tuple[str, ...] = ()
    is_regular = not (header.end > 1 or is_padded or has_row_names) and len(names) > 1
    if entry.path and is_regular and options.encoding == Options.encoding:
        # Many programs write tab-separated text without quoting, even where a title has quotes.
        quotes = ['"', ""] if header.separator == "\t" and '"' not in line else ['"']
        shortcuts = tuple(
            csv_table(
                entry.path, len(names), header.separator, quote=quote, options="header = true"
            )
            for quote in quotes
        )

    rows = partial(_rows, entry, options.encoding, header, len(names), is_padded)
    return source_of_rows(entry.label, "csv", names, rows, shortcuts)


def _as_yfcc(entry: Entry, options: Options, lines: list[str]) -> Source | None:
    """YFCC100M's lines after a spreadsheet has saved them, with its own separator and quotes."""
    for found in _candidates(lines):
        if names := yfcc_header(found.cells):
            above = _Header(found.line_index, 0, found.separator, names)
            rows = partial(_rows, entry, options.encoding, above, len(names), True)
            return source_of_rows(entry.label, "yfcc", names, rows)
    return None


def _candidates(lines: list[str]) -> Iterator[_Header]:
    for index, line in enumerate(lines):
        for separator in [found for found in _SEPARATORS if found in line] or ",":
            yield _row_at(lines, index, separator)
        # Past a row that is plainly data, a search would only cost time.
        if index and line[:6].isdigit():
            return


def _row_at(lines: list[str], index: int, separator: str) -> _Header:
    """The row that starts at a line. It runs on to later lines only if its quotes are in order."""
    for taken, is_strict in ((lines[index:], True), (lines[index : index + 1], False)):
        reader = csv.reader(taken, delimiter=separator, skipinitialspace=True, strict=is_strict)
        with suppress(csv.Error):
            cells = next(reader, [])
            return _Header(index, reader.line_num, separator, cells)
    return _Header(index, 1, separator, [])


def _rows(
    entry: Entry, encoding: str, header: _Header, width: int, is_padded: bool
) -> Iterator[Row]:
    lines = islice(entry.lines(encoding), header.end, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=is_padded, strict=True)
    number = rows_above = header.line_index + bool(header.line_count)
    try:
        for number, cells in enumerate(reader, rows_above + 1):
            if len(cells) == width:
                yield f"row {number}", cells
            elif cells:
                yield f"row {number}", _fitted(cells, width, f"{entry.label}, row {number},")
    except csv.Error as error:
        if "field limit" in str(error):
            raise too_long(entry.label, f"row {number + 1}") from None
        raise UserError(
            f"{entry.label}, row {number + 1}, has a quote that is stray or never closed. Write a "
            'quote inside quotes twice (""), or get the file again if it was cut short.'
        ) from None


def _fitted(cells: list[str], width: int, place: str) -> list[str]:
    """A row of another width than the header's, where that leaves no doubt about its values."""
    is_remark = len(cells) == 1 and not cells[0].strip()[:1].isdigit()
    if is_remark or not any(cell.strip() for cell in cells):
        return [""] * width
    if len(cells) > width and not any(cell.strip() for cell in cells[width:]):
        return cells[:width]
    raise UserError(
        f"{place} has {len(cells)} values where the header has {width}. Put quotes around any "
        "value that holds the separator, or get the file again if it was cut short."
    )
