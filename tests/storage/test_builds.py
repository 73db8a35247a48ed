"""Warehouse builds: readers are never blocked, and nobody's tables vanish."""

import shutil
import subprocess
import sys

import duckdb
import pytest

from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, query, write_csv


@pytest.fixture
def rebuild(tmp_path):
    def add_a_photo(folder, photo_id):
        import_files(
            folder, [write_csv(tmp_path / f"{photo_id}.csv", [{"id": photo_id, "owner": "u"}])]
        )
        build(folder, ["photos"])

    return add_a_photo


def notes_in(folder):
    found = []
    for path in folder.builds.glob("*.duckdb"):
        with duckdb.connect(path) as connection:
            found += connection.execute(
                "from duckdb_tables() where table_name = 'notes'"
            ).fetchall()
    return len(found)


def test_old_builds_are_pruned_and_a_reader_that_reconnects_sees_the_new_one(folder, rebuild):
    rebuild(folder, 1)
    with duckdb.connect(folder.warehouse, read_only=True) as old:
        rebuild(folder, 2)
        with duckdb.connect(folder.warehouse, read_only=True) as new:
            assert [len(c.execute("from photos").fetchall()) for c in (old, new)] == [1, 2]
    assert len(list(folder.builds.iterdir())) == 1
    assert not folder.warehouse.stat().st_mode & 0o222


@pytest.mark.parametrize("is_link_kept", [True, False])
def test_a_build_that_somebody_wrote_to_is_kept(folder, rebuild, tmp_path, is_link_kept):
    rebuild(folder, 1)
    copy = DataFolder(shutil.copytree(folder.root, tmp_path / "copy", symlinks=is_link_kept))
    copy.warehouse.chmod(0o644)
    with duckdb.connect(copy.warehouse) as connection:
        connection.execute("create table notes as select 1")
    rebuild(copy, 2)
    rebuild(copy, 3)
    assert query(copy, "select count(*) from photos") == [(3,)]
    assert notes_in(copy) == 1


def test_a_build_that_is_open_for_writing_is_kept_for_what_comes_later(folder, rebuild):
    rebuild(folder, 1)
    folder.warehouse.chmod(0o644)
    script = (
        "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input();"
        "c.execute('create table notes as select 1'); c.close()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, folder.warehouse], **pipes) as notebook:
        notebook.stdout.readline()
        rebuild(folder, 2)
        notebook.communicate(b"\n")
    assert query(folder, "select count(*) from photos") == [(2,)]
    assert notes_in(folder) == 1
