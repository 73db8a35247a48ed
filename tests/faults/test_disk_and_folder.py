"""A full disk, a folder that moved, damaged files and awkward names."""

import json

import polars as pl
import pytest

from flickr_assets.cli.main import COMMANDS
from flickr_assets.importers.store import import_files
from flickr_assets.storage.blocklist import is_purging
from flickr_assets.storage.folder import DataFolder
from tests.faults.helpers import contents, snapshot
from tests.faults.processes import command, succeed
from tests.helpers import write_csv
from tests.purge.helpers import traces


def test_a_full_disk_in_a_run_keeps_the_warehouse_and_the_next_run_is_clean(stale, built):
    old = contents(stale)
    for point in ((1, "derived/drafts"), (1, "builds")):
        ended = command(stale, "run", full_at=point)
        assert ended.code == 1 and "space" in ended.output, ended.output
        assert contents(stale) == old
    succeed(stale, "run")
    assert contents(stale) == contents(built)


def test_a_full_disk_leaves_a_purge_unfinished_and_says_so(built):
    old = contents(built)
    ended = command(built, "purge", "--photo", "7100003", full_at=(1, "derived/tables/photos"))
    assert ended.code == 1 and "purge is not finished" in ended.output
    assert contents(built) == old
    succeed(built, "run")
    assert traces(built.root, "7100003") == {}


def test_a_full_disk_leaves_no_part_of_an_export(built, tmp_path):
    ended = command(built, "export", "--out", tmp_path / "out", full_at=(1, ".unfinished"))
    assert ended.code == 1 and "Nothing was exported" in ended.output
    assert not (tmp_path / "out").exists()


def test_a_moved_folder_with_spaces_and_accents_takes_any_group_id(built, tmp_path):
    home = tmp_path / "Zoë's études [1] 100%"
    home.mkdir()
    folder = DataFolder(built.root.rename(home / "my data"))
    assert "up to date" in succeed(folder, "run")

    group_ids = ["../x", "a/b", "CON", "con", "Con"]
    rows = [{"id": 7_300_000 + n, "group": group} for n, group in enumerate(group_ids * 2)]
    import_files(folder, [write_csv(tmp_path / "odd.csv", rows)])
    assert "Telemetry" not in succeed(folder, "purge", "--photo", "7300000")
    succeed(folder, "export", "groups", "--out", home / "für alle")

    sizes = dict(pl.read_parquet((home / "für alle/groups.parquet").read_bytes())[:, [0, 5]].rows())
    assert sizes == {"coast": 24, "hills": 24, "../x": 1} | dict.fromkeys(group_ids[1:], 2)
    names = [path.relative_to(home).as_posix().lower() for path in home.rglob("*")]
    assert len(set(names)) == len(names)
    assert not {part.split(".")[0] for name in names for part in name.split("/")} & {
        "x",
        "a",
        "con",
    }


def test_a_path_that_dagster_would_misread_is_refused(stale, tmp_path):
    folder = DataFolder(stale.root.rename(tmp_path / "what?"))
    ended = command(folder, "run")
    assert ended.code == 1 and "rename" in ended.output.lower()
    assert not (tmp_path / "what").exists()


def test_damaged_derived_files_and_a_damaged_warehouse_are_rebuilt(built):
    whole = contents(built)
    (photos,) = (built.derived / "tables/photos").iterdir()
    for path in (photos, built.warehouse.resolve(), *built.derived.glob("graph-*.json")):
        path.chmod(0o644)
        path.write_bytes(b"?" * path.stat().st_size)
    assert "flickr-assets run" in command(built, "sql", "from photos").output
    succeed(built, "run")
    assert contents(built) == whole


def test_a_damaged_raw_file_is_named_by_run_and_by_purge_and_nothing_is_lost(built):
    whole = contents(built)
    path = next(built.raw.glob("imports/*/*/*.parquet"))
    content = path.read_bytes()
    path.write_bytes(content[:40] + bytes(8) + content[48:])
    for arguments in (["run"], ["purge", "--user", "110@N01"], ["purge", "--photo", "7100003"]):
        ended = command(built, *arguments)
        assert ended.code == 1 and f"{path} is damaged" in ended.output
        assert contents(built) == whole
    assert is_purging(built)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_folder_of_a_newer_format_is_refused_untouched(name, tmp_path):
    folder = DataFolder(tmp_path / "data").create()
    photos = write_csv(tmp_path / "photos.csv", [{"id": 1}])
    (folder.root / "format.json").write_text(json.dumps({"format": 2, "more": "to come"}))
    before = snapshot(folder.root)
    arguments = {
        "import": [photos],
        "add": ["12345@N01"],
        "remove": ["12345@N01"],
        "sql": ["select 1"],
        "search": ["sea"],
        "recommend": ["--user", "1"],
        "suggest-tags": ["--group", "coast", photos],
        "purge": ["--photo", "1"],
    }
    ended = command(folder, name, *arguments.get(name, []))
    assert ended.code == 1 and "format version 2" in ended.output, ended.output
    assert snapshot(folder.root) == before
