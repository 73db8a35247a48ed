"""Purged users and photos leave the stored replies, and never come back."""

from flickr_assets.crawl import purge
from flickr_assets.crawl.withholding import Withholder
from flickr_assets.storage.blocklist import Blocklist


def test_a_purged_user_and_photo_are_in_no_file_and_stay_out(rig):
    rig.configure(people="members")
    pool = rig.world.pool(rig.group_id)
    user_id = pool["user_id"][0]
    others = [
        photo for photo, owner in pool.select("photo_id", "user_id").rows() if owner != user_id
    ]
    photo_ids = {others[0], *rig.world.photos.filter(user_id=user_id)["photo_id"]}
    rig.world.edit_photo(others[1], title=f"See /photos/{user_id}/{others[0]}")
    rig.crawl()
    rig.tables()
    assert rig.files_holding(user_id)

    blocklist = Blocklist(rig.folder)
    blocklist.add("user", [user_id])
    blocklist.add("photo", photo_ids)
    for _ in range(2):
        purge.remove(rig.folder, {user_id}, photo_ids)
    for step in (lambda: None, rig.crawl, lambda: rig.crawl(is_full=True)):
        step()
        assert rig.pool() == set(others[1:])
        for identifier in (user_id, others[0], pool["photo_id"][0]):
            assert rig.files_holding(identifier) == []
    status = rig.status()
    assert (status["left_out_count"], status["is_truncated"]) == (
        len(pool) - len(others[1:]),
        False,
    )
    assert not rig.calls("getAllContexts")


def test_an_interrupted_crawl_goes_on_after_a_purge(rig):
    rig.crawl(group_ids=[rig.group_id], calls_left=3)
    photo_id = rig.true_pool()[3]
    Blocklist(rig.folder).add("photo", [photo_id])
    purge.remove(rig.folder, set(), {photo_id})
    rig.crawl(group_ids=[rig.group_id])
    assert rig.calls()[0].arguments["page"] == "3"
    assert rig.pool() == set(rig.true_pool()) - {photo_id}


def test_a_photo_turned_private_is_purged_and_may_return(rig):
    rig.crawl()
    photo_id, photos, pools = rig.true_pool()[5], rig.world.photos, rig.world.pools
    rig.world.make_private(photo_id)
    rig.crawl(is_full=True)
    assert purge.gone_photos(rig.folder) == {photo_id}
    purge.remove(rig.folder, set(), {photo_id})
    assert (purge.gone_photos(rig.folder), rig.files_holding(photo_id)) == (set(), [])
    rig.world.photos, rig.world.pools = photos, pools
    rig.world.revision += 1
    rig.crawl(is_full=True)
    assert photo_id in rig.pool()


def test_a_photo_that_is_not_public_is_not_stored(rig):
    rows = [{"id": "111111", "ispublic": 0}, {"id": "222222", "ispublic": "1"}]
    withholder = Withholder(rig.folder, None)
    kept = withholder.cleaned({"photos": {"photo": rows}})["photos"]["photo"]
    assert (len(kept), kept[1]) == (2, rows[1])
    assert "111111" not in str(kept)
    assert withholder.cleaned({"photos": {"photo": rows[1:]}}) is None
