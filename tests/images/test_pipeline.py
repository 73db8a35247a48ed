import pytest

from flickr_assets.images.store import import_images
from flickr_assets.importers.store import import_files
from tests.helpers import query, write_csv
from tests.images.helpers import drawing, encoded

TINTS = [(255, 40, 40), (40, 40, 255)]
STEPS = ["factorizations", "look_alikes", "image_coverage"]


@pytest.fixture
def pool(folder, tmp_path):
    """Even photos are red and odd ones blue, which nothing else tells. Two have no pixels."""
    rows = [{"id": n, "owner": f"o{n % 3}@N01", "tags": "thing"} for n in range(100, 124)]
    import_files(folder, [write_csv(tmp_path / "pool.csv", rows)])
    (tmp_path / "images").mkdir()
    for number in range(100, 122):
        image = encoded(drawing(number, tint=TINTS[number % 2]))
        (tmp_path / "images" / f"{number}_0a1b2c3d4e.jpg").write_bytes(image)
    import_images(folder, tmp_path / "images")
    return rows


def test_pixels_shape_the_themes_and_outlast_other_changes(folder, pool, build, tmp_path):
    build(folder, STEPS)
    assert query(folder, "select photo_count, described_photo_count from image_coverage") == [
        (24, 22)
    ]
    themes = dict(
        query(folder, "select photo_id::int, theme from theme_photos where k = 2 and is_strongest")
    )
    assert len(themes) == 24
    assert len({(number % 2, themes[number]) for number in range(100, 122)}) == 2
    assert themes[100] != themes[101]
    assert query(
        folder, "select count(*), max((photo_id::int - look_alike_id::int) & 1) from look_alikes"
    ) == [(110, 0)]

    import_files(folder, [write_csv(tmp_path / "other.csv", pool[:8])])
    import_images(folder, tmp_path / "images")
    computed = {(event.result.asset, event.result.group_id) for event in build(folder, STEPS)}
    assert ("look_alikes", "other") in computed
    assert not computed & {("visual_features", None), ("look_alikes", "pool")}
