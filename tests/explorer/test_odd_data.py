"""Hostile text, groups that lack something, and which pixels a site may hold."""

import re
import shutil

import pytest

from flickr_assets.explorer.links import group_page
from flickr_assets.explorer.site import write_static_site
from flickr_assets.storage.files import safe_name
from flickr_assets.storage.pixels import PixelFolders
from tests.explorer.helpers import (
    HOSTILE,
    OVERVIEWS,
    PHONE,
    assert_csv_is_what_its_sql_gives,
    each,
)
from tests.helpers import build, command, query, write_csv


def test_text_stays_text(reader, odd_site, odd_folder):
    reader.page.set_viewport_size(PHONE)
    for name in ("index.html#q=newyork", *OVERVIEWS[1:], group_page(HOSTILE)):
        page = reader.open(odd_site, name)
        assert "Simulated" not in page.content()
        assert not page.locator("[onerror], body script").count()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        addresses = each(page, "a, img", "it.getAttribute('href') ?? it.getAttribute('src')")
        assert not any("alert" in address and "-alert" not in address for address in addresses)

    assert page.locator("h1").text_content() == f"Name {HOSTILE}"
    assert set(each(page, ".photo-title", "it.textContent")) == {f"Title {HOSTILE}"}
    page.locator(".discs button").first.click()
    page = reader.open(odd_site, page.url.removeprefix(reader.base))
    assert HOSTILE in page.locator(".chosen").text_content()
    assert page.locator(".card[data-state=lit]").count()
    for title in ("Contributors", "Photos and people"):
        figure = page.locator("figure", has=page.get_by_role("heading", name=title))
        assert assert_csv_is_what_its_sql_gives(figure, odd_folder)


@pytest.mark.parametrize(
    ("group_id", "says", "has", "lacks"),
    [
        ("no-tags", "no tags or pixels, so themes have no labels", ".timeline", ".chip"),
        ("owners-only", "no themes, because", ".bars", ".card"),
        ("one-photo", "no themes, because", ".bars", ".card"),
    ],
)
def test_a_page_says_what_is_missing(reader, odd_site, group_id, says, has, lacks):
    page = reader.open(odd_site, group_page(group_id))
    assert says in page.locator("main > .note").inner_text()
    assert page.locator(has).count() and not page.locator(lacks).count()


def test_without_pixels_the_stored_url_is_tried_and_leaves_a_gap(reader, odd_site):
    reader.page.route(re.compile("^https:"), lambda route: route.fulfill(body="not an image"))
    page = reader.open(odd_site, group_page("no-dates"))
    assert (
        "no dates or pixels, so there are no timelines" in page.locator(".note").first.inner_text()
    )
    frame = page.locator(".frame").first
    frame.scroll_into_view_if_needed()
    frame.get_by_text("No image").wait_for()
    assert frame.bounding_box()["height"] > 50
    assert reader.outside and all("//images.invalid/" in url for url in reader.outside)
    page.goto("about:blank")
    reader.outside.clear()


def test_a_warehouse_with_no_models_has_every_page(reader, folder, tmp_path):
    file = write_csv(tmp_path / "bare.csv", [{"photo_id": "1", "title": "Alone"}])
    assert command(folder, "import", file).returncode == 0
    build(folder, ["groups"])
    write_static_site(folder, tmp_path / "site")
    for name in ("index.html#q=alone", *OVERVIEWS[1:], group_page("bare")):
        page = reader.open(tmp_path / "site", name)
        page.locator(".note").first.wait_for()
    assert "have not been computed" in page.locator(".note").inner_text()
    assert page.get_by_role("link", name="Alone").count() == 1


def test_only_licensed_pixels_are_copied(odd_site, odd_folder, demo_site, demo_folder):
    for site, folder in ((odd_site, odd_folder), (demo_site, demo_folder)):
        allowed = query(folder, "select photo_id from photos where license > 0")
        withheld = query(
            folder,
            "from typical_photos join photos using (photo_id) where coalesce(license, 0) = 0",
        )
        copied = {path.stem for path in site.rglob("*.jpg")}
        assert withheld and copied
        assert copied <= {safe_name(photo_id) for (photo_id,) in allowed}


def test_pixels_from_flickr_are_never_copied(odd_copy, tmp_path):
    places = PixelFolders(odd_copy)
    shutil.move(places.imported, places.crawled)
    assert not any(name.endswith(".jpg") for name in write_static_site(odd_copy, tmp_path / "site"))


def test_photos_that_are_not_public_are_published_only_on_request(folder, tmp_path):
    file = write_csv(tmp_path / "mine.csv", [{"photo_id": "1", "title": "Ours", "is_public": 0}])
    assert command(folder, "import", file, "--include-private").returncode == 0
    build(folder, ["groups"])
    refused = command(folder, "explore", "--out", tmp_path / "site")
    assert refused.returncode == 1 and "--include-private" in refused.stderr
    assert not (tmp_path / "site").exists()
    allowed = command(folder, "explore", "--out", tmp_path / "site", "--include-private")
    assert "Wrote 5 pages" in allowed.stdout
