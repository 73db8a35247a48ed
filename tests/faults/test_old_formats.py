"""Every later version must open a data folder that an earlier one wrote."""

from pathlib import Path

from flickr_assets.storage.blocklist import Blocklist
from flickr_assets.storage.folder import DataFolder
from tests.faults.helpers import copy_of
from tests.helpers import build, query


def test_a_folder_of_format_1_gives_its_photos_features_history_and_purges(tmp_path):
    folder = copy_of(DataFolder(Path(__file__).with_name("format-1")), tmp_path / "data")
    build(folder, ["themes", "plsa_topics", "users", "photo_tags"])

    groups = "select group_id, photo_count, owner_count from groups where is_partition order by 1"
    assert query(folder, groups) == [("1000014@N02", 30, 6), ("coast", 24, 9)]
    counts = {"photos": 72, "photo_tags": 356, "visual_features": 4, "users where route > ''": 1}
    assert {rows: query(folder, f"select count(*) from {rows}")[0][0] for rows in counts} == counts
    # A first run would start at revision 1.
    revision = "select min(last_revision) from theme_history where group_id = 'coast'"
    assert query(folder, revision)[0][0] >= 2
    assert Blocklist(folder).blocks("photo", "7100005")
