import os
import shutil
import time

import numpy as np
import polars as pl
import pytest

from flickr_assets.errors import UserError
from flickr_assets.images import extraction, features, gathering, purge
from flickr_assets.images.steps import STEPS, probe
from flickr_assets.images.store import import_images, import_vectors
from flickr_assets.storage import pixels
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.workspace import Workspace
from tests.images.helpers import drawing, encoded

IDS = [str(7012345670 + number) for number in range(5)]


@pytest.fixture
def folder(tmp_path):
    """A data folder with five crawled images."""
    folder = DataFolder(tmp_path / "data").create()
    for seed, photo_id in enumerate(IDS):
        pixels.save_crawled(folder, photo_id, encoded(drawing(seed)))
    return folder


def step(folder, pools=(), mapper=map):
    """Run the step alone: its table, and how many images it described."""
    directory = folder.root.parent
    schema = {"group_id": pl.String, "photo_id": pl.String}
    pl.DataFrame(list(pools), schema, orient="row").write_parquet(directory / "pools.parquet")
    inputs = {"pool_photos": StoredTable(None, (directory / "pools.parquet",))}
    work = Workspace(folder, folder.settings(), STEPS[0], inputs, directory, mapper)
    outcome = features.visual_features(work)
    return pl.read_parquet(work.output("visual_features")), outcome.metadata["newly described"]


def age(folder, photo_ids, hours):
    for photo_id in photo_ids:
        os.utime(pixels.local_image(folder, photo_id), (time.time() - hours * 3600,) * 2)


def give_vectors(folder, text):
    path = folder.root.with_name("vectors.csv")
    path.write_text(text)
    import_vectors(folder, path)


def test_each_photo_is_described_once_even_in_a_copied_folder(folder, tmp_path):
    fingerprint = probe(folder)
    table, described = step(folder, [(group, IDS[0]) for group in "ab"])
    assert table["photo_id"].sort().to_list() == IDS and described == 5
    assert table["features"].list.len().to_list() == [1064] * 5
    assert probe(folder) == fingerprint

    copy = DataFolder(shutil.copytree(folder.root, tmp_path / "copy", copy_function=shutil.copy))
    pixels.save_crawled(copy, "1", encoded(drawing(9)))
    later, described = step(copy)
    assert described == 1
    assert later.filter(pl.col("photo_id") != "1").equals(table.sort("photo_id"))


def test_new_pixels_of_a_photo_replace_its_features(folder):
    before, _ = step(folder)
    pixels.save_crawled(folder, IDS[0], encoded(drawing(9)))
    after, described = step(folder)
    assert described == 1
    assert (before["digest"] != after["digest"]).to_list() == [True] + [False] * 4


def test_an_interrupted_step_resumes(folder, monkeypatch):
    monkeypatch.setattr(features, "IMAGES_IN_BATCH", 2)
    monkeypatch.setattr(features, "SECONDS_BETWEEN_SAVES", 0)

    def stopping(function, batches):
        yield function(next(batches))
        # What a kill at this moment would leave.
        assert len(pixels.feature_files(pixels.PixelFolders(folder).features)) == 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        step(folder, mapper=stopping)
    table, described = step(folder)
    assert (len(table), described) == (5, 3)


def test_pixels_expire_and_their_features_stay(folder, tmp_path):
    (tmp_path / "1.jpg").write_bytes(encoded(drawing(9)))
    import_images(folder, tmp_path)
    before, _ = step(folder)
    age(folder, [*IDS[:3], "1"], 24.1)
    age(folder, IDS[3:], 23.9)

    assert pixels.expire(folder, folder.settings()) == 3

    assert [id for id in [*IDS, "1"] if pixels.local_image(folder, id)] == [*IDS[3:], "1"]
    assert pixels.described_ids(folder) == {*IDS, "1"}
    after, described = step(folder)
    assert after.equals(before) and described == 0


def test_a_new_version_describes_the_pixels_that_are_left(folder, monkeypatch):
    old = step(folder)[0]["space"][0]
    age(folder, IDS[:2], 25)
    pixels.expire(folder, folder.settings())
    for module in (features, extraction):
        monkeypatch.setattr(module, "built_in_space", lambda: "built-in-next")
    assert step(folder)[0]["space"].to_list() == [old] * 2 + ["built-in-next"] * 3


def test_a_damaged_image_is_left_out_and_may_be_fetched_again(folder):
    with pytest.raises(pixels.UnreadableImage):
        pixels.save_crawled(folder, "1", encoded(drawing(0))[:700])
    pixels.local_image(folder, IDS[0]).write_bytes(b"damaged later")
    assert step(folder)[0]["photo_id"].to_list() == IDS[1:]
    age(folder, IDS, 25)
    pixels.expire(folder, folder.settings())
    assert pixels.described_ids(folder) == set(IDS[1:])


def test_the_latest_vector_takes_the_place_of_pixels(folder):
    give_vectors(folder, f"id,a,b\n{IDS[0]},1,1\n{IDS[1]},2,2\n")
    give_vectors(folder, f"id,a,b\n{IDS[1]},-3,3\n")
    give_vectors(folder, f"id,x,y\n{IDS[2]},4,4\n")
    table, _ = step(folder)
    assert table["features"][:3].to_list() == [[1, 1], [-3, 3], [4, 4]]
    assert table["space"].rle_id().to_list() == [0, 0, 1, 2, 2]


def test_a_groups_photos_are_side_by_side_across_piles(tmp_path, monkeypatch):
    monkeypatch.setattr(gathering, "ROWS_IN_PILE", 7)
    folder, numbers = (
        DataFolder(tmp_path / "data").create(),
        np.random.default_rng(0).permutation(50),
    )
    for part in np.split(numbers, [3, 30]):
        give_vectors(folder, "id,a\n" + "".join(f"{n},{n}.5\n" for n in part))
    table, _ = step(folder, [(str(n % 3), str(n)) for n in numbers])
    assert (table["photo_id"].cast(int) % 3).is_sorted() and len(table) == 50
    assert (table["features"].list.first() == table["photo_id"].cast(int) + 0.5).all()


def test_purge_leaves_no_trace_and_makes_the_step_stale(folder):
    give_vectors(folder, f"id,a\n{IDS[0]},5\n{IDS[1]},6\n")
    step(folder)
    age(folder, IDS[2:3], 25)
    pixels.expire(folder, folder.settings())
    for photo_id in (IDS[0], IDS[2]):
        fingerprint = probe(folder)
        time.sleep(0.02)
        purge.remove(folder, set(), {photo_id})
        assert probe(folder) != fingerprint
        for path in pixels.PixelFolders(folder).root.glob("*/*"):
            assert photo_id not in path.name
            if path.suffix == ".parquet":
                assert photo_id not in pl.read_parquet(path)["photo_id"]
    assert step(folder)[0]["photo_id"].to_list() == [IDS[1], *IDS[3:]]


def test_a_damaged_file_of_features_is_named(folder):
    step(folder)
    (path,) = pixels.feature_files(pixels.PixelFolders(folder).features)
    path.write_bytes(path.read_bytes()[:100])
    for attempt in (lambda: step(folder), lambda: purge.remove(folder, set(), {"1"})):
        with pytest.raises(UserError, match=path.name):
            attempt()
