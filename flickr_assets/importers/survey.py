"""Looks over an import's rows: settles how they are spelled, and refuses what stays ambiguous."""

from dataclasses import dataclass, field
from itertools import compress
from typing import Any, get_args

from flickr_assets.errors import UserError
from flickr_assets.importers import dates, values
from flickr_assets.importers.catalog import Import
from flickr_assets.importers.entries import too_long
from flickr_assets.importers.layout import DATE_FIELDS, Layout
from flickr_assets.importers.options import DateOrder, Options
from flickr_assets.importers.parts import parquet_table
from flickr_assets.importers.receiving import TOO_LONG, UNCLEAR_PRIVACY
from flickr_assets.importers.source import Source
from flickr_assets.storage.database import Connection, literal

_TAG_SEPARATORS: tuple[values.TagStyle, ...] = (",", ";", "|")
_AXES = {"latitude": 90, "longitude": 180}
_CHECKED = ("photo_id", *DATE_FIELDS, "license", *_AXES)
_EVIDENCE_ROWS = 50_000


@dataclass
class Survey:
    connection: Connection
    source: Source
    found: Import
    layout: Layout
    options: Options
    notes: list[str] = field(default_factory=list)

    def run(self) -> list[str]:
        """Complete the layout, and return what the user should know about the values."""
        # One quick pass finds the columns that need a closer look.
        names = [name for name in _CHECKED if name in self.layout.columns]
        *odd_counts, faults = self._aggregate(
            *(f"count_if({self._is_unusual(name)})" for name in names),
            f"count_if(left_out in ('{TOO_LONG}', '{UNCLEAR_PRIVACY}'))",
        )
        if faults:
            self._refuse_faults()
        for name in [name for name, count in zip(names, odd_counts, strict=True) if count]:
            if name == "photo_id":
                self._check_ids()
            elif name == "license":
                self._note_unknown(name, self.layout.value(name))
            elif name in _AXES:
                degrees = values.degrees(self.layout.cell(name))
                self._note_unknown(name, f"if(abs({degrees}) <= {_AXES[name]}, 1, null)")
            else:
                self._settle_dates(name)
        if "tags" in self.layout.columns and self.source.format != "yfcc":
            self._settle_tags()
        return self.notes

    def _is_unusual(self, name: str) -> str:
        cell = self.layout.cell(name)
        if name == "photo_id":
            usual = values.is_digits(cell)
        elif name == "license":
            usual = f"try_cast({cell} as utinyint) >= 0"
        elif name in _AXES:
            usual = f"abs(try_cast({cell} as double)) <= {_AXES[name]}"
        else:
            usual = (
                f"if(strlen({cell}) = 10 and try_cast({cell} as uinteger) >= 1e9 and"
                f" not contains({cell}, 'E'), true, {cell} like '____-__-__%'"
                f" and try_cast({cell} as timestamp) is not null)"
            )
        return f"{cell} not in ('NA', 'null') and ({usual}) is not true"

    def _refuse_faults(self) -> None:
        if row := self._first(f"left_out = '{TOO_LONG}'"):
            raise too_long(self.source.label, row[0])
        name = next(name for name in values.PRIVACY_FIELDS if name in self.layout.columns)
        raise self._refusal(
            name,
            f"left_out = '{UNCLEAR_PRIVACY}'",
            "does not say whether the photo is public. Write `public` or `private`, or pass "
            "--include-private",
        )

    def _check_ids(self) -> None:
        cell = values.narrowed(self.layout.cell("photo_id"))
        is_rounded = f"{values.lost_digits(cell)} > 0"
        if "datetakengranularity" in self.source.header and "license_name" in self.source.header:
            # photosearcher: R writes a small e, and only where no digit is lost.
            is_rounded += f" and contains({cell}, 'E')"
        is_rounded += f" or ({values.lost_digits(cell)} < 0 and {values.number(cell)} % 1 != 0)"
        if self._first(is_rounded):
            raise self._refusal(
                "photo_id",
                is_rounded,
                "is an id that a spreadsheet rounded, so its last digits are lost. Export the "
                "original again, with that column as text",
            )

    def _note_unknown(self, name: str, value: str) -> None:
        cell = self.layout.cell(name)
        spellings = f"(select {cell}, count(*) as row_count from {self._table} group by all)"
        unknown = f"{values.token(cell)} is not null and {value} is null"
        # The limit keeps DuckDB from moving the costly filter ahead of the grouping.
        query = (
            f"select sum(row_count), min({cell}) from (from {spellings} limit 1e15) where {unknown}"
        )
        [(count, example)] = self.connection.execute(query).fetchall()
        if count:
            self.notes.append(
                f"{self._column(name)!r} was left unknown in {_rows(count)}, "
                f"such as {example[:40]!r}."
            )

    def _settle_dates(self, name: str) -> None:
        cell = self.layout.cell(name)
        first, second = self._leading_numbers(name)
        lost = values.lost_digits(cell)
        largest, is_order_needed, least_lost = self._aggregate(
            f"max({values.number(cell)}) filter (isfinite({values.number(cell)}))",
            f"bool_or({first} != {second})",
            f"min({lost}) filter (contains({cell}, 'E'))",
        )
        if (least_lost or 0) >= 4:
            raise self._refusal(
                name,
                f"{lost} >= 4",
                "is a time that a spreadsheet rounded. Export the original again, with that "
                "column as text",
            )
        if largest and dates.SERIAL_RANGE[0] <= largest <= dates.SERIAL_RANGE[1]:
            self.layout.spellings[name] = "serial"
        elif is_order_needed is not None:
            orders = self._orders_shown(name)
            if len(orders) > 1:
                problem = (
                    "has the month first, and other rows the day. Write them all as YYYY-MM-DD"
                )
                raise self._refusal(name, f"{second} > 12", problem)
            if not orders and (self.options.dates or not is_order_needed):
                orders = {self.options.dates or "day-first"}
            orders = orders or self._orders_shown(*DATE_FIELDS)
            if len(orders) != 1:
                raise self._refusal(
                    name,
                    f"{first} != {second}",
                    "could have the day or the month first, and no other row settles it. Import "
                    "it with --dates day-first or --dates month-first",
                )
            self.layout.spellings[name] = orders.pop()
        self._check_dates(name)

    def _leading_numbers(self, name: str) -> list[str]:
        number = f"regexp_extract({values.narrowed(self.layout.cell(name))}, {dates.NUMERIC_DATE}"
        return [f"try_cast({number}, {at}) as integer)" for at in (1, 2)]

    def _orders_shown(self, *names: str) -> set[DateOrder]:
        """The orders of day and month that some date in these columns can only have."""
        orders: set[DateOrder] = set()
        for first, second in map(self._leading_numbers, names):
            shown = self._aggregate(
                f"bool_or({first} between 13 and 31 and {second} <= 12)",
                f"bool_or({second} between 13 and 31 and {first} <= 12)",
            )
            orders.update(compress(get_args(DateOrder), shown))
        return orders

    def _check_dates(self, name: str) -> None:
        cell = self.layout.cell(name)
        is_given = f"{values.token(cell)} is not null and {dates.is_no_date(cell)} is not true"
        is_unread = f"{is_given} and {self.layout.date(name)} is null"
        given, unread = self._aggregate(f"count_if({is_given})", f"count_if({is_unread})")
        if unread * 2 > given:
            raise self._refusal(
                name,
                is_unread,
                "is not a date in a known spelling. Write dates as YYYY-MM-DD HH:MM:SS, or leave "
                f"the column unread with --column {name}=",
            )
        if unread and (row := self._first(is_unread, cell)):
            self.notes.append(
                f"{self._column(name)!r} is no date in {_rows(unread)}, and was left unknown. "
                f"The first is {row[0]}: {row[1][:40]!r}."
            )

    def _settle_tags(self) -> None:
        """A separator wins if more rows have it than have several words without it."""
        cell = self.layout.cell("tags")
        measures = [
            f"coalesce({measure}, 0)"
            for mark in map(literal, _TAG_SEPARATORS)
            for measure in (
                f"count_if(contains(line, {mark}))",
                f"count_if(contains(line, ' ') and not contains(line, {mark}))",
                f"sum(len(string_split(line, {mark})) - 1)",
            )
        ]
        [(words, *counts)] = self.connection.execute(
            f"select coalesce(sum(len(string_split(line, ' '))), 0), {', '.join(measures)} from"
            f" (select trim({cell}) as line from {self._table}"
            f" where not {values.is_tag_list(cell)} limit {_EVIDENCE_ROWS})"
        ).fetchall()
        most_rows = 0
        for at, separator in enumerate(_TAG_SEPARATORS):
            rows_with, rows_without, marks = counts[3 * at : 3 * at + 3]
            # Where few rows can speak, the tags must also come out no longer than phrases are.
            is_likely = rows_with >= rows_without and words <= 3 * (
                marks + rows_with + rows_without
            )
            if rows_with > most_rows and (is_likely or rows_with > 2 * rows_without + 2):
                self.layout.tag_style, most_rows = separator, rows_with

    @property
    def _table(self) -> str:
        return parquet_table(self.found.parts)

    def _aggregate(self, *measures: str) -> tuple[Any, ...]:
        query = f"select {', '.join(measures)} from {self._table}"
        return self.connection.execute(query).fetchall()[0]

    def _first(self, condition: str, cell: str = "null") -> tuple[str, str] | None:
        """The place and the value of the first row that meets a condition."""
        numbered = f"(select *, row_number() over () - 1 as position from {self._table})"
        query = f"select position, {cell} from {numbered} where {condition} limit 1"
        rows = self.connection.execute(query).fetchall()
        return (self.source.place(rows[0][0]), rows[0][1] or "") if rows else None

    def _column(self, name: str) -> str:
        return self.source.header[self.layout.columns[name]]

    def _refusal(self, name: str, condition: str, problem: str) -> UserError:
        place, value = self._first(condition, self.layout.cell(name)) or ("", "")
        shown = repr(value[:40]) if value else "the value"
        return UserError(
            f"{self.source.label}, {place}, column {self._column(name)!r}: {shown} {problem}."
        )


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
