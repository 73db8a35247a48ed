"""From imported files to the theme tables of the warehouse."""

import random

from flickr_assets.analysis.themes.steps import STEPS
from flickr_assets.importers.store import import_files
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, query, write_csv, write_settings
from tests.themes.helpers import planted

_IDS = "select left(label, 4), lasting_id from themes where is_best"


def import_and_build(folder, path, photos):
    rows = [
        {
            "id": int.from_bytes(photo["photo_id"][:4].encode()) + int(photo["photo_id"][4:]),
            "owner": photo["user_id"],
            "dateupload": int(photo["uploaded_at"].timestamp()),
            "tags": " ".join(photo["tags"]),
        }
        for photo in photos
    ]
    import_files(folder, [write_csv(path, rows)], group="walks")
    return build(folder, only=["themes", "bridging_photos"])


def test_the_order_of_a_files_rows_changes_no_table(folder, tmp_path):
    other = DataFolder(tmp_path / "other").create()
    write_settings(other, "")
    photos = planted()
    import_and_build(folder, tmp_path / "a.csv", photos)
    import_and_build(other, tmp_path / "b.csv", random.Random(0).sample(photos, len(photos)))
    assert query(folder, "select k from modularity_curves where is_best") == [(3,)]
    for table in (table for step in STEPS for table in step.tables if not table.is_internal):
        assert query(folder, f"from {table.name}") == query(other, f"from {table.name}")


def test_themes_keep_their_ids_from_one_import_to_the_next(folder, tmp_path):
    import_and_build(folder, tmp_path / "a.csv", planted())
    before = dict(query(folder, _IDS))
    later = planted(["bird", "moss", "snow", "arch"], 90, seed=1, first=60)
    import_and_build(folder, tmp_path / "b.csv", later)
    assert dict(query(folder, _IDS)) == before | {"arch": 4}
    assert query(folder, "select lasting_id from theme_history where status = 'new'") == [(4,)]
    assert not [event for event in build(folder, only=["themes"]) if event.result.asset == "themes"]
