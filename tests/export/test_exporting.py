"""Exports of one small folder, read back with other libraries and searched for its people."""

import csv
import json
from collections import Counter, defaultdict
from itertools import combinations

import networkx
import polars as pl
import pytest
from PIL import Image
from typer.testing import CliRunner

from flickr_assets.cli.main import build_app
from flickr_assets.cli.output import spreadsheet_safe
from flickr_assets.errors import UserError
from flickr_assets.images.store import import_images
from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from tests.faults.helpers import copy_of
from tests.helpers import build, query, write_csv, write_settings
from tests.orchestration.helpers import themed_rows
from tests.purge.helpers import traces

NAMES = ["Ada Quill", "Bram Vole", "Cleo Ünal", "Dov Wren"]
FORMULAS = ["=1+1", " +cmd", "-2", "@sum(1)", "\t=1", "a;=1", 'say "=1"\n=2']
PRIVATE = {"id": 7_300_000, "owner": "88800009@N01", "tags": "diary sea", "ispublic": 0}
MODELS = {
    "safe": "select user_id, count(distinct photo_id) as size, max(uploaded_at) as last from photos"
    " group by all",
    "mixed": "select group_id, upper(string_agg(tag, '|')) as tags from group_tags group by all",
    "leaky": """select license, photo_id::bigint as number, to_json(p) as document, p as whole,
        [user_id] as owners, encode(title) as bytes, latitude as north, lower(user_id) as who
        from photos p""",
    "leakier": """select license, number::varchar as digits, number - 1 as near, north * 1 as up,
        document ->> 'title' as caption from leaky""",
}


def person(n):
    return {"owner": f"8880000{n % 4}@N01", "ownername": NAMES[n % 4]}


def photos(first_id):
    rows = themed_rows(first_id, 32)
    for n, row in enumerate(rows):
        row |= person(n) | {"title": f"Snapshot {n}", "license": [0, 4, 9, 11, ""][n % 5]}
        row |= {"latitude": 51.123456, "longitude": 7.5, "url_s": f"https://example.org/{n}.jpg"}
        row["tags"] += [" adaquill", " bramvolephotography 88800002n01", " Cleoünal", " wrenpix"][
            n % 4
        ]
    rows[0]["tags"] += f" see{first_id + 1} geo:owner=88800003@N01 onlyonce"
    for row, formula in zip(rows, FORMULAS, strict=False):
        row["title"] = formula
    return rows


ROWS = {"=coast\x01<&>": photos(7_100_000), "Ada Quill's pool": photos(7_200_000)}
PUBLIC = [row for rows in ROWS.values() for row in rows]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    directory = tmp_path_factory.mktemp("export")
    folder = DataFolder(directory / "data").create()
    write_settings(folder, '[themes]\nmax_k = 3\n[topics]\nstop_tags = ["dovwren", "hut"]')
    rows = [row | {"group": group} for group, listed in ROWS.items() for row in listed]
    rows.append(PRIVATE | {"group": "88800003@N01"})
    import_files(folder, [write_csv(directory / "photos.csv", rows)], include_private=True)
    for number in (7_100_000, 7_300_000, 7_400_000):
        Image.linear_gradient("L").save(directory / f"{number}.jpg")
    import_images(folder, directory)
    folder.models.mkdir()
    for name, text in MODELS.items():
        (folder.models / f"{name}.sql").write_text(text)
    build(folder)
    return folder


def export(folder, out, *arguments):
    line = ["export", *arguments, "--out", str(out), "--data", str(folder.root)]
    result = CliRunner().invoke(build_app(["export"]), line, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return out


@pytest.fixture(scope="module")
def everything(source):
    return export(source, source.root.with_name("everything"))


def read(out, table):
    return pl.read_parquet(out / f"{table}.parquet")


def csv_rows(path, **dialect):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, **dialect))


def test_no_file_holds_an_id_a_name_a_title_a_url_a_place_or_the_key(source, everything, tmp_path):
    names = [spelling for name in NAMES for spelling in (name, name.replace(" ", ""))]
    ids = [str(row["id"]) for row in PUBLIC] + ["7300000", "7400000", "8880000"]
    secrets = [*ids, *names, "quill", "wren", "Snapshot ", "example.org", "diary", source.secret()]
    as_csv = export(source, tmp_path / "csv", "--format", "csv")
    # In a list of floating-point numbers, digits spell any id by chance.
    for table in ("visual_features", "tag_ranker_weights"):
        (as_csv / f"{table}.csv").unlink()
    assert traces(everything, *secrets) == {}
    assert traces(as_csv, *secrets, "51.123") == {}
    identified = export(source, tmp_path / "all", "--identified", "--include-private")
    found = {text for texts in traces(identified, *secrets).values() for text in texts}
    assert set(secrets) - found == {"7400000", source.secret()}


def test_pseudonyms_join_across_tables_and_keep_the_counts(source, everything):
    shared = read(everything, "photos").join(read(everything, "pool_photos"), on="photo_id")
    assert Counter(shared["user_id"].value_counts()["count"]) == {16: 4}
    assert set(read(everything, "theme_photos")["photo_id"]) == set(shared["photo_id"])
    assert set(read(everything, "users")["user_id"]) == set(shared["user_id"])
    assert set(read(everything, "themes")["group_id"]) == set(shared["group_id"])
    tags = Counter(read(everything, "photo_tags")["tag"])
    assert tags["gull"] == sum("gull" in row["tags"].split() for row in PUBLIC)
    assert sorted(n for tag, n in tags.items() if tag.startswith("tag_")) == [1, 1, *[16] * 5]
    assert (
        shared["photo_id"].n_unique() == 64 and read(everything, "photos")["photo_id"].is_sorted()
    )


def test_pseudonyms_last_with_the_key_and_change_without_it(source, everything, tmp_path):
    copy = copy_of(source, tmp_path / "copy")
    assert read(export(copy, tmp_path / "a", "users"), "users").equals(read(everything, "users"))
    (copy.raw / "secret.key").write_text("")
    with pytest.raises(UserError, match="key is damaged"):
        export(copy, tmp_path / "b", "users")
    (copy.raw / "secret.key").unlink()
    others = read(export(copy, tmp_path / "b", "users"), "users")["user_id"]
    assert not set(others) & set(read(everything, "users")["user_id"])


def test_own_models_keep_only_what_their_lineage_vouches_for(source, everything, tmp_path):
    assert read(everything, "safe").columns == ["user_id", "size", "last"]
    assert "GULL" in "".join(read(everything, "mixed")["tags"])
    assert read(everything, "leaky").columns == read(everything, "leakier").columns == ["license"]
    # The table still holds titles, whatever the model now says.
    copy = copy_of(source, tmp_path / "copy")
    (copy.models / "leakier.sql").write_text("select tag as caption from photo_tags")
    assert not (export(copy, tmp_path / "out", "leakier") / "leakier.parquet").exists()


def test_rare_tags_can_be_replaced_too(source, everything, tmp_path):
    out = export(source, tmp_path / "out", "photo_tags", "group_tags", "--min-tag-owners", "2")
    assert traces(everything, "onlyonce") and not traces(out, "onlyonce")
    assert read(out, "photo_tags").height == read(everything, "photo_tags").height


@pytest.mark.parametrize(
    ("wanted", "numbers"), [("cc-by", {4, 11}), ("CC BY 4.0,0", {0, 11}), ("open", {4, 9, 11})]
)
def test_a_licence_filter_reaches_every_table_and_the_credits(source, tmp_path, wanted, numbers):
    options = ["--license", wanted, "--identified", "--attributions"]
    out = export(source, tmp_path / "out", "photos", "theme_photos", *options)
    expected = {str(row["id"]): row for row in PUBLIC if row["license"] in numbers}
    for table in ("photos", "theme_photos"):
        assert set(read(out, table)["photo_id"]) == set(expected)
    credits = {row[0]: row for row in csv_rows(out / "photo-attributions.csv")[1:]}
    assert set(credits) == set(expected)
    assert credits["7100008"][1:] == [
        "Snapshot 8",
        "Ada Quill",
        "https://www.flickr.com/photos/88800000@N01/7100008",
        "CC BY 4.0",
        "https://creativecommons.org/licenses/by/4.0/",
    ]


def test_no_cell_of_a_csv_file_runs_as_a_formula(source, tmp_path):
    out = export(source, tmp_path / "out", "photos", "groups", "--format", "csv", "--identified")
    header, *rows = csv_rows(out / "photos.csv")
    titles = {row[0]: row[header.index("title")] for row in rows}
    held = query(source, "select photo_id, title from photos where title is not null")
    assert titles == {photo_id: spreadsheet_safe(title) for photo_id, title in held}
    assert "'=1+1" in titles.values() and '"a;=1"' in (out / "photos.csv").read_text()
    assert "'=coast\x01<&>" in [row[0] for row in csv_rows(out / "groups.csv")]


def test_the_graphs_agree_with_counting_the_photos(source, tmp_path):
    out = export(source, tmp_path / "out", "tag_graph", "group_graph", "--identified")
    owners = defaultdict(set)
    tagged = "select user_id, list(tag) from photo_tags join photos using (photo_id)"
    for user, tags in query(source, f"{tagged} where is_public is null group by photo_id, 1"):
        for pair in combinations(tags, 2):
            owners[frozenset(pair)].add(user)
    edges = networkx.read_gexf(out / "tag_graph.gexf").edges(data="weight")
    assert {frozenset(ends): n for *ends, n in edges} == {p: len(o) for p, o in owners.items()}
    groups = networkx.read_gexf(out / "group_graph.gexf")
    assert list(groups.edges(data="weight")) == [("=coast\\x01<&>", "Ada Quill's pool", 4)]
    assert groups.nodes["Ada Quill's pool"]["photo_count"] == 32


def test_the_dictionary_and_the_record_describe_the_files(everything):
    described = defaultdict(list)
    for table, column, _, description, fate, _ in csv_rows(everything / "data-dictionary.csv")[1:]:
        assert description or table in MODELS
        if fate != "left out":
            described[table].append(column)
    assert described == {
        p.stem: read(everything, p.stem).columns for p in everything.glob("*.parquet")
    }
    record = json.loads((everything / "record.json").read_text())
    assert record["files"]["photos.parquet"] == {"rows": 64}
    assert record["photos"] == {"exported": 64, "left_out": 1}
    assert record["assets"]["themes"][0]["settings"]["themes"]["max_k"] == 3
    assert '"hut"' in json.dumps(record["assets"])
    assert record["imported_at"][0][:10] in record["citation"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["photo"], "Did you mean photos"),
        (["../photos"], "no table"),
        (["--license", "mit"], "CC BY-SA 2.0"),
        (["--license", "cc-by-nd"], "--license leaves none"),
        (["--attributions"], "--identified"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(source, tmp_path, arguments, message):
    with pytest.raises(UserError, match=message):
        export(source, tmp_path / "out", *arguments)
    assert not (tmp_path / "out").exists()


def test_nothing_is_overwritten_or_put_in_the_data_folder(source, everything):
    for out, message in ((everything, "not empty"), (source.root / "out", "inside the data")):
        with pytest.raises(UserError, match=message):
            export(source, out)
