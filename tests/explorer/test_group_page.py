"""A group's page on the demo, control by control, against the warehouse."""

import re

import pytest

from tests.explorer.helpers import each, largest_group
from tests.helpers import query

LETTERS = "ABCDEFGHIJLMNOPQRSTUVWXYZ"


@pytest.fixture
def group(demo_folder):
    return largest_group(demo_folder)


@pytest.fixture
def page(reader, demo_site, group):
    return reader.open(demo_site, group[1])


def lit(page):
    return set(each(page, ".card[data-state=lit]", "it.dataset.theme"))


def letters(rows):
    return {LETTERS[branch] for (branch,) in rows}


def test_cards_show_the_best_themes(page, demo_folder, group):
    themes = query(
        demo_folder,
        "select label, photo_count from themes where group_id = ? and is_best order by branch",
        group[0],
    )
    assert page.get_by_role("slider").input_value() == str(len(themes))
    assert page.get_by_text("Themes over time, by upload date").is_visible()
    for card, (label, size) in zip(page.locator(".card").all(), themes, strict=True):
        assert label in card.locator("h4").inner_text()
        assert f"{size} photos" in card.inner_text()
        assert "Stability" in card.inner_text()
        for part in (".photo img", ".chip", ".disc", ".timeline"):
            assert card.locator(part).count()


def test_at_every_k_colours_hold_the_split_is_named_and_photos_are_few(page, demo_folder, group):
    splits = query(
        demo_folder,
        "select child.k, parent.branch from themes child join themes parent "
        "on (parent.group_id, parent.k, parent.theme) "
        "= (child.group_id, child.k - 1, child.parent_theme) "
        "where child.group_id = ? and child.branch = child.k - 1 order by 1",
        group[0],
    )
    assert len(splits) == 18
    page.get_by_role("slider").press("Home")
    paints = {}
    for k, parent in splits:
        page.keyboard.press("ArrowRight")
        now = dict(each(page, ".card", "[it.dataset.theme, it.style.getPropertyValue('--paint')]"))
        assert len(set(now.values())) == k
        assert paints.items() <= now.items()
        paints = now
        assert each(page, ".status .badge", "it.textContent") == [LETTERS[k - 1], LETTERS[parent]]
        assert k <= page.locator(".photo").count() <= 30
    page.locator(".card h4 button").last.click()
    assert page.locator(".card[data-state=open] .photo").count()
    assert page.locator(".photo").count() <= 30


def test_buttons_charts_and_history_move_k(reader, page, group):
    best = group[2]
    cards = page.locator(".card")
    page.get_by_role("button", name="More themes").click()
    assert (cards.count(), page.url.split("#")[1]) == (best + 1, f"k={best + 1}")
    assert page.locator(".card .new").count() == 1
    page.get_by_role("button", name=f"Best: {best}").click()
    page.get_by_role("button", name="Fewer themes").click()
    assert cards.count() == best - 1
    page.go_back()
    assert cards.count() == best

    for title, k in (("How themes split", 18), ("Modularity", 2)):
        chart = reader.settled().get_by_role("img", name=title)
        chart.scroll_into_view_if_needed()
        before = chart.bounding_box()["y"]
        tick = chart.locator("[data-part='x-axis tick label'] text", has_text=re.compile(f"^{k}$"))
        box = tick.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] - 100)
        assert reader.settled().locator(".card").count() == k
        # The cards above it have changed height, and the chart stays under the pointer.
        assert chart.bounding_box()["y"] == pytest.approx(before, abs=2)


@pytest.mark.parametrize(
    ("kind", "control", "column", "table"),
    [
        ("Tag", ".chip", "tag", "theme_label_tags"),
        ("Person", ".discs button", "user_id", "theme_contributors"),
    ],
)
def test_a_tag_or_person_lights_up_its_themes(
    reader, page, demo_site, demo_folder, group, kind, control, column, table
):
    group_id, _, k = group
    page.locator(f".card {control}").first.press("Enter")
    value = page.get_by_role("combobox", name=kind).input_value()
    listed = f"select branch from {table} join themes using (group_id, k, theme) "
    holding = (
        "select distinct branch from theme_photos join themes using (group_id, k, theme) "
        "join photos using (photo_id) left join photo_tags using (photo_id) "
    )
    where = f"where group_id = ? and k = ? and {column} = ?"
    least, most = (query(demo_folder, sql + where, group_id, k, value) for sql in (listed, holding))
    shown = lit(page)
    assert least and letters(least) <= shown <= letters(most) and len(shown) < k
    assert page.evaluate("document.activeElement.ariaPressed") == "true"

    assert lit(reader.open(demo_site, page.url.removeprefix(reader.base))) == shown
    page.get_by_role("button", name="Clear").click()
    assert not reader.settled().locator(".card[data-state]").count()
    page.get_by_role("combobox", name=kind).select_option(value)
    assert lit(reader.settled()) == shown


def test_a_period_lights_up_its_themes(reader, page, demo_folder, group):
    page.get_by_role("img", name="Themes over time").click()
    start = page.get_by_role("combobox", name="Period").input_value()
    expected = query(
        demo_folder,
        "select branch from theme_timelines line join themes using (group_id, k, theme) "
        "where group_id = ? and is_best and starts_at = ?::timestamp "
        "qualify line.photo_count >= 0.1 * sum(line.photo_count) over ()",
        group[0],
        start,
    )
    assert expected and lit(reader.settled()) == letters(expected)


def test_contributors_and_the_legend_choose_too(reader, page):
    page.locator("figure", has_text="Contributors").locator(".bars button").first.click()
    assert lit(reader.settled())
    page.locator(".legend button").nth(1).click()
    assert each(reader.settled(), ".card[data-state=open]", "it.dataset.theme") == ["B"]


def test_each_photo_is_titled_linked_and_credited(page, demo_folder):
    shown = each(page, ".photo", "[it.querySelector('a').href, it.textContent]")
    assert shown
    for link, text in shown:
        user_id, photo_id = link.removeprefix("https://www.flickr.com/photos/").split("/")
        [(title, name)] = query(
            demo_folder,
            "select title, user_name from photos join users using (user_id) "
            "where photo_id = ? and user_id = ?",
            photo_id,
            user_id,
        )
        assert (title or "Untitled") in text and f"by {name}" in text


def test_a_mangled_address_gives_the_usual_view(reader, demo_site, group):
    page = reader.open(demo_site, f"{group[1]}#k=999&period=never&theme=%zz")
    assert page.locator(".card").count() == group[2]
    assert not page.locator(".card[data-state]").count()
