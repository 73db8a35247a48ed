"""Purging through the command, judged by searching every file of the folder, decoded."""

import io
import os

import duckdb
import pytest
from PIL import Image

from flickr_assets.errors import UserError
from flickr_assets.importers.store import import_files
from flickr_assets.orchestration.instance import PARTITIONS, open_instance
from flickr_assets.simulator import presets
from flickr_assets.simulator.server import serve
from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.ledger import Ledger
from tests.crawl.helpers import Rig
from tests.faults.helpers import snapshot
from tests.faults.processes import command, succeed
from tests.helpers import query, write_csv, write_settings
from tests.orchestration.helpers import themed_rows
from tests.purge.helpers import traces

QUICK = "\n[themes]\nmax_k = 3\nstability_refits = 0\n[compute]\nworkers = 1\n"
QUOTING_CHECK = "-- table: photos\n-- severity: warn\nselect * from photos where title like 'Mine%'"


def jpeg(shade):
    content = io.BytesIO()
    Image.linear_gradient("L").rotate(shade).resize((64, 48)).save(content, "JPEG")
    return content.getvalue()


def write_model(folder, name, text):
    path = folder.models / f"{name}.sql"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def fitted_by(folder):
    return {r.group_id: r.run_id for r in Ledger(folder).results("factorizations")}


@pytest.fixture
def rig(monkeypatch, tmp_path):
    world = presets.tiny()
    with serve(world) as flickr:
        monkeypatch.setenv("FLICKR_API_KEY", flickr.api_key)
        made = Rig(flickr, tmp_path / "data", world.group_ids[1:3])
        made.configure(people="members", people_calls=40, images_per_crawl=6)
        made.folder.settings_file.write_text(made.folder.settings_file.read_text() + QUICK)
        yield made


def test_a_user_leaves_every_file_and_nothing_brings_them_back(rig, tmp_path):
    folder, world, originals = rig.folder, rig.world, tmp_path / "originals"
    pool = world.pool(rig.group_id)
    user, crawled = pool["user_id"][0], pool["photo_id"][0]
    other = next(photo for photo, owner in pool[:, ["photo_id", "user_id"]].rows() if owner != user)
    world.edit_photo(crawled, title="Mine alone", tags="myowntag")
    world.edit_photo(other, title=f"After /photos/{user}/{crawled}")
    (originals / "images").mkdir(parents=True)
    (originals / "images/61000001.jpg").write_bytes(jpeg(10))
    (originals / "vectors.csv").write_text("id,a,b\n61000002,0.5,0.25\n")
    theirs = [{"id": 61_000_000 + n, "owner": user, "tags": "myowntag"} for n in range(4)]
    fan = {"id": 62_000_000, "owner": "5@N01", "tags": user.replace("@", "").lower()}
    files = [
        write_csv(originals / f"{user}.csv", theirs[:3]),
        write_csv(originals / "fans.csv", [fan, {"id": 61_000_000}]),
        write_csv(originals / "apart.csv", themed_rows(7_100_000, 24)),
    ]
    pixels = ["--images", originals / "images", "--vectors", originals / "vectors.csv"]
    succeed(folder, "import", *files, *pixels)
    write_model(folder, "checks/mine", QUOTING_CHECK)
    rig.crawl()
    succeed(folder, "run")
    succeed(folder, "explore", "--out", folder.site)
    (folder.scratch / "left by a kill").write_text(user)
    [(name,)] = query(folder, "select user_name from users where user_id = ?", user)
    ids = [*world.photos.filter(user_id=user)["photo_id"], "61000000", "61000001", "61000002"]
    secrets = (user.split("@")[0], f'"{name}"', "Mine alone", "myowntag", *ids)
    assert {path.split("/")[0] for path in traces(folder.root, *secrets)} >= {
        *("raw", "derived", "builds", "dagster", "site", "scratch")
    }
    untouched, runs_before = snapshot(originals), fitted_by(folder)

    assert "--user " + user in command(folder, "purge", "--user", name).output
    succeed(folder, "purge", "--user", f"https://www.flickr.com/photos/{user}/")

    assert traces(folder.root, *secrets) == {}
    assert snapshot(originals) == untouched
    assert query(folder, "select title from photos where photo_id = ?", other) == [
        ("After /photos//",)
    ]
    runs_after = fitted_by(folder)
    assert runs_after["apart"] == runs_before["apart"]
    assert runs_after[rig.group_id] != runs_before[rig.group_id]
    assert query(folder, "select 1 from themes where group_id = ? limit 1", rig.group_id)
    with open_instance(folder) as instance:
        assert set(instance.get_dynamic_partitions(PARTITIONS)) == set(runs_after)
        assert instance.get_run_by_id(runs_before["apart"]).is_success

    # A photo that the folder never held, with its image, and a row that only mentions the user.
    (originals / "images/61000003.jpg").write_bytes(jpeg(20))
    again = write_csv(originals / "again.csv", [*theirs, fan | {"title": f"to {user}, {crawled}"}])
    assert "Left out 4 purged" in succeed(folder, "import", again, *files, *pixels)
    succeed(folder, "crawl", "--full")
    assert traces(folder.root, *secrets, "61000003") == {}


def test_a_photo_that_flickr_says_is_gone_goes_the_same_way_but_may_return(rig):
    folder, world = rig.folder, rig.world
    elsewhere = set(world.pool(rig.group_ids[1])["photo_id"])
    photo = next(id for id in rig.true_pool() if id not in elsewhere)
    photos, pools = world.photos, world.pools
    rig.crawl()
    succeed(folder, "run")
    runs_before = fitted_by(folder)

    world.make_private(photo)
    succeed(folder, "crawl", "--full", "--group", rig.group_id)

    assert traces(folder.root, photo) == {}
    assert query(folder, "select 1 from themes where group_id = ? limit 1", rig.group_id)
    assert fitted_by(folder)[rig.group_ids[1]] == runs_before[rig.group_ids[1]]
    assert not Blocklist(folder)
    world.photos, world.pools, world.revision = photos, pools, world.revision + 1
    rig.crawl(is_full=True)
    assert photo in rig.pool()


def test_what_cannot_be_rebuilt_is_dropped_and_what_somebody_wrote_is_named(folder, tmp_path):
    write_settings(folder, "[themes]\nmax_k = 3")
    rows = [row | {"owner": "4711000@N01"} for row in themed_rows(7_100_000, 12)]
    import_files(folder, [write_csv(tmp_path / "solo.csv", rows)], "solo")
    import_files(folder, [write_csv(tmp_path / "rest.csv", [{"id": 7_200_000}])], "solo")
    write_model(folder, "big", "-- check: size > 1\nselect *, count(*) over () as size from photos")
    succeed(folder, "run")
    assert traces(folder.raw / "history", "7100001")
    written = folder.warehouse.resolve()
    written.chmod(0o644)
    with duckdb.connect(written) as connection:
        connection.execute("create table notes as select 'days of work' as note")

    ended = command(folder, "purge", "--user", "4711000@n01")

    assert ended.code == 1 and str(written) in ended.output and "Failed: big" in ended.output
    assert query(folder, "select (from big select count(*)), count(*) from photos") == [(0, 1)]
    left = traces(folder.root, "4711000", "7100001", "gull", "days of work")
    assert list(left) == [written.relative_to(folder.root).as_posix()]
    assert "days of work" in left.popitem()[1]


@pytest.mark.parametrize("name", ["purged.txt", "secret.key"])
def test_a_damaged_list_or_key_stops_imports_and_is_named(folder, tmp_path, name):
    Blocklist(folder).add("photo", ["7100001", "7100002"])
    path = folder.raw / name
    os.truncate(path, path.stat().st_size - 1)
    with pytest.raises(UserError, match=name):
        import_files(folder, [write_csv(tmp_path / "a.csv", themed_rows(7_100_000, 3))])


@pytest.mark.parametrize(
    "arguments",
    [[], ["--user", " "], ["--user", "https://www.flickr.com/photos/alias/"], ["--photo", "a\nb"]],
)
def test_a_purge_of_nobody_is_refused(folder, arguments):
    assert command(folder, "purge", *arguments).code == 1
    assert not Blocklist(folder)
