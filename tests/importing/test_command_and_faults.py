import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from flickr_assets.importers import catalog
from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from tests.importing.helpers import decoded, members, write_csv

COMMAND = [str(Path(sys.executable).with_name("flickr-assets")), "import"]


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


def command(folder, *arguments, **options):
    line = [*COMMAND, *arguments, "--data", folder.root]
    return subprocess.run(line, capture_output=True, text=True, **options)


def many_files(directory, count=4, rows=2000):
    chance = random.Random(0)
    return [
        write_csv(
            directory / f"g{file}.csv",
            [[file * rows + row, chance.randbytes(20).hex()] for row in range(rows)],
            ["id", "title"],
        )
        for file in range(count)
    ]


def test_importing_listing_and_undoing(tmp_path, folder):
    path = write_csv(tmp_path / "a.csv", [[1, 1], [1, 1], [2, 0]], ["Foto", "ispublic"])
    printed = command(folder, path, "--column", "id=Foto", "--group", "[red]x").stdout
    assert printed.splitlines()[2].split()[-5:] == ["[red]x", "3", "1", "1", "1"]
    assert "Left out 1 not public" in printed and "No column gives owners, tags or dates" in printed
    identity = command(folder, "--list").stdout.splitlines()[2].split()[0]
    assert command(folder, "--undo", identity).returncode == 0
    assert catalog.list_imports(folder) == []


@pytest.mark.parametrize("is_vectors_bad", [True, False])
def test_bad_vectors_or_images_leave_nothing_of_the_command(tmp_path, folder, is_vectors_bad):
    vectors = tmp_path / "vectors.csv"
    vectors.write_text("id,a,b\n" + "31415926,0.5,0.25\n" * (not is_vectors_bad))
    options = ["--vectors", vectors, "--images", tmp_path / "absent"]
    result = command(folder, write_csv(tmp_path / "a.csv"), *options)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert ("vectors.csv" if is_vectors_bad else "absent") in result.stderr
    assert not folder.root.exists()


def test_a_kill_at_any_point_leaves_all_or_nothing_and_a_rerun_the_clean_result(tmp_path):
    paths, chance = many_files(tmp_path), random.Random(0)
    expected = {(f"g{number // 2000}", str(number)) for number in range(8000)}
    for drafted in (0, 1, 3, 4):
        folder = DataFolder(tmp_path / f"data{drafted}")
        process = subprocess.Popen(
            [*COMMAND, *paths, "--data", folder.root], stdout=subprocess.DEVNULL
        )
        draft = catalog.imports_folder(folder) / ".draft"
        while process.poll() is None and not (draft.exists() and _count(draft) >= drafted):
            time.sleep(0.002)
        time.sleep(chance.random() * 0.02)
        process.kill()
        assert process.wait() == -signal.SIGKILL or drafted == 4
        assert len(catalog.list_imports(folder)) in (0, 4)
        import_files(folder, paths)
        assert members(folder) == expected and not draft.exists()


def _count(draft):
    try:
        return len(list(draft.glob("*/*/manifest.json")))
    except FileNotFoundError:
        return 0


@pytest.mark.parametrize("title_row", ["", "A title sends the rows through a spool file\n"])
def test_a_full_disk_gives_a_message_and_stores_nothing(tmp_path, folder, title_row):
    import_files(folder, [write_csv(tmp_path / "a.csv")])
    before, (path,) = decoded(folder), many_files(tmp_path, 1)
    path.write_text(title_row + path.read_text())
    # A limit on file size makes writes fail as they do on a full disk.
    result = command(
        folder, path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    )
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1 and "Nothing was imported" in result.stderr
    assert decoded(folder) == before


def test_imports_at_once_all_land_and_none_twice(tmp_path, folder):
    paths = many_files(tmp_path, 3)
    processes = [
        subprocess.Popen([*COMMAND, *chosen, "--data", folder.root], stdout=subprocess.DEVNULL)
        for chosen in ([paths[0], tmp_path / "absent.csv"], paths[:2], paths[1:])
    ]
    assert [process.wait() for process in processes] == [1, 0, 0]
    assert sorted(found.file_name for found in catalog.list_imports(folder)) == [
        p.name for p in paths
    ]
    assert len(members(folder)) == 6000
