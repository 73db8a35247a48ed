"""Copies a source's rows into an import, leaving out those that must not be stored."""

import errno
from contextlib import suppress
from pathlib import Path

import duckdb

from flickr_assets.errors import UserError
from flickr_assets.importers import limits, values
from flickr_assets.importers.catalog import Import
from flickr_assets.importers.layout import Layout
from flickr_assets.importers.options import Options
from flickr_assets.importers.parts import write_part
from flickr_assets.importers.source import Source
from flickr_assets.storage.database import Connection, literal

# A row with one of these reasons stops the import.
UNCLEAR_PRIVACY = "unclear privacy"
TOO_LONG = "too long"

NOT_PUBLIC = "not public"
PURGED = "purged"
NO_ID = "without a photo id"
NO_SPLIT_TAG = "without any --split-tag"


def receive(
    connection: Connection,
    source: Source,
    found: Import,
    layout: Layout,
    options: Options,
) -> None:
    found.directory.mkdir(parents=True)
    reason = _reason(source, layout, options)
    for table in source.shortcuts:
        with suppress(duckdb.InvalidInputException, duckdb.NotImplementedException):
            found.checksums = [write_part(connection, found, table, reason)]
            return
    spool: Path = found.directory / "spool"
    try:
        found.checksums = [
            write_part(connection, found, table, reason) for table in source.chunks(spool)
        ]
    except duckdb.OutOfMemoryException:
        raise UserError(
            f"{source.label} has rows too large to read in {limits.COPY_MEMORY} of memory. "
            "Drop its longest columns, and import it again."
        ) from None
    except (duckdb.Error, UnicodeError) as error:
        cause = str(error).splitlines()[0]
        if str(found.directory) in cause:
            raise OSError(errno.EIO, cause.rpartition(": ")[2]) from None
        raise UserError(f"Cannot read {source.label}: {cause}. Write the file again.") from None


def _reason(source: Source, layout: Layout, options: Options) -> str:
    """Why a row is left out, as SQL: NULL for a row to keep."""
    photo = layout.cell("photo_id")
    # Joined files repeat their header, and a spreadsheet may end with totals or have units.
    is_filler = (
        f"{values.token(photo)} is null or not regexp_matches({photo}, '[\\pL\\pN]')"
        f" or trim({photo}, ' \ufeff') = {literal(source.header[layout.columns['photo_id']])}"
    )
    is_total = "lower(c0) in ('total', 'totals', 'grand total')"
    if photo == "c0":
        is_filler += f" or {is_total}"
    cases = {NO_ID: f"if({values.is_digits(photo)}, false, {is_filler})"}
    if photo != "c0" and source.format in ("csv", "excel"):
        others = [layout.cell(name) for name in ("user_id", "title", "tags")]
        rest = ", ".join(cell for cell in ["''", *others] if cell != "c0")
        cases[NO_ID] += f" or (c0 like '%otal%' and {is_total} and concat({rest}) = '')"
    if source.format == "parquet":
        lengths = " + ".join(
            f"coalesce(strlen(c{at}), 0)" for at in range(len(source.header))[:200]
        )
        cases[TOO_LONG] = f"{lengths} > {limits.ROW_BYTES}"
    marks = [name for name in values.PRIVACY_FIELDS if name in layout.columns]
    if marks and not options.include_private:
        cases[NOT_PUBLIC] = f"not {layout.value('is_public')}"
        cases[UNCLEAR_PRIVACY] = " or ".join(
            f"({values.is_public(name, cell)} is null and {values.token(cell)} is not null)"
            for name, cell in zip(marks, map(layout.cell, marks), strict=True)
        )
    whens = " ".join(f"when {test} then {literal(reason)}" for reason, test in cases.items())
    return f"case {whens} end"
