import random

import pytest
from PIL import Image

from flickr_assets.importers import catalog
from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.pixels import PixelFolders, images_in
from tests.faults import processes
from tests.importing.helpers import decoded, members, write_csv


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


def command(folder, *arguments, **faults):
    return processes.command(folder, "import", *arguments, **faults)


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
    printed = command(folder, path, "--column", "id=Foto", "--group", "[red]x").output
    assert printed.splitlines()[2].split()[-5:] == ["[red]x", "3", "1", "1", "1"]
    assert "Left out 1 not public" in printed and "No column gives owners, tags or dates" in printed
    identity = command(folder, "--list").output.splitlines()[2].split()[0]
    assert command(folder, "--undo", identity).code == 0
    assert catalog.list_imports(folder) == []


@pytest.mark.parametrize("is_vectors_bad", [True, False])
def test_bad_vectors_or_images_leave_nothing_of_the_command(tmp_path, folder, is_vectors_bad):
    vectors = tmp_path / "vectors.csv"
    vectors.write_text("id,a,b\n" + "31415926,0.5,0.25\n" * (not is_vectors_bad))
    options = ["--vectors", vectors, "--images", tmp_path / "absent"]
    result = command(folder, write_csv(tmp_path / "a.csv"), *options)
    assert result.code == 1
    assert ("vectors.csv" if is_vectors_bad else "absent") in result.output
    assert not folder.root.exists()


def test_the_image_of_a_photo_that_is_not_public_is_left_out_with_it(tmp_path, folder):
    path = write_csv(tmp_path / "a.csv", [[7100001, 1], [7100002, 0]], ["id", "ispublic"])
    for photo_id in (7100001, 7100002):
        Image.new("RGB", (8, 8)).save(tmp_path / f"{photo_id}.jpg")
    assert command(folder, path, "--images", tmp_path).code == 0
    assert set(images_in(PixelFolders(folder).imported)) == {"7100001"}


def test_a_kill_at_any_point_leaves_all_or_nothing_and_a_rerun_the_clean_result(tmp_path):
    paths, chance = many_files(tmp_path, 3, 10), random.Random(0)
    expected = {(f"g{number // 10}", str(number)) for number in range(30)}
    points = [(number, ".draft") for number in chance.sample(range(2, 20), 3)]
    for index, point in enumerate([*points, (1, "format.json"), (2, ".draft'")]):
        folder = DataFolder(tmp_path / f"data{index}")
        assert command(folder, *paths, kill_at=point).was_killed
        assert len(catalog.list_imports(folder)) in (0, 3)
        import_files(folder, paths)
        assert members(folder) == expected
        assert not (catalog.imports_folder(folder) / ".draft").exists()


@pytest.mark.parametrize("title_row", ["", "A title sends the rows through a spool file\n"])
def test_a_full_disk_gives_a_message_and_stores_nothing(tmp_path, folder, title_row):
    import_files(folder, [write_csv(tmp_path / "a.csv")])
    before, (path,) = decoded(folder), many_files(tmp_path, 1)
    path.write_text(title_row + path.read_text())
    result = command(folder, path, full_at=(1, ".draft"))
    assert result.code == 1
    assert result.output.count("\n") == 1 and "Nothing was imported" in result.output
    assert decoded(folder) == before


def test_imports_at_once_all_land_and_none_twice(tmp_path, folder):
    paths = many_files(tmp_path, 3)
    started = [
        processes.Command(folder, "import", *chosen)
        for chosen in ([paths[0], tmp_path / "absent.csv"], paths[:2], paths[1:])
    ]
    assert [process.wait().code for process in started] == [1, 0, 0]
    assert sorted(found.file_name for found in catalog.list_imports(folder)) == [
        p.name for p in paths
    ]
    assert len(members(folder)) == 6000
