"""The `import` command."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import plain, print_table
from flickr_assets.errors import UserError
from flickr_assets.importers.options import DateOrder, Options
from flickr_assets.storage.folder import DataFolder

if TYPE_CHECKING:
    from flickr_assets.importers.store import Report


def _option(name: str, metavar: str, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, show_default=False)


def import_(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE...", help="Files, folders or zips.", show_default=False),
    ] = None,
    group: Annotated[
        str | None,
        _option(
            "--group", "ID", "The group of all the photos. Default: as named, or the file's stem."
        ),
    ] = None,
    images: Annotated[
        Path | None, _option("--images", "DIR", "A folder of images with photo ids in their names.")
    ] = None,
    vectors: Annotated[
        Path | None, _option("--vectors", "FILE", "Your own image features: an id, then numbers.")
    ] = None,
    column: Annotated[
        list[str] | None,
        _option("--column", "OURS=THEIRS", "Name a column, as in owner=Author. Repeatable."),
    ] = None,
    split_by: Annotated[
        str | None, _option("--split-by", "COLUMN", "Make a group of each value of this column.")
    ] = None,
    split_tag: Annotated[
        list[str] | None,
        _option(
            "--split-tag", "TAG", "Make a group of this tag; keep only such photos. Repeatable."
        ),
    ] = None,
    dates: Annotated[
        DateOrder | None, typer.Option(help="How to read 03/04/2020 where the file cannot tell.")
    ] = None,
    encoding: Annotated[
        str, _option("--encoding", "NAME", "For text that is not UTF-8: cp1252, utf-16...")
    ] = Options.encoding,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Also take photos marked as not public.")
    ] = False,
    show_list: Annotated[bool, typer.Option("--list", help="List the imports so far.")] = False,
    undo: Annotated[
        str | None, _option("--undo", "IMPORT", "Remove an import, by its id or its file's name.")
    ] = None,
    data: Data = None,
) -> None:
    """Store your files of photos as raw data, all or nothing.

    Reads CSV, TSV, Excel, Parquet, JSON Lines, saved API replies, gallery-dl's metadata,
    photosearcher's tables, YFCC100M and the "Your Flickr Data" export.

    Example: flickr-assets import photos.csv --group harbours --images harbours/
    """
    folder = DataFolder(data)
    if sum(map(bool, (files or images or vectors, show_list, undo))) != 1:
        raise UserError("Give files to import, or --list, or --undo: one of the three.")
    if show_list:
        _print_imports(folder)
        return

    from flickr_assets.importers.receiving import NO_ID
    from flickr_assets.importers.store import import_files, undo_import

    if undo:
        print(f"Removed import {undo_import(folder, undo)}. Next: flickr-assets run")
        return
    if wrong := [pair for pair in column or [] if "=" not in pair]:
        raise UserError(f"--column {wrong[0]!r} lacks an equals sign. Write it as in owner=Author.")
    pixel_reports: list[object] = []

    def store_pixels(photo_ids: Callable[[], set[str]], reports: list[Report]) -> None:
        # A row that was left out keeps no id, so any image of an unknown photo may be its own.
        only_known = any(report.stored.left_out.keys() - {NO_ID} for report in reports)
        if images or vectors:
            pixel_reports.extend(_store_pixels(folder, images, vectors, photo_ids(), only_known))

    reports = import_files(
        folder,
        files or [],
        group,
        before_storing=store_pixels,
        columns=dict(pair.split("=", 1) for pair in column or []),
        split_by=split_by,
        split_tags=tuple(split_tag or ()),
        dates=dates,
        encoding=encoding,
        include_private=include_private,
    )
    _print_reports(reports)
    for line in "\n".join(map(str, pixel_reports)).splitlines():
        print(plain(line))
    print("Next: flickr-assets run")


def _store_pixels(
    folder: DataFolder, images: Path | None, vectors: Path | None, known: set[str], only_known: bool
) -> list[object]:
    from flickr_assets.images.store import import_images, import_vectors
    from flickr_assets.storage.pixels import PixelFolders, feature_files

    directory = PixelFolders(folder.create()).vectors
    before = set(feature_files(directory))
    reports: list[object] = []
    try:
        for store, path in ((import_vectors, vectors), (import_images, images)):
            if path:
                reports.append(store(folder, path, known, only_known=only_known))
        return reports
    except BaseException:
        for path in set(feature_files(directory)) - before:
            path.unlink()
        raise


def _print_reports(reports: list[Report]) -> None:
    rows = [
        (r.label, _groups(r.stored.groups), r.read, r.new, r.repeated, r.left_out) for r in reports
    ]
    if len(rows) > 1:
        rows.append(("total", "", *(sum(row[at] for row in rows) for at in (2, 3, 4, 5))))  # type: ignore[arg-type,misc]
    if rows:
        print_table(("file", "group", "rows read", "new", "repeated", "left out"), rows)
    labels_by_note: dict[str, list[str]] = {}
    for report in reports:
        notes = [f"Left out {count:,} {why}." for why, count in report.stored.left_out.items()]
        if report.is_repeat:
            notes = [f"Already imported as {report.stored.file_name}, so nothing changed."]
        for note in notes + report.notes:
            labels_by_note.setdefault(note, []).append(report.label)
    for note, labels in labels_by_note.items():
        others = f" and {len(labels) - 1} more, each" if len(labels) > 1 else ""
        print(plain(f"{labels[0]}{others}: {note}"))


def _print_imports(folder: DataFolder) -> None:
    from flickr_assets.importers.catalog import list_imports

    print_table(
        ("import", "imported at (UTC)", "file", "group", "rows kept", "left out"),
        (
            (
                found.id,
                found.imported_at[:19],
                found.file_name,
                _groups(found.groups),
                found.row_count,
                sum(found.left_out.values()),
            )
            for found in list_imports(folder.require())
        ),
    )


def _groups(groups: dict[str, str]) -> str:
    return next(iter(groups)) if len(groups) == 1 else f"({len(groups):,} groups)"
