import bz2
import json
from datetime import datetime

import duckdb
import pytest

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.reading import read_photos
from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.replies import LISTING_TYPE, row_columns_sql
from tests.importing import helpers
from tests.importing.helpers import decoded, export_record, members, tables, write_json, write_zip


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


def test_a_saved_reply_reads_as_the_crawler_reads_it(tmp_path):
    reply = helpers.reply(ownername="Nick", url_m="m.jpg", url_s="s.jpg", latitude=0, longitude=0)
    photos = reply["photos"]["photo"]
    photos[0] |= {"latitude": "40.25", "longitude": -74.5, "license": 4}
    photos[1] |= {"datetakenunknown": "1", "description": {"_content": "x"}}
    photos[2] |= {"datetaken": "0000-01-01 00:00:00", "ispublic": "0"}
    path = write_json(tmp_path / "page.json", reply)
    rows = (
        f"select unnest(photos.photo) r from read_json(?, columns = {{photos: '{LISTING_TYPE}'}})"
    )
    query = f"select * exclude (added_at) from (select {row_columns_sql('r')} from ({rows}))"
    assert (
        read_photos(path).drop("observed_at").rows()
        == duckdb.execute(query, [str(path)]).fetchall()
    )


def test_the_pages_in_a_folder_are_one_group_and_keep_the_time_added(tmp_path, folder):
    write_json(tmp_path / "pool/1.json", helpers.reply(helpers.ROWS[:2], dateadded="1600000000"))
    (tmp_path / "pool/2.json").write_text(
        f"jsonFlickrApi({json.dumps(helpers.reply(helpers.ROWS[1:]))})"
    )
    (report,) = import_files(folder, [tmp_path / "pool"])
    assert (report.read, report.new, report.repeated) == (4, 3, 1)
    assert tables(folder)[1].row(0)[:3] == (
        "pool",
        "49670375843",
        datetime(2020, 9, 13, 12, 26, 40),
    )


def test_a_saved_error_is_named(tmp_path):
    path = write_json(
        tmp_path / "a.json", {"stat": "fail", "code": 100, "message": "Invalid API Key"}
    )
    with pytest.raises(UserError, match=r"a\.json.*Invalid API Key"):
        read_photos(path)


def test_gallery_dl_folders_name_their_groups(tmp_path, folder):
    listed = {
        "category": "flickr",
        "id": 12345678,
        "title": "Pier",
        "tags": ["sea", "pier"],
        "dateupload": "1585159380",
        "dateadded": "1600000000",
        "owner": {"nsid": "11111111@N01", "username": "Nick"},
        "group": {"nsid": "99@N20", "path_alias": "typed", "groupname": "Harbours"},
        "pool": [{"id": "99@N20", "title": "Harbours"}, {"id": "77@N20", "title": "Gulls"}],
    }
    single = {
        "category": "flickr",
        "id": 23456789,
        "dateuploaded": "1585159380",
        "tags": ["New York"],
    }
    write_json(tmp_path / "flickr/Groups/h/flickr_12345678.jpg.json", listed)
    write_json(tmp_path / "flickr/Nick/flickr_23456789.jpg.json", single)
    write_json(
        tmp_path / "flickr/Groups/h/info.json", {"category": "flickr", "group": listed["group"]}
    )
    (tmp_path / "flickr/Groups/h/flickr_12345678.jpg").write_bytes(b"\xff\xd8")
    import_files(folder, [tmp_path / "flickr"])

    photos, pools, groups = tables(folder)
    uploaded = datetime(2020, 3, 25, 18, 3)
    assert set(photos.select("photo_id", "user_id", "user_name", "tags", "uploaded_at").rows()) == {
        ("12345678", "11111111@N01", "Nick", "sea pier", uploaded),
        ("23456789", None, None, "NewYork", uploaded),
    }
    assert pools.select("group_id", "added_at").rows() == [
        ("99@N20", datetime(2020, 9, 13, 12, 26, 40)),
        ("77@N20", None),
    ]
    assert groups.select("group_id", "name", "origin").rows() == [
        ("77@N20", "Gulls", "pool"),
        ("99@N20", "Harbours", "pool"),
    ]


def test_an_export_with_short_ids_equal_titles_and_no_date_taken_loses_nothing(tmp_path, folder):
    undated = export_record("12345678", geo={"latitude": "40250000", "longitude": "-74500000"})
    del undated["date_taken"]
    pooled = export_record(
        "49670375843", groups=[{"id": "99@N20", "name": "Harbours"}], license=None
    )
    first = {"account_profile.json": {"nsid": "11111111@N01"}, "photo_12345678.json": undated}
    second = {"albums.json": {"albums": [{"id": "1"}]}, "photo_49670375843.json": pooled}
    zips = [
        write_zip(tmp_path / "mine_part1.zip", first),
        write_zip(tmp_path / "mine_part2.zip", second),
        write_zip(tmp_path / "data-download-1.zip", {"untitled_12345678_o.jpg": b"\xff\xd8"}),
    ]
    import_files(folder, zips)

    shown = ["photo_id", "user_id", "title", "taken_at", "license", "latitude", "longitude"]
    assert tables(folder)[0].select(shown).rows() == [
        ("12345678", "11111111@N01", "Untitled", None, 5, 40.25, -74.5),
        (
            "49670375843",
            "11111111@N01",
            "Untitled",
            datetime(2018, 5, 6, 7, 8, 9),
            None,
            None,
            None,
        ),
    ]
    assert members(folder) == {
        ("mine", "12345678"),
        ("mine", "49670375843"),
        ("99@N20", "49670375843"),
    }


def test_an_exports_files_given_one_by_one_are_one_group(tmp_path, folder):
    ids = ["12345678", "23456789"]
    import_files(
        folder, [write_json(tmp_path / f"mine/photo_{n}.json", export_record(n)) for n in ids]
    )
    assert members(folder) == {("mine", photo) for photo in ids}


def test_photosearcher_tables_as_r_writes_them(tmp_path):
    (tmp_path / "a.csv").write_text(
        '"","license","id","owner","title","ispublic","dateupload","datetaken",'
        '"datetakengranularity","datetakenunknown","tags","latitude","longitude","license_name"\n'
        '"1",11,4.967e+10,"11111111@N01",NA,TRUE,2020-03-25 18:03:00,NA,0,FALSE,'
        '"a b",51.5,-0.1,NA\n'
    )
    shown = ["photo_id", "title", "license", "uploaded_at", "taken_at", "tags", "longitude"]
    assert read_photos(tmp_path / "a.csv").select(shown).rows() == [
        ("49670000000", None, 11, datetime(2020, 3, 25, 18, 3), None, "a b", -0.1)
    ]


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize("name", ["yfcc100m_dataset-0", "yfcc100m_dataset-0.bz2"])
def test_yfcc_in_both_layouts_plain_or_streamed(tmp_path, monkeypatch, name, is_long):
    monkeypatch.setattr(limits, "CHUNK_BYTES", 400)
    lines = [helpers.yfcc_line(100 + n, is_long=is_long) for n in range(4)]
    content = "".join([*lines, helpers.yfcc_line(104, is_long=is_long, taken="null")]).encode()
    (tmp_path / name).write_bytes(bz2.compress(content) if name.endswith("bz2") else content)
    photos = read_photos(tmp_path / name)
    assert photos["photo_id"].to_list() == ["100", "101", "102", "103", "104"]
    assert photos.row(0)[1:10] == (
        *("11111111@N01", "Nick Né", 'A "pier"', "newyork café b&w geo:lat=40.7"),
        *(datetime(2012, 3, 15, 19, 41, 23), datetime(2012, 2, 16, 9, 56, 37), 3, 40.25, -74.5),
    )
    assert photos["taken_at"][4] is None


@pytest.mark.parametrize(
    "write",
    [
        lambda path: helpers.write_csv(
            path / "a.csv", [[1234567, 1], [7654321, 0]], ["id", "ispublic"]
        ),
        lambda path: helpers.write_workbook(
            path / "a.xlsx", [["id", "Privacy"], [1234567, "Public"], [7654321, "friends only"]]
        ),
        lambda path: write_json(
            path / "a.json",
            {
                "photos": {
                    "photo": [{"id": "1234567", "ispublic": 1}, {"id": "7654321", "ispublic": 0}]
                }
            },
        ),
        lambda path: write_json(
            path / "a.json", [{"id": 1234567}, {"id": 7654321, "visibility": {"ispublic": 0}}]
        ),
        lambda path: write_zip(
            path / "a.zip",
            {
                "1.json": export_record("1234567"),
                "2.json": export_record("7654321", privacy="other"),
            },
        ),
    ],
)
def test_photos_that_are_not_public_are_counted_and_never_stored_unless_asked(
    tmp_path, folder, write
):
    path = write(tmp_path)
    (report,) = import_files(folder, [path])
    assert report.stored.left_out == {"not public": 1}
    assert "1234567" in decoded(folder) and "7654321" not in decoded(folder)

    import_files(folder, [path], include_private=True)
    assert ("7654321", False) in tables(folder)[0].select("photo_id", "is_public").rows()


def test_yfcc_after_a_spreadsheet_saved_it(tmp_path):
    lines = [helpers.yfcc_line(number) for number in (100, 101)]
    (tmp_path / "plain").write_text("".join(lines))
    rows = [[*line.strip().split("\t"), ""] for line in lines]
    saved = helpers.write_csv(tmp_path / "saved.csv", rows, ["My sample"])
    assert read_photos(saved).equals(read_photos(tmp_path / "plain"))


@pytest.mark.parametrize("delimiter", ",\t")
@pytest.mark.parametrize("broken_row", [0, 1])
def test_a_line_break_in_resaved_yfcc_loses_no_row(tmp_path, delimiter, broken_row):
    rows = [helpers.yfcc_line(number).strip().split("\t") for number in (1000000, 1000001, 1000002)]
    rows[broken_row][7] = "two\nlines"
    saved = helpers.write_csv(tmp_path / "saved.csv", rows[1:], rows[0], delimiter=delimiter)
    assert read_photos(saved)["photo_id"].to_list() == ["1000000", "1000001", "1000002"]


def test_an_exports_upload_times_are_pacific_in_summer_and_winter(tmp_path):
    times = ["2018-06-07 08:09:10", "2018-12-31 20:00:00", "2018-06-07T08:09:10Z"]
    records = [export_record(str(100 + at), date_imported=time) for at, time in enumerate(times)]
    assert read_photos(write_json(tmp_path / "a.json", records))["uploaded_at"].to_list() == [
        datetime(2018, 6, 7, 15, 9, 10),
        datetime(2019, 1, 1, 4),
        datetime(2018, 6, 7, 8, 9, 10),
    ]


def test_a_videos_stream_is_not_taken_for_an_image(tmp_path):
    urls = [
        "https://live.staticflickr.com/65535/100_abc_o.jpg",
        "https://live.staticflickr.com/video/101/abc/1080p.mp4?s=x",
        "http://www.flickr.com/videos/11111111@N01/102/play/orig/abc",
    ]
    records = [{"category": "flickr", "id": 100 + at, "url": url} for at, url in enumerate(urls)]
    photos = read_photos(write_json(tmp_path / "a.json", records))
    assert photos["image_url"].to_list() == [urls[0], None, None]


def test_an_exports_pool_that_has_only_an_address_is_kept(tmp_path, folder):
    pools = [{"url": f"https://www.flickr.com/groups/{name}/pool/"} for name in ("99@N20", "piers")]
    import_files(folder, [write_json(tmp_path / "mine.json", export_record("100", groups=pools))])
    assert members(folder) == {(group, "100") for group in ("mine", "99@N20", "piers")}


def test_rows_keep_the_files_order_across_many_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CHUNK_BYTES", 400)
    ids = [str(900 - n) for n in range(60)]
    (tmp_path / "y.bz2").write_bytes(bz2.compress("".join(map(helpers.yfcc_line, ids)).encode()))
    assert read_photos(tmp_path / "y.bz2")["photo_id"].to_list() == ids
