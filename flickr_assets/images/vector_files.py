"""Reads a user's vectors from CSV or Parquet, a row at a time."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path, PureWindowsPath

import numpy as np
import polars as pl

from flickr_assets.errors import UserError
from flickr_assets.images.names import IMAGE_SUFFIXES, photo_id_in
from flickr_assets.storage.files import text_digest

MAX_VALUES = 65_536
_VALUES_IN_BATCH = 2_000_000
_LONGEST_LINE = 40 * MAX_VALUES
_LINES_IN_HEAD = 30
_SEPARATORS = ("\t", ";", "|", ",", " ")
_ID_NAMES = ("id", "photoid", "flickrid")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SWAP_MARKS = str.maketrans(",.", ".,")
_SHAPE = "Each row should hold a photo id and then its values."


Rows = Iterator[tuple[str, np.ndarray]]


@dataclass(frozen=True)
class VectorFile:
    path: Path
    value_names: list[str]
    _read: Callable[[], Rows]

    @property
    def space(self) -> str:
        """Files whose values have the same names are taken to come from one model."""
        names = [name.lower() for name in self.value_names]
        return f"vectors-{len(names)}-{text_digest(names)[:8]}"

    def rows(self) -> Iterator[tuple[str | None, np.ndarray]]:
        """Each photo's id and float32 values, with NaN for whatever is not a number."""
        with _naming_failures(self.path):
            for text, values in self._read():
                yield self._photo_id(text.strip()), values

    def _photo_id(self, text: str) -> str | None:
        if text.lower().endswith(IMAGE_SUFFIXES):
            return photo_id_in(PureWindowsPath(text).name)
        if whole := re.fullmatch(r"(\d+)[.,]0+", text):
            return whole[1]
        if re.fullmatch(r"-?\d*[.,]\d+(e[-+]?\d+)?|\de\+\d+", text, re.IGNORECASE):
            raise UserError(
                f"{self.path} has {text!r} where a photo id should be. {_SHAPE} If a spreadsheet "
                "rounded the ids, save the file again from the original with the ids as text."
            )
        return text or None


def open_vectors(path: Path) -> VectorFile:
    with _naming_failures(path), path.open("rb") as content:
        return _parquet(path) if content.read(4) == b"PAR1" else _csv(path)


@contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise UserError(f"{path} is neither UTF-8 nor Parquet. Save it as CSV UTF-8.") from None
    except (OSError, csv.Error, pl.exceptions.PolarsError) as error:
        raise UserError(f"Cannot read {path}: {error}. Give a CSV or Parquet file.") from None


def _id_and_values(path: Path, names: list[str]) -> tuple[int, list[int]]:
    """The id is the first column unless one is named so. A data frame's index is left out."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    id_place = next((place for place, name in enumerate(plain) if name in _ID_NAMES), 0)
    places = [
        place
        for place, name in enumerate(plain)
        if place != id_place and name not in ("", "unnamed0", "indexlevel0")
    ]
    _check_width(path, len(places))
    return id_place, places


def _check_width(path: Path, width: int) -> None:
    if not width:
        raise UserError(f"{path} has no values. {_SHAPE}")
    if width > MAX_VALUES:
        raise UserError(f"{path} has {width:,} values a photo. Reduce them to {MAX_VALUES:,}.")


def _parquet(path: Path) -> VectorFile:
    table = pl.scan_parquet(path, glob=False)
    schema = table.collect_schema()
    id_place, places = _id_and_values(path, schema.names())
    names = [schema.names()[place] for place in places]
    values = pl.nth(places).cast(pl.Float32, strict=False)
    if len(names) == 1 and isinstance(schema[names[0]], pl.List | pl.Array):
        lists = pl.nth(places[0]).cast(pl.List(pl.Float32))
        width = table.head(100).select(lists.list.len().max()).collect().item() or 0
        _check_width(path, width)
        values = pl.when(lists.list.len() == width).then(lists).list.to_array(width)
        names = [f"{names[0]}{place}" for place in range(width)]

    def read() -> Rows:
        rows = table.select(pl.nth(id_place).cast(pl.String).fill_null(""), values)
        for batch in rows.collect_batches(chunk_size=_VALUES_IN_BATCH // len(names)):
            numbers = batch[:, 1] if batch.width == 2 else batch[:, 1:]
            yield from zip(batch[:, 0], numbers.to_numpy().reshape(len(batch), -1), strict=True)

    return VectorFile(path, names, read)


def _csv(path: Path) -> VectorFile:
    lines = list(islice(_lines(path), _LINES_IN_HEAD))
    separator = max(_SEPARATORS, key=lambda mark: any(map(_is_vector, _split(lines, mark))))
    head = _split(lines, separator)
    first = next((place for place, cells in enumerate(head) if _is_vector(cells)), None)
    if first is None:
        raise UserError(f"{path} has no vector in its first {_LINES_IN_HEAD} lines. {_SHAPE}")

    # A title above the header fills one cell, and a photo without values starts with its id.
    above = [at for at in range(first) if any(head[at][1:]) and not head[at][0].isdigit()]
    header = max(above, key=lambda at: (sum(map(bool, head[at])), at), default=None)
    numbered = [str(place) if cell else "" for place, cell in enumerate(head[first])]
    names = numbered if header is None else head[header]
    id_place, places = _id_and_values(path, names)
    written = "".join(cells[at] for cells in head[first:] for at in places if at < len(cells))
    has_decimal_commas = "," in written
    if has_decimal_commas and "." in written:
        raise UserError(
            f"The values in {path} hold both commas and points. Save it again with one decimal "
            "mark, and without thousands separators."
        )

    start = 0 if header is None else header + 1
    layout = _CsvLayout(path, separator, start, len(names), id_place, places, has_decimal_commas)
    return VectorFile(path, [names[place] for place in places], layout.rows)


@dataclass(frozen=True)
class _CsvLayout:
    path: Path
    separator: str
    start: int
    width: int
    id_place: int
    places: list[int]
    has_decimal_commas: bool

    def rows(self) -> Rows:
        lines, number = islice(_lines(self.path), self.start, None), self.start
        while batch := list(islice(lines, _VALUES_IN_BATCH // self.width)):
            yield from self._tidy_rows(batch) or self._untidy_rows(batch, number)
            number += len(batch)

    def _tidy_rows(self, lines: list[str]) -> Rows | None:
        """Several times faster, but only for lines that need no mending or explaining."""
        if self.has_decimal_commas:
            return None
        schema = {str(place): pl.String() for place in range(self.width)}
        numbers = {str(place): pl.Float32() for place in self.places}
        try:
            table = pl.read_csv(
                "".join(lines).encode(),
                has_header=False,
                separator=self.separator,
                schema=schema | numbers,
            )
        except pl.exceptions.PolarsError:
            return None
        texts, values = table[:, self.id_place], table[:, self.places].to_numpy(order="c")
        return None if texts.has_nulls() else zip(texts, values, strict=True)

    def _untidy_rows(self, lines: list[str], lines_before: int) -> Rows:
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        pick = itemgetter(self.id_place, *self.places)
        for cells in reader:
            if any(cell.strip() for cell in cells[self.width :]):
                raise UserError(
                    f"Line {lines_before + reader.line_num} of {self.path} has {len(cells)} "
                    f"cells, and should have {self.width}. {_SHAPE}"
                )
            if any(cell.strip() for cell in cells):
                text, *values = pick(cells + [""] * (self.width - len(cells)))
                with np.errstate(over="ignore"):
                    numbers = np.fromiter(map(self._number, values), np.float32)
                yield text, numbers

    def _number(self, cell: str) -> float:
        # Among decimal commas a point may mark thousands. The swap makes it no number.
        text = cell.translate(_SWAP_MARKS) if self.has_decimal_commas else cell
        try:
            return float(text.replace("−", "-"))
        except ValueError:
            return np.nan


def _lines(path: Path) -> Iterator[str]:
    """The lines, with comments left blank so that the rest keep their numbers."""
    with path.open(encoding="utf-8-sig") as text:
        while line := text.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                raise UserError(f"{path} has a line longer than {MAX_VALUES:,} values. {_SHAPE}")
            yield "" if line.startswith("#") else line


def _split(lines: list[str], separator: str) -> list[list[str]]:
    def cells(line: str) -> list[str]:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))

    return [[cell.strip() for cell in cells(line)] if separator in line else [] for line in lines]


def _is_vector(cells: list[str]) -> bool:
    """Whether most cells after the first are numbers, and not a header's 0, 1, 2 and so on."""
    values = [cell for cell in cells[1:] if cell]
    numbers = [cell for cell in values if _NUMBER.fullmatch(cell)]
    if not values or 2 * len(numbers) < len(values):
        return False
    counts_up = any(
        numbers == [str(place + base) for place in range(len(numbers))] for base in (0, 1)
    )
    return not counts_up or bool(re.search(r"\d", cells[0]))
