import json
import shutil

import pytest

from flickr_assets.errors import UserError
from flickr_assets.importers import catalog, limits, purge
from flickr_assets.importers.store import import_files, undo_import
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.folder import DataFolder
from tests.importing import helpers
from tests.importing.helpers import ROWS, decoded, members, tables, write_csv


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "mes données [1]" / "data")


@pytest.mark.parametrize("at_once", [2, 100])
def test_rows_are_counted_as_new_repeated_or_left_out(tmp_path, folder, monkeypatch, at_once):
    monkeypatch.setattr(limits, "IDS_AT_ONCE", at_once)
    import_files(folder, [write_csv(tmp_path / "a.csv", ROWS[:1])])
    (report,) = import_files(folder, [write_csv(tmp_path / "b.csv", [*ROWS, ROWS[1], [""] * 7])])
    assert (report.read, report.new, report.repeated, report.left_out) == (5, 2, 2, 1)
    assert catalog.imported_groups(folder) == ["a", "b"]


def test_unknown_columns_and_spellings_are_kept_as_received(tmp_path, folder):
    import_files(folder, [write_csv(tmp_path / "a.csv", [["12.0", " red "]], ["id", "Colour"])])
    assert "('12.0', ' red '" in decoded(folder) and "Colour" in decoded(folder)
    assert str(tmp_path) not in decoded(folder)


def test_importing_twice_changes_nothing_even_under_another_name(tmp_path, folder):
    import_files(folder, [write_csv(tmp_path / "a.csv")])
    before = decoded(folder), catalog.fingerprint(folder)
    reports = import_files(folder, [tmp_path / "a.csv", write_csv(tmp_path / "copy.csv")])
    assert [report.is_repeat for report in reports] == [True, True]
    assert (decoded(folder), catalog.fingerprint(folder)) == before


def test_a_stem_that_a_different_file_took_is_refused_until_a_group_settles_it(tmp_path, folder):
    import_files(folder, [write_csv(tmp_path / "1/photos.csv", ROWS[:1])])
    other = write_csv(tmp_path / "2/photos.csv", ROWS[1:2])
    with pytest.raises(UserError, match=r"'photos'.*--group"):
        import_files(folder, [other])
    import_files(folder, [other], "photos")
    assert members(folder) == {("photos", ROWS[0][0]), ("photos", ROWS[1][0])}


def test_one_bad_file_stores_none_and_a_failed_first_import_leaves_no_folder(tmp_path, folder):
    good, bad = (
        write_csv(tmp_path / "good.csv"),
        write_csv(tmp_path / "bad.csv", [["4.97E+10"]], ["id"]),
    )
    with pytest.raises(UserError, match=r"bad.csv"):
        import_files(folder, [good, bad])
    assert not folder.root.parent.exists()

    import_files(folder, [write_csv(tmp_path / "first.csv", ROWS[:1])])
    before = decoded(folder)
    with pytest.raises(UserError, match=r"missing.csv: No such file"):
        import_files(folder, [good, tmp_path / "missing.csv"])
    assert decoded(folder) == before


def test_a_simulated_folder_takes_no_import(tmp_path, folder):
    folder.create(simulated=True)
    with pytest.raises(UserError, match="simulated"):
        import_files(folder, [write_csv(tmp_path / "a.csv")])


def test_odd_group_ids_stay_distinct_and_never_become_paths(tmp_path, folder):
    ids = ["../x", "a/b", "CON", "con", "it's", "東京"]
    import_files(folder, [write_csv(tmp_path / "a.csv", [[n, 1] for n in ids], ["group", "id"])])
    import_files(folder, [write_csv(tmp_path / "b.csv", [[2]], ["id"])], "../../y")
    assert members(folder) == {(group, "1") for group in ids} | {("../../y", "2")}
    assert not {path.name for path in tmp_path.rglob("*")} & {"x", "b", "CON", "con", "y"}


def test_splitting_by_a_column_or_by_tags(tmp_path, folder):
    path = write_csv(tmp_path / "a.csv")
    import_files(folder, [path], split_by="License")
    (report,) = import_files(folder, [path], split_tags=("New York", "pier", "SEA", "absent"))
    by_tag = {("newyork", ROWS[0][0]), ("pier", ROWS[0][0]), ("sea", ROWS[2][0])}
    assert members(folder) == {(row[5], row[0]) for row in ROWS} | by_tag
    assert (report.left_out, set(tables(folder)[2]["origin"])) == (1, {"split"})


def test_the_filter_that_emptied_the_data_is_named(tmp_path, folder):
    private = helpers.write_json(tmp_path / "a.json", helpers.reply(ispublic=0))
    with pytest.raises(UserError, match=r"3 not public.*--include-private"):
        import_files(folder, [private])
    with pytest.raises(UserError, match="3 without any --split-tag"):
        import_files(folder, [write_csv(tmp_path / "a.csv")], split_tags=("absent",))


def test_an_import_can_be_undone_and_the_folder_moved(tmp_path, folder):
    paths = [
        write_csv(tmp_path / f"{name}.csv", [row]) for name, row in zip("abc", ROWS, strict=True)
    ]
    reports = import_files(folder, paths)
    undo_import(folder, reports[0].stored.id)
    undo_import(folder, "c.csv")
    with pytest.raises(UserError, match="--list"):
        undo_import(folder, "../c.csv/..")
    moved = DataFolder(shutil.move(folder.root, tmp_path / "elsewhere"))
    assert members(moved) == {("b", ROWS[1][0])}
    assert ROWS[0][0] not in decoded(moved)


@pytest.mark.parametrize("pattern", ["*.parquet", "manifest.json"])
def test_a_damaged_raw_file_is_named_and_can_be_undone(tmp_path, folder, pattern):
    (report,) = import_files(folder, [write_csv(tmp_path / "a.csv")])
    (path,) = folder.raw.rglob(pattern)
    path.write_bytes(path.read_bytes().replace(b"c1", b"c2").replace(b"owner", b"other"))
    for read in (tables, lambda found: purge.remove(found, set(), {"1"})):
        with pytest.raises(UserError, match=f"{path.name} is damaged.*--undo {report.stored.id}"):
            read(folder)
    undo_import(folder, report.stored.id)
    assert catalog.list_imports(folder) == []


def test_an_import_of_a_newer_format_is_refused(tmp_path, folder):
    import_files(folder, [write_csv(tmp_path / "a.csv")])
    (path,) = folder.raw.rglob("manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(UserError, match="newer"):
        catalog.list_imports(folder)


def test_purged_ids_leave_every_byte_and_do_not_come_back(tmp_path, folder):
    user, photos = "11111111@N01", {"49670375843", "31415926", "1578944040"}
    link = "https://www.flickr.com/photos/11111111@N01/49670375843/"
    encoded = "see+%2F11111111%40N01%2F31415926%2F"
    (tmp_path / "yfcc").write_text(
        helpers.yfcc_line(31415926) + helpers.yfcc_line(9314159260, "22222222@N02", text=encoded)
    )
    paths = [
        write_csv(tmp_path / f"{user}.csv"),
        helpers.write_json(tmp_path / "page.json", helpers.reply(description={"_content": link})),
        tmp_path / "yfcc",
    ]
    import_files(folder, paths)
    import_files(folder, paths[:1], split_by="owner")
    Blocklist(folder).add("user", [user])
    Blocklist(folder).add("photo", photos)
    for _ in range(2):
        purge.remove(folder, {user}, photos)
    assert all(report.is_repeat for report in import_files(folder, paths))
    (report,) = import_files(folder, [write_csv(tmp_path / "again.csv", ROWS[::-1])])

    assert report.stored.left_out == {"purged": 2}
    text = decoded(folder).replace("9314159260", "")
    assert not [gone for gone in ("11111111", "49670375843", "31415926") if gone in text]
    left = tables(folder)[0]
    assert set(left["photo_id"]) == {ROWS[1][0], "9314159260"}
    # One of the purged ids equals this photo's upload time.
    assert left["uploaded_at"].null_count() == 0
    assert {group for group, _ in members(folder)} == set(catalog.imported_groups(folder))


def test_a_split_tag_that_no_photo_has_is_named(tmp_path, folder):
    (report,) = import_files(folder, [write_csv(tmp_path / "a.csv")], split_tags=("Gull", "gul"))
    assert report.notes == ["No photo has the --split-tag 'gul'."]
