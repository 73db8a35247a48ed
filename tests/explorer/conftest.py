import random
import shutil

import pytest
from PIL import Image

from flickr_assets.explorer.site import write_static_site
from flickr_assets.storage.folder import DataFolder
from tests import helpers
from tests.explorer.helpers import HOSTILE, Reader


@pytest.fixture(scope="session")
def demo_site(demo_folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("demo site #1")
    write_static_site(demo_folder, out)
    return out


@pytest.fixture(scope="session")
def shared_reader(browser):
    """One tab for all tests, since starting one costs more than most of them."""
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield Reader(context.new_page())


@pytest.fixture
def reader(shared_reader):
    """Fails the test on a console error, a dialog, or a request that leaves the site."""
    page = shared_reader.page
    page.set_viewport_size({"width": 1280, "height": 900})
    page.emulate_media(color_scheme="light")
    shared_reader.problems, shared_reader.outside = [], []
    yield shared_reader
    page.goto("about:blank")
    page.unroute_all()
    assert (shared_reader.problems, shared_reader.outside) == ([], [])


def odd_rows():
    """A group in which all text is hostile, and groups that each lack something."""
    chance = random.Random(0)
    subjects = (["new", "york", "newyork", "ÉTÉ", "οδος"], ["東京", "😀", "ｚen", "ﬁsh", "«b»"])
    groups = (HOSTILE, "no-tags", "no-dates", "owners-only", "one-photo")
    for place, group_id in enumerate(groups):
        for number in range(1 if group_id == "one-photo" else 40):
            subject, owner = number % 2, number % 8
            row = {"group_id": group_id, "photo_id": f"{place + 1}{number:04}"}
            row["user_id"] = f"{owner + 1}0@N00"
            if group_id not in ("no-tags", "owners-only"):
                row["tags"] = " ".join(chance.sample(subjects[subject], 3))
            if group_id not in ("no-dates", "owners-only"):
                row["uploaded_at"] = f"202{subject}-{1 + number // 4:02}-05 12:00:00"
            if group_id == HOSTILE:
                row |= {"group_name": f"Name {HOSTILE}", "title": f"Title {HOSTILE}"}
                row |= {"user_id": f"{owner}{HOSTILE}", "user_name": f"Owner {owner} {HOSTILE}"}
                row |= {"license": (4, 0, "")[number % 3], "image_url": "javascript:alert(2)"}
            if group_id == "no-dates":
                row["image_url"] = f"https://images.invalid/{number}.jpg"
            yield row


@pytest.fixture(scope="session")
def odd_folder(tmp_path_factory):
    """Real, imported data. The hostile group has pixels. Copy it before changing it."""
    place = tmp_path_factory.mktemp("odd")
    rows = list(odd_rows())
    (place / "images").mkdir()
    for number, row in enumerate(row for row in rows if row["group_id"] == HOSTILE):
        picture = Image.new("RGB", (48, 36), (200 * (number % 2), 5 * number, 90))
        picture.save(place / "images" / f"{row['photo_id']}.jpg")
    folder = DataFolder(place / "data").create()
    helpers.write_settings(folder, "")
    file = helpers.write_csv(place / "odd.csv", rows)
    imported = helpers.command(folder, "import", file, "--images", place / "images")
    assert imported.returncode == 0, imported.stderr
    helpers.build(folder)
    return folder


@pytest.fixture(scope="session")
def odd_site(odd_folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("odd-site")
    write_static_site(odd_folder, out)
    return out


@pytest.fixture
def odd_copy(odd_folder, tmp_path):
    return DataFolder(shutil.copytree(odd_folder.root, tmp_path / "copy", symlinks=True))
