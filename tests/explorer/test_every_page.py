"""What holds on every page, and the controls of Topics, Sharing and Tag prediction."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from flickr_assets.explorer.links import group_page
from tests.explorer.helpers import (
    NOTICE,
    OVERVIEWS,
    PHONE,
    assert_csv_is_what_its_sql_gives,
    each,
    largest_group,
)
from tests.helpers import query


def test_every_page_is_drawn_labelled_and_linked(reader, demo_site, demo_folder):
    groups = query(demo_folder, "select group_id from groups where is_partition order by 1")
    pages = [group_page(group_id) for (group_id,) in groups]
    names = {*OVERVIEWS, *pages}
    assert {path.name for path in demo_site.glob("*.html")} == names
    linked = set()
    for name in (*OVERVIEWS, *pages[::5]):
        page = reader.open(demo_site, name)
        text = page.locator("body").text_content()
        assert NOTICE in text and "Simulated data" in text
        assert not any(word in text for word in ("undefined", "NaN", "null", "[object"))
        assert all(each(page, ".chart", "it.childElementCount"))
        assert all(each(page, "figure", "it.querySelector('.reading').textContent"))
        links = each(page, "a", "it.getAttribute('href').split('#')[0]")
        linked |= {link for link in links if not link.startswith("https://")}
    assert linked == names


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("index.html#q=jaguar", 3),
        ("topics.html#topic=2", 4),
        ("sharing.html", 10),
        ("tag-prediction.html#metric=mrr&training=0.9", 3),
        ("#k=9", 11),
    ],
)
def test_a_charts_csv_is_what_its_sql_gives(reader, demo_site, demo_folder, name, figures):
    page = reader.open(demo_site, largest_group(demo_folder)[1] + name if name[0] == "#" else name)
    page.locator("figure").nth(figures - 1).wait_for()
    for figure in page.locator("figure").all():
        assert assert_csv_is_what_its_sql_gives(figure, demo_folder)


@pytest.mark.parametrize(("scheme", "size"), [("light", None), ("dark", PHONE)])
def test_no_serious_accessibility_finding_or_overflow(reader, demo_site, demo_folder, scheme, size):
    reader.page.emulate_media(color_scheme=scheme)
    if size:
        reader.page.set_viewport_size(size)
    group = f"{largest_group(demo_folder)[1]}#k=11&tag=tiger"
    for name in ("index.html#q=jaguar+tigr", *OVERVIEWS[1:], group):
        page = reader.open(demo_site, name)
        page.get_by_role("button", name="SQL of").last.click()
        # Preloading would fetch the style sheets, which the pages' own policy forbids.
        page.evaluate(Axe().axe_script)
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        serious = [
            (finding["id"], finding["nodes"][0]["html"])
            for finding in found["violations"]
            if finding["impact"] in ("serious", "critical")
        ]
        assert not serious, name
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name


def test_charts_follow_the_windows_width(reader, demo_site):
    page = reader.open(demo_site, "topics.html")
    page.set_viewport_size(PHONE)
    page.wait_for_selector("[data-drawn]:not(:has(svg.plot[width^='11']))")
    assert max(each(page, "svg.plot", "+it.getAttribute('width')")) < PHONE["width"]


def test_a_topic_is_chosen_from_the_list_or_the_map(reader, demo_site, demo_folder):
    page = reader.open(demo_site, "topics.html")
    page.locator(".topic-list button").nth(2).press("Enter")
    tags = query(demo_folder, "select tag from topic_tags where topic = 3 order by rank limit 12")
    experts = query(
        demo_folder,
        "select name from topic_experts join groups using (group_id) where topic = 3 order by rank",
    )
    shown = each(reader.settled(), ".bar-label", "it.textContent")
    assert shown == [text for (text,) in tags + experts]

    page.locator("[data-part=dot] circle").nth(1).click()
    assert page.url.endswith("#topic=2")
    tag = page.locator(".bar-label a").first.inner_text()
    page.locator(".bar-label a").first.click()
    page.get_by_text(f"Groups for {tag}").wait_for()


def test_sharing_says_which_figures_describe_only_the_pools(reader, demo_site):
    page = reader.open(demo_site, "sharing.html")
    titles = page.locator("h3").all_inner_texts()
    assert {title.split(".")[0] for title in titles} == {
        "Table 1",
        *(f"Figure {number}" for number in range(2, 10)),
    }
    assert "382.2 (500)" in page.locator("table").inner_text()
    assert page.locator(".comparison").count() == 9
    assert not page.locator(".limit").count()

    page.get_by_role("button", name="Followed pools").click()
    assert reader.settled().locator(".limit").all_inner_texts() == ["Followed pools only"] * 6
    assert page.get_by_text("Unknown, because pools").count() == 2


def test_tag_prediction_follows_its_controls(reader, demo_site, demo_folder):
    page = reader.open(demo_site, "tag-prediction.html")
    assert page.get_by_role("row", name="RSC").inner_text().endswith("0.400")
    page.get_by_role("button", name="P@10", exact=True).click()
    page.get_by_role("button", name="90%").click()
    assert reader.settled().get_by_role("row", name="RSC").inner_text().endswith("0.397")
    scores = dict(
        query(
            demo_folder,
            "select method, p_at_10 from tag_prediction_summary "
            "where split = 'owners' and train_share = 0.9 order by method",
        )
    )
    drawn = [
        page.locator(".splits").nth(chart).locator("svg").last.locator("[data-part=text] text")
        for chart in (0, 1)
    ]
    means, ratios = ([float(t.rstrip("×")) for t in texts.all_text_contents()] for texts in drawn)
    assert means == pytest.approx(list(scores.values()), abs=0.001)
    assert ratios == pytest.approx([s / scores["Features"] for s in scores.values()], abs=0.01)
