"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import plain
from flickr_assets.export.options import Format, Options
from flickr_assets.storage.folder import DataFolder


def export(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TABLE]...",
            help="Tables, `group_graph` or `tag_graph`. Default: all of them.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="A new or empty folder for the files.")
    ] = Path("export"),
    format: Annotated[
        Format, typer.Option("--format", help="Of the tables. Graphs are always GEXF.")
    ] = "parquet",
    license: Annotated[
        list[str] | None,
        typer.Option(
            "--license",
            metavar="NAME",
            help="Only photos under this licence, such as cc-by, cc0 or open. Repeatable.",
        ),
    ] = None,
    min_tag_owners: Annotated[
        int, typer.Option(min=1, metavar="N", help="Replace tags that fewer than N people use.")
    ] = 1,
    identified: Annotated[
        bool, typer.Option("--identified", help="Keep real ids, names, titles, URLs and places.")
    ] = False,
    attributions: Annotated[
        bool, typer.Option("--attributions", help="Write each photo's credit. Needs --identified.")
    ] = False,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Also write photos that are not public.")
    ] = False,
    data: Data = None,
) -> None:
    """Write tables and graphs to share, with a data dictionary and a record to cite.

    People and photos get pseudonyms, and names, titles, URLs and places are left out.

    Example: flickr-assets export photos photo_tags tag_graph --format csv --out shared/
    """
    from flickr_assets.export import writing
    from flickr_assets.importers.catalog import list_imports
    from flickr_assets.orchestration.code_version import code_version
    from flickr_assets.orchestration.graph import load_graph
    from flickr_assets.sql.files import sql_files

    folder = DataFolder(data).require()
    options = Options(
        tuple(names or ()),
        format,
        identified,
        include_private,
        min_tag_owners,
        tuple(license or ()),
        attributions,
    )
    graph = load_graph(folder)
    files = sql_files(folder)
    own_names = {file.name for file in files} - {file.name for file in files if not file.is_users}
    own_models = {
        name: code_version(step)
        for name, step in graph.steps.items()
        if name in own_names and step.query
    }
    import_times = [found.imported_at[:19] for found in list_imports(folder)]
    record = writing.export(folder, out, options, graph.tables, own_models, import_times)

    print(plain(f"Wrote {len(record['files']) + 1} files to {out}. {record['citation']}"))
    if left_out_count := record["photos"]["left_out"]:
        print(
            f"Left out {left_out_count:,} photos, for their licence or as not public. Themes and "
            "counts were computed with them."
        )
    if identified:
        print("The files identify people.")
        return
    if columns := record["left_out_columns"]:
        print(plain(f"Left out, as they may identify people: {', '.join(columns)}."))
    print("People and photos have pseudonyms. Tags and times can still lead to a photo on Flickr.")
