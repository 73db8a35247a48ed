"""Made-up files in each format, and a look at what a data folder holds."""

import csv
import json
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

import duckdb
import polars as pl

from flickr_assets.importers.records import raw_imports
from flickr_assets.importers.steps import STEPS
from flickr_assets.storage.workspace import Workspace

HEADER = ["id", "owner", "title", "dateupload", "datetaken", "license", "tags"]
ROWS = [
    ["49670375843", "11111111@N01", "Pier, at dawn", "1585159380", "2020-03-04 06:10:00", "4",
     "newyork pier"],
    ["49369279608", "22222222@N02", 'The "old" café', "1578944040", "2020-01-13 18:00:00", "0",
     "café 東京 night"],
    ["31415926", "11111111@N01", "Gulls", "1123456789", "2005-08-07 12:30:00", "11", "gull sea"],
]  # fmt: skip


def write_csv(path, rows=ROWS, header=HEADER, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


def write_json(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1))
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(
                name, content if isinstance(content, str | bytes) else json.dumps(content)
            )
    return path


def write_workbook(path, rows, first_row=1):
    """A minimal .xlsx, in which numbers are stored as numbers."""

    def cell(value, address):
        if isinstance(value, str):
            return f'<c r="{address}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'<c r="{address}"><v>{value}</v></c>'

    body = "".join(
        f'<row r="{number}">'
        + "".join(cell(value, f"{chr(65 + at)}{number}") for at, value in enumerate(row))
        + "</row>"
        for number, row in enumerate(rows, first_row)
    )
    base = "http://schemas.openxmlformats.org"
    main, links = f"{base}/spreadsheetml/2006/main", f"{base}/officeDocument/2006/relationships"

    def link(kind, target):
        return (
            f'<Relationships xmlns="{base}/package/2006/relationships">'
            f'<Relationship Id="rId1" Type="{links}/{kind}" Target="{target}"/></Relationships>'
        )

    return write_zip(
        path,
        {
            "_rels/.rels": link("officeDocument", "xl/workbook.xml"),
            "xl/_rels/workbook.xml.rels": link("worksheet", "worksheets/sheet1.xml"),
            "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{links}"><sheets>'
            '<sheet name="Photos" sheetId="1" r:id="rId1"/></sheets></workbook>',
            "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{main}"><sheetData>{body}</sheetData>'
            "</worksheet>",
        },
    )


def reply(rows=ROWS, **extra):
    photos = [dict(zip(HEADER, row, strict=True)) | {"ispublic": 1} | extra for row in rows]
    return {"photos": {"page": 1, "pages": 9, "total": "4321", "photo": photos}, "stat": "ok"}


def export_record(photo_id, **changes):
    return {
        "id": photo_id,
        "name": "Untitled",
        "date_taken": "2018-05-06 07:08:09",
        "date_imported": "2018-06-07 08:09:10",
        "photopage": f"https://www.flickr.com/photos/alias/{photo_id}/",
        "license": "Attribution-ShareAlike License",
        "privacy": "public",
        "geo": [],
        "groups": [],
        "tags": [{"tag": "New York", "user": "33333333@N03"}],
    } | changes


def yfcc_line(
    photo_id, owner="11111111@N01", *, is_long=False, taken="2012-02-16 09:56:37.0", text=""
):
    cells = [
        str(photo_id),
        owner,
        "Nick+N%C3%A9",
        taken,
        "1331840483",
        "Canon",
        "A+%22pier%22",
        text,
    ]
    cells += [
        "new+york,caf%C3%A9,b%26w",
        "geo%3Alat%3D40.7",
        "-74.5",
        "40.25",
        "16",
        "page",
        "image",
    ]
    cells += ["Attribution-NonCommercial-NoDerivs License", "url", "1", "2", "s", "o", "jpg", "0"]
    return "\t".join(["7", cells[0], "f" * 32, *cells[1:]] if is_long else cells) + "\n"


def tables(folder):
    """The photos, pools and groups that the step makes of a folder's imports."""
    (step,) = STEPS
    with TemporaryDirectory() as name:
        raw_imports(Workspace(folder, folder.settings(), step, {}, Path(name), map))
        paths = [Path(name, f"{table.name}.parquet") for table in step.tables]
        return [pl.read_parquet(path) if path.exists() else pl.DataFrame() for path in paths]


def members(folder):
    pools = tables(folder)[1]
    return set(pools.select("group_id", "photo_id").rows()) if pools.height else set()


def decoded(folder):
    """The names and the decoded content of every file in a folder."""
    texts = []
    for path in sorted(path for path in folder.root.rglob("*") if path.is_file()):
        content = path.read_bytes()
        if content.startswith(b"PAR1"):
            content += repr(duckdb.execute("from read_parquet(?)", [str(path)]).fetchall()).encode()
        texts.append(f"{path.relative_to(folder.root)} {content.decode(errors='replace')}")
    return "\n".join(texts)
