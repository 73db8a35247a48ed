import polars as pl
import pytest

from flickr_assets.errors import UserError
from flickr_assets.images.store import import_vectors
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.pixels import PixelFolders, feature_files

VECTORS = {"101": [1.0, -2.5], "102": [0.25, 30000.0]}


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data [1]").create()


def stored(folder):
    files = feature_files(PixelFolders(folder).vectors)
    rows = [pl.read_parquet(path, glob=False).select("photo_id", "features") for path in files]
    return dict(row for frame in rows for row in frame.rows())


def take(folder, content):
    path = folder.root.with_name("vectors [1].csv")
    if isinstance(content, pl.DataFrame):
        content.write_parquet(path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return import_vectors(folder, path)


@pytest.mark.parametrize(
    "content",
    [
        "id,a,b\n101,1,-2.5\n102,0.25,3e4\n",
        "101,1,-2.5\n102,0.25,30000",
        "\ufeff101,1,-2.5\r\n102,0.25,30000\r\n",
        "id;a;b\n101;1;-2,5\n102;0,25;30000\n",
        "photo\ta\tb\n101\t1\t-2.5\n102\t0.25\t30000\n",
        "# id a b\n101 1 -2.5\n102 0.25 30000\n",
        'id,a,b\n"101","1","-2,5"\n"102","0,25","30000"\n',
        "id , a , b\n101 , 1 , -2.5 \n102 , 0.25 , 30000\n",
        "My vectors,,\n\nid,a,b\n\n101,1,-2.5\n,,\n102,0.25,30000\n\n",
        "id,a,b,\n101,1,-2.5,\n102,0.25,30000,\n",
        "id,0,1\n101.0,1,-2.5\n102.0,0.25,30000\n",
        ",0,1\n101,1,-2.5\n102,0.25,30000\n",
        ",Photo ID,a,b\n0,101,1,-2.5\n1,102,0.25,30000\n",
        "a,b,id\n1,-2.5,101\n0.25,30000,102\n",
        "file,a,b\nimages/101_0a1b2c3d4e.jpg,1,-2.5\nC:\\x\\flickr_102.jpg,0.25,30000\n",
        "id,a,b\n101,1,-2.5\n102,0.25,30000\n101,1,-2.5\n",
        pl.DataFrame({"id": [101, 102], "a": [1, 0.25], "b": [-2.5, 3e4]}, strict=False),
        pl.DataFrame({"embedding": list(VECTORS.values()), "photo_id": list(VECTORS)}),
        pl.DataFrame(
            {"id": list(VECTORS), "v": pl.Series(VECTORS.values(), dtype=pl.Array(pl.Float64, 2))}
        ),
    ],
)
def test_files_as_people_save_them_give_the_same_vectors(folder, content):
    report = take(folder, content)
    assert stored(folder) == VECTORS
    assert (report.stored, report.skipped) == (2, {})


@pytest.mark.parametrize("row", ["7,1,", "7,,", "7,1", "7,nan,1", "7,1,1e99", "7,1,high"])
def test_a_row_that_lacks_a_number_is_named_and_skipped(folder, row):
    report = take(folder, f"id,a,b\n{row}\n101,1,-2.5\n102,0.25,30000\n")
    assert stored(folder) == VECTORS
    assert "Skipped 1" in str(report) and "7, column" in str(report)


def test_a_list_of_another_length_is_skipped(folder):
    report = take(folder, pl.DataFrame({"id": [*VECTORS, "7"], "v": [*VECTORS.values(), [1.0]]}))
    assert stored(folder) == VECTORS and sum(report.skipped.values()) == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no vector"),
        ("id,a,b\n", "no vector"),
        ("id\n101\n", "no vector"),
        ("id,a,b\n3.33874E+09,1,2\n", "rounded the ids"),
        ("0.5,1,2\n0.7,1,2\n", "where a photo id should be"),
        ("id,a,b\n101,1,2\n101,1,3\n", "two different vectors"),
        ("id,a,b\n101,1,2\n102,1,2,3\n", "Line 3"),
        ("id;a;b\n101;0,5;27.979\n", "both commas and points"),
        ("id,a\n101,1,2\n", "should have 2"),
        ("id,a,b,label\n101,1,2,cat\n", "column label"),
        ("id,a,b\n101,1,2\n".encode("utf-16"), "UTF-8"),
        (b"PAR1 cut short", "Cannot read"),
        pytest.param("1" + ",0" * 70_000, "65,536", id="too wide"),
    ],
)
def test_an_unusable_file_is_refused_with_its_cause(folder, content, cause):
    with pytest.raises(UserError, match=cause):
        take(folder, content)
    assert stored(folder) == {}


def test_importing_again_stores_nothing_more(folder):
    for _ in range(2):
        take(folder, "id,a\n101,5\n")
    assert len(feature_files(PixelFolders(folder).vectors)) == 1


def test_a_purged_photo_is_not_stored(folder):
    Blocklist(folder).add("photo", ["7"])
    report = take(folder, "id,a,b\n7,1,1\n101,1,-2.5\n102,0.25,30000\n")
    assert stored(folder) == VECTORS and "'7'" not in str(report)


def test_vectors_of_photos_that_were_left_out_can_be_left_out_too(folder, tmp_path):
    (tmp_path / "v.csv").write_text("101,1,-2.5\n102,0.25,30000")
    report = import_vectors(folder, tmp_path / "v.csv", {"101"}, only_known=True)
    assert stored(folder) == {"101": VECTORS["101"]} and "left out" in str(report)
