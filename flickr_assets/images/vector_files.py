"""Reads a user's vectors from CSV or Parquet, a batch at a time."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PureWindowsPath

import numpy as np
import polars as pl

from flickr_assets.errors import UserError
from flickr_assets.images.names import IMAGE_SUFFIXES, photo_id_in
from flickr_assets.storage.files import text_digest

MAX_VALUES = 65_536
_VALUES_IN_BATCH = 4_000_000
_LINES_IN_HEAD = 30
_SEPARATORS = ("\t", ";", "|", ",", " ")
_ID_NAMES = ("id", "photoid", "flickrid")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_SHAPE = "Each row should hold a photo id and then its values."


@dataclass(frozen=True)
class VectorFile:
    path: Path
    rows: pl.LazyFrame
    """The id, then the values: as numbers, or as one column of lists."""
    value_names: list[str]

    @property
    def space(self) -> str:
        """Files whose values have the same names are taken to come from one model."""
        names = [name.strip().lower() for name in self.value_names]
        return f"vectors-{len(names)}-{text_digest(names)[:8]}"

    def batches(self) -> Iterator[tuple[list[str | None], np.ndarray]]:
        """Photo ids and their float32 values, with NaN for whatever is not a number."""
        size = _VALUES_IN_BATCH // len(self.value_names)
        try:
            for batch in self.rows.collect_batches(chunk_size=min(size, 50_000)):
                texts = batch.to_series(0).cast(pl.String).str.strip_chars()
                values = batch[:, 1:].to_numpy()
                if isinstance(batch.dtypes[1], pl.Array):
                    values = batch.to_series(1).to_numpy()
                # Rows with nothing in them are not mistakes.
                is_row = (texts.fill_null("") != "").to_numpy() | ~np.isnan(values).all(axis=1)
                yield [self._photo_id(text) for text in texts.filter(is_row)], values[is_row]
        except pl.exceptions.PolarsError as error:
            cause = str(error).splitlines()[0]
            raise UserError(
                f"Cannot read {self.path}: {cause}. {_SHAPE} All need {len(self.value_names)}."
            ) from None

    def _photo_id(self, text: str | None) -> str | None:
        if not text or (text.isascii() and text.isdigit()):
            return text or None
        if text.lower().endswith(IMAGE_SUFFIXES):
            return photo_id_in(PureWindowsPath(text).name)
        if whole := re.fullmatch(r"(\d+)[.,]0+", text):
            return whole[1]
        if re.fullmatch(r"-?\d*[.,]\d+(e[-+]?\d+)?|\de\+\d+", text, re.IGNORECASE):
            raise UserError(
                f"{self.path} has {text!r} where a photo id should be. {_SHAPE} If a spreadsheet "
                "rounded the ids, save the file again from the original with the ids as text."
            )
        return text


def open_vectors(path: Path) -> VectorFile:
    try:
        with path.open("rb") as content:
            start = content.read(4096)
        found = _parquet(path) if start.startswith(b"PAR1") else _csv(path, start)
    except (OSError, csv.Error, pl.exceptions.PolarsError) as error:
        raise UserError(f"Cannot read {path}: {error}. Give a CSV or Parquet file.") from None
    if not found.value_names:
        raise UserError(f"{path} has no values. {_SHAPE}")
    return found


def _id_and_values(path: Path, names: list[str]) -> tuple[int, list[int]]:
    """The id is the first column unless one is named so. A data frame's row numbers are no values."""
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
    if width > MAX_VALUES:
        raise UserError(f"{path} has {width:,} values a photo. Reduce them to {MAX_VALUES:,}.")


def _parquet(path: Path) -> VectorFile:
    rows = pl.scan_parquet(path, glob=False)
    schema = rows.collect_schema()
    id_place, places = _id_and_values(path, schema.names())
    names = [schema.names()[place] for place in places]
    values = pl.nth(places).cast(pl.Float32, strict=False)
    if len(names) == 1 and isinstance(schema[names[0]], pl.List | pl.Array):
        lists = pl.nth(places[0]).cast(pl.List(pl.Float32))
        width = rows.head(100).select(lists.list.len().max()).collect().item() or 0
        _check_width(path, width)
        values = pl.when(lists.list.len() == width).then(lists).list.to_array(width)
        names = [f"{names[0]}{place}" for place in range(width)]
    return VectorFile(path, rows.select(pl.nth(id_place), values), names)


def _csv(path: Path, start: bytes) -> VectorFile:
    if b"\0" in start:
        raise UserError(f"{path} is neither UTF-8 text nor Parquet. Save it as CSV UTF-8.")
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as text:
        lines = list(islice(iter(lambda: text.readline(40 * MAX_VALUES), ""), _LINES_IN_HEAD))
    for separator in _SEPARATORS:
        head = [_cells(line, separator) for line in lines]
        first = next((place for place, cells in enumerate(head) if _is_vector(cells)), None)
        if first is not None:
            break
    else:
        raise UserError(f"{path} has no vector in its first {_LINES_IN_HEAD} lines. {_SHAPE}")

    # Lines above the header, such as a title, fill fewer cells.
    above = [place for place in range(first) if sum(map(bool, head[place])) > 1]
    header = next((place for place in reversed(above) if not _is_gap(head[place])), None)
    if header is None:
        names = [str(place) if cell else "" for place, cell in enumerate(head[first])]
    else:
        names = head[header]
    id_place, places = _id_and_values(path, names)
    width = max(len(names), len(head[first]))
    if any(head[first][len(names) :]):
        raise UserError(
            f"Line {first + 1} of {path} has {width} cells and its header has {len(names)}. "
            "Give every column a name."
        )

    sample = "".join(cell for cells in head[first:] for cell in cells[id_place + 1 :])
    rows = pl.scan_csv(
        path,
        glob=False,
        has_header=False,
        skip_lines=0 if header is None else header + 1,
        separator=separator,
        comment_prefix="#",
        schema={str(at): pl.Float32 if at in places else pl.String for at in range(width)},
        decimal_comma="," in sample and "." not in sample,
        encoding="utf8-lossy",
        ignore_errors=True,
    )
    return VectorFile(path, rows.select(pl.nth(id_place, *places)), [names[at] for at in places])


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [])]


def _is_vector(cells: list[str]) -> bool:
    """Whether most cells after the first are numbers, and not a header's 0, 1, 2 and so on."""
    values = [cell for cell in cells[1:] if cell]
    numbers = [cell for cell in values if _NUMBER.fullmatch(cell)]
    counts_up = any(
        numbers == [str(place + base) for place in range(len(numbers))] for base in (0, 1)
    )
    is_header = counts_up and not re.search(r"\d", cells[0] if cells else "")
    return 2 * len(numbers) >= len(values) > 0 and not is_header


def _is_gap(cells: list[str]) -> bool:
    """Whether a line is a photo without values, rather than a header."""
    return cells[0].isdigit()
