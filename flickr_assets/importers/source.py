"""What every reader gives: a header, and rows of text in a form that DuckDB can copy."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from flickr_assets.importers import limits
from flickr_assets.importers.entries import too_long
from flickr_assets.storage.database import file_literal, literal

Format = Literal["csv", "excel", "parquet", "json", "export", "yfcc"]

# Where a row is, in the words of a message, and its cells.
Row = tuple[str, Sequence[str | None]]


@dataclass(frozen=True)
class Source:
    """Tables here are SQL, with a text column for each name in the header: c0, c1 and so on."""

    label: str
    format: Format
    header: list[str]
    chunks: Callable[[Path], Iterator[str]]
    """The rows as a series of tables, given a file that it may write for each."""
    place: Callable[[int], str]
    """Where the row at a position, from 0, is in the user's file."""
    shortcuts: tuple[str, ...] = ()
    """Tables that read the file in place. Each fails on a file less regular than it expects."""
    columns: dict[str, int] | None = None
    """The position of each field, where the format fixes it."""


def source_of_rows(
    label: str,
    format: Format,
    header: list[str],
    rows: Callable[[], Iterator[Row]],
    shortcuts: tuple[str, ...] = (),
    columns: dict[str, int] | None = None,
) -> Source:
    """A source whose rows come from Python. They are read again only to place an error."""
    return Source(
        label,
        format,
        header,
        lambda spool: _spooled(label, rows(), len(header), spool),
        lambda position: next(islice(rows(), position, None), (f"record {position + 1}",))[0],
        shortcuts,
        columns,
    )


def csv_table(
    path: Path,
    width: int,
    separator: str = ",",
    *,
    quote: str = '"',
    options: str = "header = false",
) -> str:
    columns = ", ".join(f"c{position}: 'VARCHAR'" for position in range(width))
    return (
        f"read_csv({file_literal(path.absolute())}, auto_detect = false, {options},"
        f" columns = {{{columns}}}, delim = {literal(separator)}, quote = {literal(quote)},"
        f" escape = {literal(quote)}, max_line_size = {limits.ROW_BYTES}, strict_mode = true,"
        f" buffer_size = {8 * limits.ROW_BYTES}, compression = 'none', hive_partitioning = false)"
    )


def _spooled(label: str, rows: Iterable[Row], width: int, spool: Path) -> Iterator[str]:
    is_finished = False
    while not is_finished:
        with spool.open("w", encoding="utf-8", errors="replace", newline="") as file:
            writer, written = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n"), 0
            for place, cells in rows:
                length = writer.writerow(cells)
                # A character takes up to four bytes, so only a long row needs measuring.
                if length * 4 > limits.ROW_BYTES and _bytes(cells) + 2 >= limits.ROW_BYTES:
                    raise too_long(label, place)
                written += length
                if written > limits.CHUNK_BYTES:
                    break
            else:
                is_finished = True
        # DuckDB would take a line break inside the first row's quotes for the file's line end.
        yield csv_table(spool, width, options=r"header = false, new_line = '\n', parallel = false")


def _bytes(cells: Sequence[str | None]) -> int:
    texts = [cell or "" for cell in cells]
    return sum(len(text.encode(errors="replace")) + text.count('"') + 3 for text in texts)
