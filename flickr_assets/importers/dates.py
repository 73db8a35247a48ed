"""SQL that reads dates in the spellings that programs and spreadsheets give them."""

from typing import Literal

from flickr_assets.importers.values import narrowed, number
from flickr_assets.storage.database import literal

# What only a whole column can tell. Dates that need no such evidence are read under each.
Spelling = Literal["plain", "serial", "day-first", "month-first"]

# The two leading numbers of a date such as 31/01/2024, whose order the date may not tell.
NUMERIC_DATE = r"'^\s*(\d\d?)[-/.](\d\d?)[-/.](?:\d\d|\d{4})\b'"
# A spreadsheet counts days from 1900: these are the years 1927 and 2119.
SERIAL_RANGE = (10_000, 80_000)

_TIMES = ("", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S.%f")
_NAMED_MONTHS = ("%d %b %y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_DAYS = {"day-first": ("%d %m %y", "%d %m %Y"), "month-first": ("%m %d %y", "%m %d %Y")}


def timestamp(cell: str, spelling: Spelling, *, is_utc: bool) -> str:
    """A moment in UTC or, for a photographer's own clock, as written whatever its zone."""
    zoned = f"try_cast({cell} as timestamptz)::timestamp"
    iso = zoned if is_utc else f"try_cast({cell} as timestamp)"
    is_iso = f"{cell}[5] in ('-', '/') and {cell} >= '1'"
    return f"""coalesce(
        case when {is_iso} then {iso} else {_from_number(cell, spelling)} end,
        {_from_words(narrowed(cell), spelling)})"""


def is_no_date(cell: str) -> str:
    """Flickr's ways of saying that it has no date."""
    return f"({number(cell)} = 0 or prefix({cell}, '0000'))"


def _from_number(cell: str, spelling: Spelling) -> str:
    value, digits = number(cell), narrowed(cell)
    if spelling == "serial":
        seconds = f"round((nullif({value}, 0) - 25569) * 86400)"
        return f"try(make_timestamp(({seconds} * 1e6)::bigint))"
    # Unix time in seconds, or in thousandths, millionths or billionths of one.
    return f"""case
        when {value} between 1e8 and 1e10 then make_timestamp(({value} * 1e6)::bigint)
        when regexp_full_match({digits}, '(1[89]|20)\\d\\d(\\d{{4}}|\\d{{10}})?')
            then try_strptime({digits}, ['%Y%m%d', '%Y%m%d%H%M%S', '%Y'])
        when {value} between 1e11 and 1e13 then make_timestamp(({value} * 1e3)::bigint)
        when {value} between 1e14 and 1e16 then make_timestamp({value}::bigint)
        when {value} between 1e17 and 1e19 then make_timestamp(({value} / 1e3)::bigint)
        when {value} between -1e10 and 1e8 and {value} != 0
            then make_timestamp(({value} * 1e6)::bigint) end"""


def _from_words(cell: str, spelling: Spelling) -> str:
    days = (*_DAYS.get(spelling, ()), *_NAMED_MONTHS)
    # One separator for all: 31/01/2024, 31-Jan-24, "Jan 31, 2024" and EXIF's 2024:01:31.
    parts = r"'^\s*(?:[A-Z][a-z]{2}, )?(\w+)[-/.: ]+(\w+)[-/.:, ]+(\d+)[,T]?'"
    spaced = rf"regexp_replace(regexp_replace({cell}, {parts}, '\1 \2 \3 '), '(UTC|GMT)$', '')"
    year_first = f"regexp_matches({cell}, '^\\s*[12]\\d{{3}}\\D')"
    return f"""if({year_first}, try_strptime(trim({spaced}), {_patterns(("%Y %m %d",))}),
        try_strptime(trim({spaced}), {_patterns(days)}))"""


def _patterns(days: tuple[str, ...]) -> str:
    return "[" + ", ".join(literal(day + time) for day in days for time in _TIMES) + "]"
