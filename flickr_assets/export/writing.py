"""One export from start to end. It leaves a whole folder of files, or none."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import duckdb

from flickr_assets.errors import UserError
from flickr_assets.export import record
from flickr_assets.export.graphs import GRAPHS, write_graph
from flickr_assets.export.options import Options
from flickr_assets.export.tables import write_table
from flickr_assets.export.views import Views, table_names
from flickr_assets.progress import progress
from flickr_assets.storage.blocklist import is_purging
from flickr_assets.storage.database import (
    Connection,
    bound_memory,
    open_warehouse,
    write_fault,
)
from flickr_assets.storage.files import UNFINISHED_SUFFIX
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.tables import Table

RECORD = "record.json"
DICTIONARY = "data-dictionary.csv"
ATTRIBUTIONS = "photo-attributions.csv"


def export(
    folder: DataFolder,
    out: Path,
    options: Options,
    declared: Mapping[str, Table],
    own_models: Mapping[str, str],
    import_times: Sequence[str],
) -> dict[str, Any]:
    """Write the files, and return the record. `own_models` has each user's model's code version."""
    _check(folder, out, options)
    with open_warehouse(folder) as connection:
        names = _chosen_names(connection, options)
        folder.scratch.mkdir(exist_ok=True)
        bound_memory(connection, folder)
        # A model's declaration says nothing about a table that an earlier text of it made.
        built = dict(
            connection.execute("select asset, code_version from result_lineage").fetchall()
        )
        changed = {name for name, version in own_models.items() if built.get(name) != version}
        trusted = {name: table for name, table in declared.items() if name not in changed}
        with _drafting(out) as draft:
            views = Views(connection, trusted, own_models, options, _secret(folder))
            made = record.citable_record(connection, views, options, import_times)
            made["files"] = _write_files(connection, views, names, options, draft)
            made["left_out_columns"] = [
                f"{name}.{column.name}"
                for name in names
                if name not in GRAPHS
                for column in views.table(name).columns
                if column.treatment == "left out"
            ]
            (draft / RECORD).write_text(json.dumps(made, indent=1, ensure_ascii=False), "utf-8")
    return made


def _write_files(
    connection: Connection, views: Views, names: list[str], options: Options, draft: Path
) -> dict[str, dict[str, int]]:
    files = {}

    def write(file_name: str, query: str) -> None:
        files[file_name] = {"rows": write_table(connection, query, draft / file_name)}

    with progress("Exporting", len(names)) as advance:
        for name in names:
            if name in GRAPHS:
                path = draft / f"{name}.gexf"
                files[path.name] = write_graph(connection, views, GRAPHS[name], path)
            elif views.table(name).query:
                query = f"from {views.sql(name)} order by {views.order(name)}"
                write(f"{name}.{options.format}", query)
            advance(1)
    if tables := {name: views.table(name) for name in names if name not in GRAPHS}:
        write(DICTIONARY, record.dictionary_query(tables))
    if options.with_attributions:
        write(ATTRIBUTIONS, record.ATTRIBUTIONS)
    return files


def _check(folder: DataFolder, out: Path, options: Options) -> None:
    if options.with_attributions and not options.is_identified:
        raise UserError(
            "Attributions name each photo and its owner, which would undo the pseudonyms. Add "
            "--identified to export real ids and names."
        )
    if options.min_tag_owners > 1 and options.is_identified:
        raise UserError("--min-tag-owners hides people, and --identified names them. Give one.")
    if is_purging(folder):
        raise UserError("A purge is not finished. Finish it with `flickr-assets purge` first.")
    if out.resolve().is_relative_to(folder.root):
        raise UserError(
            f"{out} is inside the data folder, where a purge would not clean it. Choose another "
            "place with --out."
        )
    if out.exists() and not (
        out.is_dir() and {p.name for p in out.iterdir()} <= {UNFINISHED_SUFFIX}
    ):
        raise UserError(f"{out} is not empty, and nothing is overwritten. Choose another --out.")


def _secret(folder: DataFolder) -> str:
    """With an empty or short key, anybody could work out whom a pseudonym stands for."""
    if not re.fullmatch("[0-9a-f]{64}", secret := folder.secret()):
        raise UserError(
            f"{folder.raw / 'secret.key'} is damaged. Restore it from a backup, or delete it to "
            "start new pseudonyms."
        )
    return secret


def _chosen_names(connection: Connection, options: Options) -> list[str]:
    # A table's name becomes a file's, and a table that somebody added by hand may have any.
    known = [*(name for name in table_names(connection) if name.isidentifier()), *GRAPHS]
    for name in options.names:
        if name not in known:
            near = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, 1))
            raise UserError(
                f'There is no table {name!r}.{near} `flickr-assets sql "show tables"` lists them; '
                f"the graphs are {' and '.join(GRAPHS)}."
            )
    return list(dict.fromkeys(options.names or known))


@contextmanager
def _drafting(out: Path) -> Iterator[Path]:
    draft, is_new = out / UNFINISHED_SUFFIX, not out.exists()
    try:
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        yield draft
        # The record comes last, so a folder that has it is whole.
        for path in sorted(draft.iterdir(), key=lambda path: path.name == RECORD):
            path.rename(out / path.name)
    except (OSError, duckdb.IOException) as error:
        cause = write_fault(error)
        raise UserError(
            f"Cannot write to {out}: {cause}. Nothing was exported. Free some space, or choose "
            "another --out."
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                out.rmdir()
