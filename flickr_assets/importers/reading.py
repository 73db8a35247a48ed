"""Reading a file of photos without storing it."""

from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from flickr_assets.importers.catalog import Import
from flickr_assets.importers.drafting import draft_import
from flickr_assets.importers.options import Options
from flickr_assets.importers.parts import connect_for_import
from flickr_assets.importers.records import photos_sql
from flickr_assets.importers.sources import holdings, nothing_to_read, read_sources


def read_photos(path: str | Path, **options: Any) -> pl.DataFrame:
    """One row a photo, private ones too, in the file's order and the columns of PHOTO_RECORD.

    `options` are the fields of `Options`. Of a repeated photo's values, the first known is taken.
    """
    chosen = Options(**{"include_private": True, **options})
    imports: list[Import] = []
    with ExitStack() as opened:
        scratch = Path(opened.enter_context(TemporaryDirectory()))
        connection = opened.enter_context(connect_for_import(scratch))
        for holding in holdings([Path(path)], opened):
            for source in read_sources(holding, chosen, connection, scratch):
                directory = scratch / str(len(imports))
                imports.append(Import(directory, "", "", source.format, "epoch", source.header, {}))
                draft_import(connection, source, imports[-1], chosen)
        if not imports:
            raise nothing_to_read([Path(path)])
        query = f"select * replace (null::timestamp as observed_at) from ({photos_sql(imports)})"
        photos = pl.DataFrame(connection.sql(query))
    return photos.group_by("photo_id", maintain_order=True).agg(pl.all().drop_nulls().first())
