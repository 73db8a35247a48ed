"""The `run` command."""

import time
from typing import Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import print_error
from flickr_assets.storage.folder import DataFolder


def run(
    group: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Analyse only this group. May be repeated."),
    ] = None,
    data: Data = None,
) -> None:
    """Materialize every stale asset, through Dagster.

    Only what a change of data, settings or code made stale is recomputed. A group that fails keeps
    its last good result and stops no other; the command then exits non-zero.

    Example: flickr-assets run --group 52241461495@N01
    """
    from flickr_assets.orchestration import runs
    from flickr_assets.orchestration.freshness import State

    start = time.perf_counter()
    folder = DataFolder(data)
    report = runs.run(folder, group)
    if report.run_id is None:
        print("Everything is up to date.")
        return

    state = State(folder)
    results = [found for found in state.ledger.results() if found.run_id == report.run_id]
    group_count = len({result.group_id for result in results} - {None})
    print(
        f"{'Ended with failures' if report.failures else 'Done'} in "
        f"{time.perf_counter() - start:.1f} s. Assets computed: "
        f"{len({result.asset for result in results})}. Groups analysed: {group_count}."
    )
    if skipped_count := sum(result.status == "skipped" for result in results):
        print(f"{skipped_count} results cannot exist; `flickr-assets status` says why.")
    for kept in filter(None, (result.metadata.get("kept builds") for result in results)):
        print(f"Kept in {folder.builds}, because they were written to: {kept}")
    for warning in (warning for result in results for warning in state.warnings(result)):
        print_error(warning)
    for failure in report.failures:
        print_error(f"Failed: {failure}")
    if report.failures:
        raise typer.Exit(1)
    print(f"The warehouse is {folder.warehouse}. Query it with `flickr-assets sql`.")
