"""Negoescu's study, simulated: 22,414 users, 6.9M photos, 23M tags and 51,407 groups.

Crawling it takes 6.9M calls, so the journals of a finished crawl are written straight from the
simulator's truth. The real `run` parses them, and goes on through statistics, topics and search.

- Memory is the peak of the command and its workers together.
- Statistics: the sharing models and their checks as the run timed them, against the same queries in
  a bare DuckDB connection that reads the same Parquet files and writes Parquet.
- Table 1 is recomputed with Polars from the simulator's truth, and compared with `sharing_summary`.
- The UI must answer the queries behind its asset graph and its list of partitions.

An argument scales the study: `python -m benchmarks.sharing_study 0.1`.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import httpx
import loky
import polars as pl

from benchmarks.harness import COMMAND, report, run_measured, timed
from flickr_assets.crawl.layout import CrawlFolders
from flickr_assets.orchestration.freshness import State
from flickr_assets.orchestration.inputs import stored_table
from flickr_assets.simulator import presets
from flickr_assets.storage.folder import DataFolder
from tests.helpers import free_port, query

FETCHED_AT = 1_767_225_600
USERS_AT_ONCE = 1000
ASSET_GRAPH = "{assetNodes {assetKey {path} partitionKeys assetMaterializations(limit: 1) {runId}}}"


def entry(method, arguments, **reply):
    fields = {"arguments": pl.struct(**arguments), "reply": pl.struct(stat=pl.lit("ok"), **reply)}
    return pl.struct(fetched_at=FETCHED_AT, method=pl.lit(method), **fields).struct.json_encode()


def write_journals(world, folder):
    """Each user's journal, as the `contexts` route leaves it."""
    pool = pl.struct(id="group_id", title="name", members="member_count")
    contexts = world.pools.join(world.groups, on="group_id").group_by("photo_id").agg(pool=pool)
    row = pl.struct(
        id="photo_id",
        owner="user_id",
        title="title",
        tags="tags",
        ispublic=1,
        dateupload=pl.col("uploaded_at").dt.epoch("s"),
        datetaken=pl.col("taken_at").dt.to_string("%F %T"),
        license="license",
    )
    person = pl.struct(username=pl.struct(_content="user_name"), ispro=pl.col("is_pro").cast(int))
    asked = {"user_id": "user_id"}
    note = json.dumps({"fetched_at": FETCHED_AT, "note": {"ending": "finished"}})
    for users in world.users.iter_slices(USERS_AT_ONCE):
        photos = world.photos.join(users, on="user_id", how="semi")
        streams = (
            photos.join(contexts, on="photo_id", how="left")
            .with_columns(
                line=entry("photos.getAllContexts", {"photo_id": "photo_id"}, pool="pool")
            )
            .group_by("user_id")
            .agg(photo=row, lines=pl.col("line").str.join("\n"))
        )
        journals = users.join(streams, on="user_id").select(
            "user_id",
            entry("people.getInfo", asked, person=person).alias("info"),
            entry("people.getPublicPhotos", asked, photos=pl.struct("photo")).alias("stream"),
            "lines",
        )
        for user_id, *lines in journals.iter_rows():
            path = CrawlFolders(folder).person("contexts", user_id)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join([*lines, note, ""]), "utf-8")


def true_table_1(world):
    shares = world.pools.join(world.photos.select("photo_id", "user_id"), on="photo_id")
    sharers = (
        shares.group_by("user_id")
        .agg(
            shared_photo_count=pl.col("photo_id").n_unique(),
            group_count=pl.col("group_id").n_unique(),
            gamma=pl.len() / pl.col("photo_id").n_unique(),
            pi=pl.len() / pl.col("group_id").n_unique(),
        )
        .join(world.photos.group_by("user_id").len("photo_count"), on="user_id")
        .with_columns(sharing_ratio=pl.col("shared_photo_count") / pl.col("photo_count"))
        .join(world.users.select("user_id", "is_pro"), on="user_id")
    )
    accounts = {"all": sharers, "pro": sharers.filter("is_pro"), "free": sharers.remove("is_pro")}
    return {
        (account, measure): (rows[measure].mean(), rows[measure].median())
        for account, rows in accounts.items()
        for measure in rows.drop("user_id", "is_pro").columns
    }


def simulate(folder, scale):
    world = presets.negoescu(scale)
    write_journals(world, folder)
    return true_table_1(world)


def against_bare_duckdb(state, directory):
    steps = [step for step in state.graph.steps.values() if step.section == "sharing"]

    def bare():
        with duckdb.connect() as connection:
            for step in steps:
                for table in step.inputs:
                    stored_table(state, table).create_view(connection)
                connection.execute(f"copy ({step.query}\n) to '{directory / 'bare.parquet'}'")

    return sum(state.ledger.get(step.name).seconds for step in steps), timed(bare)[0]


def time_the_ui(folder):
    port = free_port()
    line = [COMMAND, "ui", "--port", str(port), "--data", folder.root]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as ui:
        try:
            for _ in range(120):
                try:
                    seconds, answer = timed(
                        lambda: httpx.post(
                            f"http://127.0.0.1:{port}/graphql", json={"query": ASSET_GRAPH}
                        )
                    )
                    if answer.json()["data"]["assetNodes"]:
                        return seconds
                except httpx.TransportError:
                    pass
                time.sleep(1)
            sys.exit("The UI did not start.")
        finally:
            ui.terminate()


def main(directory, scale):
    folder = DataFolder(directory / "data").create(simulated=True)
    # A process of its own gives the world's memory back.
    with loky.ProcessPoolExecutor(1) as pool:
        table_1 = pool.submit(simulate, folder, scale).result()
    seconds, megabytes = run_measured(COMMAND, "run", "--data", folder.root)
    for table in ("users", "photos", "photo_tags", "groups", "topics"):
        print(f"{table}: {query(folder, f'select count(*) from {table}')[0][0]:,}")
    report("run", seconds, " s")
    report("  peak memory", megabytes, " MB", at_most=4000)
    slowest = "select asset, sum(seconds) from result_lineage group by 1 order by 2 desc limit 6"
    for asset, spent in query(folder, slowest):
        report(f"  {asset}", spent, " s")
    ours, bare = against_bare_duckdb(State(folder), directory)
    report("sharing statistics", ours, " s")
    report("  against bare DuckDB", ours / bare, "×", at_most=2)
    found = query(folder, "select account, measure, mean, median from sharing_summary")
    errors = [
        abs(value / true - 1)
        for account, measure, *values in found
        for value, true in zip(values, table_1.pop((account, measure)), strict=True)
    ]
    report(f"table 1, largest relative error of {len(errors)} figures", max(errors), at_most=1e-9)
    report("  figures missing", len(table_1), at_most=0)
    for arguments in (["search", "tiger"], ["status"], ["run"]):
        report(
            " ".join(arguments), run_measured(COMMAND, *arguments, "--data", folder.root)[0], " s"
        )
    report("the UI's asset graph", time_the_ui(folder), " s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 1.0)
