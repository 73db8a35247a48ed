import csv
import io
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from PIL import Image

from flickr_assets import suggest_tags
from flickr_assets.analysis.tagging.ranker import Ranker
from flickr_assets.analysis.tagging.suggesting import suggest
from flickr_assets.errors import UserError
from flickr_assets.images.store import import_images, import_vectors
from flickr_assets.importers.store import import_files
from flickr_assets.storage.database import open_warehouse
from flickr_assets.storage.files import listing_digest
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, command, query, write_csv, write_settings
from tests.tagging.helpers import river_photos, subject_features, subject_vector

PHOTOS = river_photos(12)
COLOURS = {"red": (200, 20, 20), "green": (20, 200, 20), "blue": (20, 20, 200)}
IN_A_BATCH = PHOTOS.row(41, named=True)


def write_vectors(path, vectors):
    rows = [{"id": i} | {f"v{n}": x for n, x in enumerate(v)} for i, v in vectors.items()]
    return write_csv(path, rows)


def write_image(path, colour, seed):
    path.parent.mkdir(exist_ok=True)
    noise = np.random.default_rng(seed).integers(-20, 20, (48, 64, 3))
    Image.fromarray((COLOURS[colour] + noise).astype(np.uint8)).save(path)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """`river` has vectors, `paints` images, `trips` one owner, and `untagged` no tags."""
    files = tmp_path_factory.mktemp("files")
    folder = DataFolder(files / "data").create()
    write_settings(folder, "[themes]\nmax_k = 4")
    PHOTOS.select(
        id="photo_id",
        owner="user_id",
        title="title",
        dateupload=pl.col("uploaded_at").dt.epoch("s"),
        tags=pl.col("tags").list.join(" "),
    ).write_csv(files / "river.csv")
    paints = [
        {"id": 20_000_000 + n, "owner": f"{n}@N02", "tags": colour}
        for n, colour in enumerate(list(COLOURS) * 8)
    ]
    for row in paints:
        write_image(files / "images" / f"{row['id']}.png", row["tags"], row["id"])
    write_csv(files / "paints.csv", paints)
    trips = [
        {"id": 25_000_000 + n, "owner": "rover@N00", "dateupload": 1_600_000_000 + 3_000_000 * n}
        | {"tags": f"roverphoto trip{n}"}
        for n in range(4)
    ]
    write_csv(files / "trips.csv", trips)
    write_csv(files / "untagged.csv", [{"id": 30_000_000, "owner": "1@N03"}])
    import_files(folder, sorted(files.glob("*.csv")))
    import_images(folder, files / "images")
    vectors = dict(subject_features(PHOTOS)["photo_id", "features"].rows())
    import_vectors(folder, write_vectors(files / "vectors.csv", vectors))
    build(folder, ["tag_ranker", "tag_prediction_summary", "photos", "photo_tags", "groups"])
    return folder


def tags_for(folder, rows, group="river", **options):
    return suggest_tags(pl.DataFrame(rows), group, data=folder.root, **options)["tag"].to_list()


def test_the_command_prints_ten_ranked_tags_a_photo_and_stores_nothing(stored, tmp_path):
    rows = [
        {"id": "9", "owner": IN_A_BATCH["user_id"], "dateupload": IN_A_BATCH["uploaded_at"]},
        {"id": "8", "owner": "stranger@N00", "title": "An otter", "tags": "RIVER! geo:lat=1"},
        {"id": "7"},
    ]
    file, before = write_csv(tmp_path / "new.csv", rows), listing_digest(stored.root)
    done = command(stored, "suggest-tags", "--group", "river", file)
    assert (done.returncode, done.stderr) == (0, "")
    assert listing_digest(stored.root) == before

    found = pl.read_csv(io.StringIO(done.stdout), schema_overrides={"photo_id": pl.String})
    assert found.columns == ["photo_id", "rank", "tag", "score"]
    assert found["photo_id", "rank"].rows() == [(i, r) for i in "987" for r in range(1, 11)]
    for photo in found.partition_by("photo_id"):
        assert photo["score"].is_sorted(descending=True)
        assert photo["score"].is_between(0, 1).all()
    assert set(found["tag"][:5]) == set(IN_A_BATCH["tags"])
    assert set(found["tag"][10:12]) == {"otter", "otterkind"}
    assert "river" not in found["tag"][10:20]
    assert found.equals(suggest_tags(file, "river", data=stored.root))


def test_the_warehouse_gives_back_the_photos_that_the_ranker_was_fitted_on(stored):
    new = PHOTOS[41].with_columns(pl.col("tags").list.head(0), photo_id=pl.lit("1"))
    with open_warehouse(stored) as warehouse:
        weights, themes, features = (
            pl.DataFrame(warehouse.sql(sql))
            for sql in (
                "select * exclude (group_id) from tag_ranker_weights where group_id = 'river'",
                "select photo_id, theme from tag_ranker_photos",
                "from visual_features",
            )
        )
    known = PHOTOS.join(themes, "photo_id")
    assert known["theme"].null_count() == 0
    expected = suggest(Ranker.from_frame(weights), known, new, features)
    given = new.select("photo_id", "user_id", "title", "uploaded_at")
    assert suggest_tags(given, "river", data=stored.root).equals(expected)


def test_a_newcomer_gets_the_tags_that_they_always_use_elsewhere(stored):
    assert set(tags_for(stored, {"id": ["1"], "owner": ["rover@N00"]})[:2]) == {
        "river",
        "roverphoto",
    }
    assert "roverphoto" not in tags_for(stored, {"id": ["1"], "owner": ["other@N00"]})
    assert "trip0" not in tags_for(stored, {"id": ["25000000"], "owner": ["rover@N00"]})


def test_a_file_with_only_a_header_gets_only_a_header(stored, tmp_path):
    (file := tmp_path / "new.csv").write_text("id,owner,title\n")
    done = command(stored, "suggest-tags", "--group", "river", file)
    assert (done.returncode, done.stdout) == (0, "photo_id,rank,tag,score\n")


def test_ids_cannot_become_formulas(stored, tmp_path):
    file = write_csv(tmp_path / "new.csv", [{"id": "=cmd|x"}, {"id": "@sum"}, {"id": "12345"}])
    done = command(stored, "suggest-tags", "--group", "river", file)
    ids = {row["photo_id"] for row in csv.DictReader(io.StringIO(done.stdout))}
    assert ids == {"'=cmd|x", "'@sum", "12345"}


def test_stored_and_given_vectors_are_used(stored, tmp_path):
    otter = PHOTOS.filter(pl.col("tags").list.contains("otter"))["photo_id"][0]
    assert set(tags_for(stored, {"id": [otter]})[:3]) == {"river", "otter", "otterkind"}
    mill = subject_vector("mill", np.random.default_rng(3))
    vectors = write_vectors(tmp_path / "vectors.csv", {otter: mill})
    found = tags_for(stored, {"id": [otter]}, vectors=vectors)
    assert set(found[:3]) == {"river", "mill", "millkind"}


def test_given_images_are_used_and_a_broken_one_is_counted(stored, tmp_path, capsys):
    ids = [str(40_000_000 + n) for n in range(4)]
    for photo_id, colour in zip(ids, COLOURS, strict=False):
        write_image(tmp_path / f"flickr_{photo_id}.jpg", colour, 0)
    (tmp_path / f"{ids[3]}.jpg").write_text("not an image")
    found = tags_for(stored, {"id": ids}, "paints", images=tmp_path)
    assert len(found) == 4 * len(COLOURS)
    assert found[:9:3] == list(COLOURS)
    assert "1 of the photos" in capsys.readouterr().err


def test_pixels_that_cannot_be_used_are_refused(stored, tmp_path):
    vectors = write_vectors(tmp_path / "vectors.csv", {"40000000": [0.5, 2.5]})
    with pytest.raises(UserError, match="compared with"):
        tags_for(stored, {"id": ["40000000"]}, vectors=vectors)
    with pytest.raises(UserError, match="matched by photo id"):
        tags_for(stored, {"id": ["5"]}, vectors=vectors)
    with pytest.raises(UserError, match="matched by photo id"):
        tags_for(stored, {"id": ["5"]}, images=tmp_path)
    with pytest.raises(UserError, match="not a folder"):
        tags_for(stored, {"id": ["5"]}, images=vectors)


@pytest.mark.parametrize(
    ("group", "message"), [("rivre", "Did you mean 'river'"), ("untagged", "no tagged photos")]
)
def test_a_group_without_a_ranker_is_explained(stored, group, message):
    with pytest.raises(UserError, match=message):
        tags_for(stored, {"id": ["1"]}, group)


def test_suggesting_loads_neither_dagster_nor_numba(stored):
    script = (
        "import sys, polars, flickr_assets;"
        "flickr_assets.suggest_tags(polars.DataFrame({'id': ['1']}), 'river', data=sys.argv[1]);"
        "print(sorted({'dagster', 'numba', 'cv2', 'duckdb'} & set(sys.modules)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, stored.root], text=True)
    assert printed.strip() == "['duckdb']"


def test_the_summary_gives_means_and_spreads_over_groups(stored):
    chosen = "where split = 'random' and train_share = 0.7 and method = 'Tags'"
    scores = np.ravel(query(stored, f"select ndcg from tag_prediction_metrics {chosen}"))
    [found] = query(
        stored, f"select group_count, ndcg, ndcg_sd from tag_prediction_summary {chosen}"
    )
    assert found == pytest.approx((3, scores.mean(), scores.std(ddof=1)))
