import gzip
import json
import random

import polars as pl
import pytest

from flickr_assets.errors import UserError
from flickr_assets.importers import limits
from flickr_assets.importers.reading import read_photos
from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from tests.importing import helpers
from tests.importing.helpers import HEADER, ROWS, export_record, write_csv, write_json, write_zip

PIECES = [
    *"\"',;\t\n\r\0{}[]:\\%+ -.é東",
    "NA",
    "null",
    "1e999",
    "4.9E+10",
    "03/04/20",
    "%ff",
    "9" * 30,
]
VALUES = [
    None,
    True,
    -1,
    1e308,
    10**30,
    "",
    "\ud800",
    [],
    {},
    [[1], None],
    [{"id": []}],
    {"_content": {}},
]


def test_a_row_past_the_limit_is_refused_in_each_format(tmp_path):
    long = "é" * limits.ROW_BYTES
    write_csv(tmp_path / "a.csv", [[1, long]], ["id", "notes"])
    write_csv(tmp_path / "b.csv", [[1, "line\n" * limits.ROW_BYTES]], ["id", "notes"])
    write_json(tmp_path / "a.json", [{"id": 1, "notes": long}])
    pl.DataFrame({"id": [1], "notes": [long]}).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "yfcc").write_text(helpers.yfcc_line(1) + helpers.yfcc_line(2, text=long[:600_000]))
    for path in tmp_path.iterdir():
        with pytest.raises(UserError, match="limit of 1 MB a row"):
            read_photos(path)


@pytest.mark.parametrize("depth", [60, 100_000])
def test_deep_nesting_is_refused(tmp_path, depth):
    (tmp_path / "a.json").write_text('{"id": 1, "x": ' + "[" * depth + "]" * depth + "}")
    with pytest.raises(UserError, match="nests deeper"):
        read_photos(tmp_path / "a.json")


def test_what_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    content = b"id,title\n" + b"1,a\n" * 500_000
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(content))
    for path in (tmp_path / "a.csv.gz", write_zip(tmp_path / "a.zip", {"a.csv": content})):
        with pytest.raises(UserError, match="unpacks to over"):
            read_photos(path)


def test_a_sheet_with_a_cell_in_a_far_corner_is_refused_before_it_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 1000)
    with pytest.raises(UserError, match="limits for a workbook"):
        read_photos(helpers.write_workbook(tmp_path / "a.xlsx", [HEADER], first_row=1000))


def test_names_in_an_archive_never_become_paths(tmp_path):
    names = ["../../out.json", f"{tmp_path}/absolute.json"]
    members = {name: export_record(str(number)) for number, name in enumerate(names, 1)}
    (report,) = import_files(
        DataFolder(tmp_path / "a/b/data"), [write_zip(tmp_path / "a.zip", members)]
    )
    assert report.new == 2
    assert {path.name for path in tmp_path.rglob("*.json")} == {"format.json", "manifest.json"}


def samples(directory):
    (directory / "yfcc").write_text("".join(map(helpers.yfcc_line, (1, 2, 3))))
    (directory / "a.jsonl").write_text("\n".join(json.dumps(export_record(n)) for n in "12"))
    (directory / "a.csv.gz").write_bytes(
        gzip.compress(write_csv(directory / "a.csv").read_bytes(), mtime=0)
    )
    write_json(directory / "a.json", helpers.reply())
    write_zip(directory / "a.zip", {"photo_1.json": export_record("1")})
    helpers.write_workbook(directory / "a.xlsx", [HEADER, *ROWS])
    pl.DataFrame(ROWS, schema=HEADER, orient="row").write_parquet(directory / "a.parquet")


def gives_rows_or_a_message(path):
    try:
        assert read_photos(path, include_private=False)["photo_id"].null_count() == 0
    except UserError as error:
        assert path.name in str(error)


@pytest.mark.parametrize(
    "name", ["a.csv", "a.csv.gz", "yfcc", "a.json", "a.jsonl", "a.zip", "a.xlsx", "a.parquet"]
)
def test_any_damage_gives_rows_or_a_message(tmp_path, name, rounds=10):
    samples(tmp_path)
    original, chance = (tmp_path / name).read_bytes(), random.Random(name)
    for _ in range(rounds):
        content = bytearray(original)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            piece = chance.choice(PIECES).encode() if chance.random() < 0.8 else chance.randbytes(2)
            content[at : at + chance.choice([0, len(piece), len(piece), 40])] = piece
        (tmp_path / name).write_bytes(content)
        gives_rows_or_a_message(tmp_path / name)


def test_any_value_under_any_key_gives_rows_or_a_message(tmp_path, rounds=15):
    chance = random.Random(0)
    keys = [
        *export_record("1"),
        *HEADER,
        "group",
        "pool",
        "photo",
        "photos",
        "latitude",
        "category",
    ]
    for _ in range(rounds):
        record = chance.choice([export_record("1"), helpers.reply()["photos"]["photo"][0]])
        record |= {key: chance.choice(VALUES + PIECES) for key in chance.sample(keys, 4)}
        gives_rows_or_a_message(write_json(tmp_path / "a.json", record))


def test_any_text_in_a_title_survives_and_any_cell_is_read_or_refused(tmp_path, rounds=6):
    chance = random.Random(1)

    def noise():
        return "".join(chance.choices(PIECES, k=chance.randint(0, 4)))

    for _ in range(rounds):
        titles = [f"({noise()})" for _ in range(20)]
        separator = chance.choice(",;\t")
        path = write_csv(
            tmp_path / "a.csv", enumerate(titles), ["id", "title"], delimiter=separator
        )
        assert read_photos(path)["title"].to_list() == [t.replace("\0", "") for t in titles]

        noisy = [[noise() for _ in HEADER] for _ in range(3)]
        gives_rows_or_a_message(write_csv(path, ROWS * 3 + noisy))
