"""The real commands and the real Dagster graph, from files to SQL."""

import os
import pty
import subprocess
import sys
from contextlib import suppress

import dagster as dg
import duckdb
import pytest

from flickr_assets.orchestration.automation import define_all
from flickr_assets.orchestration.instance import PARTITIONS, open_instance
from flickr_assets.storage.folder import DataFolder
from tests.helpers import COMMAND, command, query, write_csv
from tests.orchestration.helpers import import_groups, themed_rows

ODD_IDS = ["../x", "a/b", "CON", "con", "wait...", "a|b"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Two runs with real worker processes, and a reader that stays open through the second."""
    directory = tmp_path_factory.mktemp("whole")
    folder = DataFolder(directory / "data")
    first = write_csv(directory / "north.csv", themed_rows(1000, 90))
    assert command(folder, "import", first).returncode == 0
    folder.settings_file.write_text("[themes]\nmax_k = 12\n[compute]\nworkers = 2\n")
    assert command(folder, "run").returncode == 0

    with duckdb.connect(folder.warehouse, read_only=True) as reader:
        tiny = write_csv(directory / "tiny.csv", themed_rows(2000, 20))
        bare = [{"group": g, "id": 3000 + n, "owner": "9@N01"} for n, g in enumerate(ODD_IDS)]
        assert (
            command(folder, "import", tiny, write_csv(directory / "bare.csv", bare)).returncode == 0
        )
        ran = command(folder, "run")
        assert ran.returncode == 0, ran.stderr
        assert reader.execute("select count(*) from photos").fetchall() == [(90,)]
    return folder


def test_files_reach_sql_and_the_planted_themes_are_found(finished):
    best = "select group_id, k from modularity_curves where is_best order by all"
    assert command(finished, "sql", best, "--csv").stdout == "group_id,k\nnorth,3\ntiny,3\n"
    methods = query(finished, "select distinct train_share from tag_prediction_metrics order by 1")
    assert methods == [(0.7,), (0.9,)]


def test_groups_without_a_result_are_skipped_with_a_reason(finished):
    skipped = "select group_id from result_lineage where asset = 'factorizations' and reason <> ''"
    assert sorted(group for (group,) in query(finished, skipped)) == sorted(ODD_IDS)
    status = command(finished, "status").stdout
    assert "Skipped" in status and "../x" in status and "up to date" in status


def test_group_ids_never_become_paths(finished):
    assert not [path for path in finished.root.parent.rglob("*") if path.stem in ("x", "b", "CON")]


def test_every_table_and_column_is_described(finished):
    bare = """
        select table_name, '' from duckdb_tables() where coalesce(comment, '') = ''
        union all
        select table_name, column_name from duckdb_columns()
        where not internal and coalesce(comment, '') = ''
    """
    assert query(finished, bare) == []


def test_column_lineage_names_real_columns_and_leaves_out_only_raw_data(finished):
    sources = query(finished, "select distinct source_table, source_column from column_lineage")
    named = set(query(finished, "select table_name, column_name from column_lineage"))
    assert set(sources) - named == {(None, None)}
    gamma = """
        select source_column from column_lineage
        where table_name = 'sharing_points' and column_name = 'x'
    """
    assert sorted(query(finished, gamma)) == [("gamma",), ("photo_count",)]


def test_dagster_holds_each_groups_materialization_and_the_checks(finished):
    lineage = """
        select run_id, data_version from result_lineage
        where asset = 'modularity_curves' and group_id = 'north'
    """
    [(run_id, version)] = query(finished, lineage)
    with open_instance(finished) as instance:
        assert len(instance.get_dynamic_partitions(PARTITIONS)) == 2 + len(ODD_IDS)
        wanted = dg.AssetRecordsFilter(dg.AssetKey("modularity_curves"), asset_partitions=["north"])
        (record,) = instance.fetch_materializations(wanted, limit=9).records
        assert record.run_id == run_id
        assert record.asset_materialization.tags["dagster/data_version"] == version
        assert "data:image/png" in str(record.asset_materialization.metadata)
        key = dg.AssetCheckKey(dg.AssetKey("photos"), "key")
        assert instance.get_latest_asset_check_evaluation_record(key).evaluation.passed


@pytest.mark.parametrize(
    "arguments", [["--help"], ["sql", "select 1"], ["status"], ["search", "sea"], ["run"]]
)
def test_quick_commands_and_an_idle_run_import_neither_dagster_nor_numba(finished, arguments):
    script = "from flickr_assets.cli.main import main; main()"
    line = [sys.executable, "-X", "importtime", "-c", script, *arguments, "--data", finished.root]
    ended = subprocess.run(
        line[: 6 if arguments == ["--help"] else None], capture_output=True, text=True, check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in ended.stderr.splitlines()}
    assert "typer" in imported and not imported & {"dagster", "numba"}


def test_the_assets_materialize_one_partition_and_the_sensor_follows(folder, tmp_path):
    import_groups(folder, tmp_path, north=themed_rows(1000, 30), south=themed_rows(2000, 30))
    definitions = define_all(folder)
    (sensor,) = definitions.sensors
    with open_instance(folder) as instance:

        def requests():
            return sensor.evaluate_tick(dg.build_sensor_context(instance)).run_requests

        assert not requests()
        chosen = dg.AssetSelection.assets("modularity_curves").upstream()
        dg.materialize(
            definitions.assets, selection=chosen, partition_key="south", instance=instance
        )
        assert not folder.warehouse.exists() and requests()
        definitions.resolve_job_def("build_warehouse").execute_in_process(instance=instance)
        assert query(folder, "select distinct group_id from modularity_curves") == [("south",)]
        assert not requests()


def test_a_run_on_a_terminal_shows_progress_and_warnings(folder, tmp_path):
    import_groups(folder, tmp_path, north=themed_rows(1000, 20))
    (folder.models / "checks").mkdir(parents=True)
    (folder.models / "checks" / "none.sql").write_text(
        "-- No photos.\n-- table: photos\n-- severity: warn\nfrom photos"
    )
    screen, terminal = pty.openpty()
    line, shown = [COMMAND, "run", "--data", folder.root], b""
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(line, stderr=terminal, stdout=terminal, env=environment) as process:
        os.close(terminal)
        with suppress(OSError):
            while part := os.read(screen, 65536):
                shown += part
    os.close(screen)
    assert process.returncode == 0
    assert b"Analysing groups" in shown and b"Warning: photos: No photos. 20 offending" in shown
