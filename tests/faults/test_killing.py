"""kill -9 in a run and in a purge. Importing and crawling have theirs beside their other tests."""

import random

from flickr_assets.storage.blocklist import is_purging
from tests.faults.helpers import contents, copy_of
from tests.faults.processes import command, succeed
from tests.helpers import query
from tests.purge.helpers import traces


def test_after_kill_9_in_a_run_the_warehouse_is_whole_and_the_next_run_is_clean(stale, built):
    luck, old, new = random.Random(0), contents(stale), contents(built)
    points = [(luck.randint(1, 25), "derived") for _ in range(3)]
    for point in [*points, (1, "flickr.duckdb"), (1, "builds/flickr_")]:
        assert command(stale, "run", kill_at=point).was_killed
        assert contents(stale) in (old, new)
    succeed(stale, "run")
    assert contents(stale) == new
    assert len(list(stale.builds.iterdir())) == 1


def test_after_kill_9_in_a_purge_the_warehouse_is_whole_and_purging_again_is_clean(built, tmp_path):
    user, photo = "110@N01", "7200001"
    ids = [id for (id,) in query(built, "select photo_id from photos where user_id = ?", user)]
    purge = ("purge", "--user", user, "--photo", photo)
    clean = copy_of(built, tmp_path / "clean")
    succeed(clean, *purge)
    luck, old, new = random.Random(0), contents(built), contents(clean)
    assert ids and old != new

    points = [(1, "purging.json"), (2, "manifest.json"), (luck.randint(1, 40), "derived")]
    for point in [*points, (luck.randint(1, 6), "history"), (1, "flickr.duckdb")]:
        assert command(built, *purge, kill_at=point).was_killed
        assert contents(built) in (old, new)
    # By now only the note of the unfinished purge says which photos were the user's.
    assert is_purging(built)
    assert "not finished" in command(built, "export", "--out", tmp_path / "out").output
    succeed(built, "purge")
    assert contents(built) == new
    assert traces(built.root, user, photo, *ids) == {}
