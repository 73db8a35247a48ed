import bz2
import gzip
import json
from datetime import UTC, datetime

import duckdb
import polars as pl
import pytest

from flickr_assets.errors import UserError
from flickr_assets.importers.reading import read_photos
from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.records import PHOTO_RECORD
from tests.importing.helpers import HEADER, ROWS, write_csv, write_workbook, write_zip

SHOWN = ["photo_id", "user_id", "title", "uploaded_at", "taken_at", "license", "tags"]
CLEAN = [
    (
        photo,
        owner,
        title,
        datetime.fromtimestamp(int(uploaded), UTC).replace(tzinfo=None),
        datetime.fromisoformat(taken),
        int(licence),
        tags,
    )
    for photo, owner, title, uploaded, taken, licence, tags in ROWS
]


def read(path, **options):
    return read_photos(path, **options).select(SHOWN).rows()


def column(tmp_path, name, cells, field, **options):
    rows = [[100 + number, cell] for number, cell in enumerate(cells)]
    path = write_csv(tmp_path / "a.csv", rows, ["id", name])
    return read_photos(path, **options)[field].to_list()


def test_a_clean_file_gives_photo_records(tmp_path):
    path = write_csv(tmp_path / "it's [1] *é.csv")
    assert read(path) == CLEAN
    assert read_photos(path).columns == [column.name for column in PHOTO_RECORD]


@pytest.mark.parametrize("separator", ";\t|")
def test_another_separator(tmp_path, separator):
    assert read(write_csv(tmp_path / "a.csv", delimiter=separator)) == CLEAN


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: "Harbour report, 2020\n\n" + text,
        lambda text: "sep=,\n" + text,
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r\n", 2),
        lambda text: text.replace("\n", "\n\n  \n,,,,,,\n"),
        lambda text: text.replace("\n", ",\n"),
        lambda text: text + text,
        lambda text: text + "Total,,,4287560209,,15,\n",
        lambda text: text.replace(
            "id,owner,title,dateupload", "Photo ID ,OWNER,Title,Date Uploaded"
        ),
    ],
)
def test_what_surrounds_the_rows_changes_nothing(tmp_path, change):
    path = write_csv(tmp_path / "a.csv")
    path.write_bytes(change(path.read_text(encoding="utf-8")).encode())
    assert read(path) == CLEAN


def test_packed_files_workbooks_parquet_and_json_lines_equal_the_csv(tmp_path):
    plain = write_csv(tmp_path / "a.csv")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(plain.read_bytes()))
    (tmp_path / "a.csv.bz2").write_bytes(bz2.compress(plain.read_bytes()))
    write_zip(tmp_path / "a.zip", {"in/a.csv": plain.read_bytes(), "__MACOSX/._a.csv": b"\0"})
    typed = [[int(cell) if cell.isdigit() else cell for cell in row] for row in ROWS]
    write_workbook(tmp_path / "a.xlsx", [["Harbours"], [], HEADER, *typed])
    lines = [json.dumps(dict(zip(HEADER, row, strict=True))) for row in typed]
    (tmp_path / "a.jsonl").write_text("\n\n".join(lines))
    duckdb.execute(
        "copy (select * replace (id::double as id, to_timestamp(dateupload) as dateupload,"
        f" split(tags, ' ') as tags) from '{plain}') to '{tmp_path}/a.parquet'"
    )
    for path in tmp_path.iterdir():
        assert read(path) == CLEAN, path.name


def test_unquoted_tsv_keeps_the_quotes_of_titles(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttitle\n1\t"Hello" he said\n2\t"open\n3\tplain\n')
    assert read_photos(tmp_path / "a.tsv")["title"].to_list() == [
        '"Hello" he said',
        '"open',
        "plain",
    ]


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    path = write_csv(tmp_path / "a.csv")
    path.write_bytes(path.read_text(encoding="utf-8").encode("utf-16"))
    with pytest.raises(UserError, match=r"not UTF-8.*--encoding"):
        read(path)
    assert read(path, encoding="utf-16") == CLEAN


def test_columns_can_be_named_or_left_unread(tmp_path):
    path = write_csv(tmp_path / "a.csv", [[1, 555, "me", "x"]], ["id", "Foto", "Autor", "title"])
    photos = read_photos(path, columns={"id": "foto", "owner": "Autor", "title": ""})
    assert photos.select("photo_id", "user_id", "title").rows() == [("555", "me", None)]
    with pytest.raises(UserError, match=r"no column 'Author'.*'Autor'"):
        read_photos(path, columns={"owner": "Author"})


@pytest.mark.parametrize(
    "spelling",
    [
        *("1585159380", "1585159380.0", "1585159380000", "1.58515938E+09", "20200325180300"),
        *("2020-03-25T18:03:00Z", "2020-03-25T20:03:00+02:00", "2020/03/25 18:03"),
        *("25/03/2020 18:03", "3/25/20 6:03 PM", "25.03.2020 18:03:00", "25-Mar-20 18:03"),
        *("March 25, 2020 18:03", "Wed, 25 Mar 2020 18:03:00 GMT", "2020:03:25 18:03:00"),
        *("43915.752083333", " 2020-03-25 18:03:00 "),
    ],
)
def test_date_spellings(tmp_path, spelling):
    assert column(tmp_path, "dateupload", [spelling], "uploaded_at") == [CLEAN[0][3]]


def test_the_time_taken_stays_on_its_owners_clock(tmp_path):
    cells = ["2020-03-25T20:03:00+02:00", "1851-05-01", "0000-00-00 00:00:00", "NA", "once"]
    expected = [datetime(2020, 3, 25, 20, 3), datetime(1851, 5, 1), None, None, None]
    assert column(tmp_path, "datetaken", cells, "taken_at") == expected


def test_the_order_of_day_and_month_is_settled_by_another_row_or_the_user(tmp_path):
    def first(cells, **options):
        return column(tmp_path, "Taken", cells, "taken_at", **options)[0]

    assert first(["03/04/2020", "13/04/2020"]) == datetime(2020, 4, 3)
    assert first(["03/04/2020", "04/13/2020"]) == datetime(2020, 3, 4)
    assert first(["03/04/2020"], dates="month-first") == datetime(2020, 3, 4)
    with pytest.raises(UserError, match=r"row 3, column 'Taken': '03/04/2020'.*--dates"):
        first(["01/01/2020", "03/04/2020"])
    with pytest.raises(UserError, match=r"row 3.*month first, and other rows the day"):
        first(["13/04/2020", "04/13/2020"])
    both = write_csv(
        tmp_path / "b.csv", [[1, "03/04/2020", "25/04/2020"]], ["id", "taken", "posted"]
    )
    assert read_photos(both)["taken_at"][0] == datetime(2020, 4, 3)


@pytest.mark.parametrize(
    "spelling",
    ["49670375843.0", "4.9670375843E+10", "49,670,375,843", '="49670375843"', " 49670375843"],
)
def test_id_spellings_that_lose_no_digit(tmp_path, spelling):
    path = write_csv(tmp_path / "a.csv", [[spelling, "x"]], ["id", "title"])
    assert read_photos(path)["photo_id"].to_list() == ["49670375843"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,title\n1,"two\nlines"\n\n4.97E+10,b\n', r"row 4, column 'id': '4.97E\+10'.*rounded"),
        ("id,dateupload\n1,1.59E+09\n", "row 2, column 'dateupload'.*rounded"),
        ("id,dateupload\n1,soon\n", "row 2, column 'dateupload': 'soon' is not a date"),
        ("id,ispublic\n1,1\n2,maybe\n", "row 3, column 'ispublic'.*whether the photo is public"),
        ("owner,title\nme,x\n", "no column for the photo's id.*'owner', 'title'"),
        ("id,title,Title\n1,a,b\n", "2 columns named"),
        ("id,title\n1,a\n2,b,c\n", "row 3, has 3 values"),
        ("id,owner,title\n1,a,b\n2,c", "row 3, has 2 values"),
        ('id,title\n1,"open\n2,b\n', "row 2, has a quote"),
        ("", "is empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_photos(tmp_path / "a.csv", include_private=False)


def test_ids_in_single_precision_count_as_rounded(tmp_path):
    pl.DataFrame({"id": pl.Series([49670375843], dtype=pl.Float32)}).write_parquet(tmp_path / "a")
    with pytest.raises(UserError, match="rounded"):
        read_photos(tmp_path / "a")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["new york, pier", "san francisco", "a,b"], ["newyork pier", "sanfrancisco", "a b"]),
        (["new york;pier"], ["newyork pier"]),
        (['"new york" pier', 'a 12" record'], ["newyork pier", 'a 12" record']),
        (["sea gull", "10,000 maniacs live", "old pier"],
         ["sea gull", "10,000 maniacs live", "old pier"]),
        (["a b c d e f g h,i j k", "sea gull"], ["a b c d e f g h,i j k", "sea gull"]),
        (["['new york', \"it's\"]", '["caf\\u00e9", "a, b"]', 'c("a b", "c")', "[]"],
         ["newyork it's", "café a,b", "ab c", None]),
        (["NA", "na", "", "null"], [None, "na", None, "null"]),
    ],
)  # fmt: skip
def test_how_tags_are_separated_is_decided_by_the_whole_file(tmp_path, cells, expected):
    assert column(tmp_path, "tags", cells, "tags") == expected


def test_licences_by_number_name_or_address(tmp_path):
    expected = {
        "4.0": 4,
        "99": 99,
        "All Rights Reserved": 0,
        "Attribution-NonCommercial-ShareAlike License": 1,
        "Attribution-NoDerivs License": 6,
        "CC BY 2.0": 4,
        "CC BY-NC-ND 4.0": 16,
        "https://creativecommons.org/licenses/by-sa/4.0/": 12,
        "No known copyright restrictions": 7,
        "United States Government Work": 8,
        "Public Domain Dedication (CC0)": 9,
        "Public Domain Mark": 10,
        "CC BY 3.0": None,
        "ask me": None,
    }
    assert column(tmp_path, "licence", expected, "license") == list(expected.values())


def test_full_width_digits_give_the_clean_result(tmp_path):
    wide = {ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789:-@"}
    rows = [[c if at in (2, 6) else c.translate(wide) for at, c in enumerate(row)] for row in ROWS]
    assert read(write_csv(tmp_path / "a.csv", rows)) == CLEAN
    taken = column(tmp_path, "taken", ["３１／０１／２０２４", "０２／０３／２０２４"], "taken_at")
    assert taken == [datetime(2024, 1, 31), datetime(2024, 3, 2)]
    taken = column(tmp_path, "taken", ["２０２４０１３１", "１９９９", "(1999)"], "taken_at")
    assert taken == [datetime(2024, 1, 31), datetime(1999, 1, 1), None]


def test_negatives_as_accounts_write_them_are_read_and_impossible_places_are_counted(tmp_path):
    rows = [[100, "40.25", "(74.5)"], [101, "(33,5)", "７０．５－"], [102, "95", "10"]]
    path = write_csv(tmp_path / "a.csv", rows, ["id", "lat", "lon"])
    places = read_photos(path).select("latitude", "longitude").rows()
    assert places == [(40.25, -74.5), (-33.5, -70.5), (None, None)]
    (report,) = import_files(DataFolder(tmp_path / "data"), [path])
    assert "'lat' was left unknown in 1 row, such as '95'." in report.notes


def test_a_header_cell_that_wraps_onto_a_second_line(tmp_path):
    header = [name.replace("date", "Date\n") for name in HEADER]
    assert read(write_csv(tmp_path / "a.csv", header=header)) == CLEAN
