"""Home: search against the warehouse's macros, and the table of groups."""

import random

import duckdb
import pytest

from flickr_assets.explorer import search_index
from flickr_assets.explorer.site import write_static_site
from flickr_assets.storage.database import open_warehouse
from tests.explorer.helpers import HOSTILE, each
from tests.helpers import command

TYPED = [
    *("New York", "new-york new", "york NEW york", "ÉTÉ", "e\u0301te\u0301", "ΟΔΟΣ", "İ", "?!"),
    *("東京\u3000😀", "ｚen ﬁsh 😀", "wild landscapes tiger", "Coast & Sea", "no tags", HOSTILE),
]


def assert_search_is_the_macros(page, folder):
    chance = random.Random(0)
    with open_warehouse(folder) as warehouse:
        words = [word for (word,) in warehouse.execute("select word from search_words").fetchall()]
        mixed = [" ".join(chance.choices([*words, "zzz"], k=1 + n % 4)) for n in range(16)]
        texts = [*TYPED, *mixed]
        answers = page.evaluate("texts => Promise.all(texts.map(search))", texts)
        for text, answer in zip(texts, answers, strict=True):
            terms = warehouse.execute("select word from search_terms(?)", [text]).fetchall()
            assert answer["terms"] == [word for (word,) in terms], text
            for part in ("groups", "senses"):
                rows = warehouse.execute(f"from search_{part}(?)", [text]).fetchall()
                names = [column[0] for column in warehouse.description]
                assert [tuple(row[name] for name in names) for row in answer[part]] == [
                    pytest.approx(row, abs=1e-4) for row in rows
                ], text
    assert sum(bool(answer["groups"] and answer["senses"]) for answer in answers) >= 5


def test_search_gives_the_macros_rows(reader, demo_site, demo_folder):
    assert_search_is_the_macros(reader.open(demo_site, "index.html"), demo_folder)


def test_search_is_the_same_across_shards_and_scripts(reader, odd_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(search_index, "SHARD_SIZE", 10)
    write_static_site(odd_folder, tmp_path)
    assert len(list(tmp_path.glob("tables/words-*"))) > 10
    assert_search_is_the_macros(reader.open(tmp_path, "index.html"), odd_folder)


def test_typing_shows_what_the_command_prints(reader, demo_site, demo_folder):
    page = reader.open(demo_site, "index.html")

    def typed(text):
        page.get_by_role("searchbox", name="Search groups").fill(text)
        return page.locator(f".results[data-query='{text}']").inner_text()

    typed("Jaguar night")
    printed = command(demo_folder, "search", "Jaguar", "night").stdout.split("\n\n")[0]
    names = each(page, ".ranking .bar-label", "it.textContent")
    assert len(names) == 10
    assert all(name in line for name, line in zip(names, printed.splitlines()[3:], strict=True))
    assert page.url.endswith("#q=Jaguar+night")

    assert "Only punctuation" in typed("?!")
    assert "at most 50 words" in typed("a " * 51)
    assert "No group has tigre" in typed("tigre")
    page.locator(".results").get_by_role("button", name="tiger", exact=True).click()
    page.get_by_text("Groups for tiger").wait_for()


def test_groups_sort_and_filter(reader, demo_site):
    page = reader.open(demo_site, "index.html")

    def column(name):
        return each(reader.settled(), f"tbody .{name}", "it.firstChild.textContent")

    analysed = len(column("name"))
    assert column("photos") == sorted(column("photos"), key=int, reverse=True)
    assert set(column("complete")) == {"100%"}
    assert all(cell.startswith("Crawled") for cell in column("fresh"))
    page.get_by_role("button", name="People", exact=True).press("Enter")
    page.keyboard.press("Enter")
    assert column("people") == sorted(column("people"), key=int)
    for title in ("Complete", "Freshness", "Main topics", "Group"):
        page.get_by_role("button", name=title, exact=True).click()
    assert column("name") == sorted(column("name"))

    page.get_by_role("button", name="All (").click()
    assert len(column("name")) > analysed == page.locator("tbody .name a").count()
    page.get_by_label("Filter").press_sequentially("sea COAST")
    assert column("name") == ["Coast & Sea (simulated)"]
    reader.open(demo_site, page.url.removeprefix(reader.base))
    assert column("name") == ["Coast & Sea (simulated)"]


def test_groups_that_are_only_rows_get_no_page_and_come_fifty_at_a_time(reader, odd_copy, tmp_path):
    odd_copy.warehouse.resolve().chmod(0o644)
    with duckdb.connect(odd_copy.warehouse.resolve()) as warehouse:
        warehouse.execute(
            "insert into groups by name select 'g' || i as group_id, 'seen' as origin, "
            "100 + i as photo_count, 1 as owner_count, false as is_partition from range(50000) t(i)"
        )
    assert sum(name.startswith("group-") for name in write_static_site(odd_copy, tmp_path)) == 5
    page = reader.open(tmp_path, "index.html#show=all")
    page.get_by_role("button", name="Next").click()
    assert "51–100 of 50,005" in page.locator(".pager").inner_text()
    shown = each(page, "tbody .name span", "it.textContent")
    assert shown == [f"g{number}" for number in range(49949, 49899, -1)]
    page.get_by_role("button", name="Previous").click()
    assert "1–50 of" in page.locator(".pager").inner_text()
