import os
import re

import pytest

from tests.helpers import command, query
from tests.topics.helpers import analysed, subject_photos


def groups(folder, macro, argument):
    return [group for (group,) in query(folder, f"select group_id from {macro}(?)", argument)]


def listed(output):
    """The group ids of each table in a command's output."""
    return [re.findall(r"^ +\d+  (\S+)", part, re.MULTILINE) for part in output.split("\n\n")]


def test_specialists_come_above_a_catch_all_that_uses_the_word_more(corpus):
    uses = "select group_id from pool_photos join photo_tags using (photo_id) where tag = 'lion'"
    assert query(corpus, f"select mode(group_id) from ({uses})") == [("anything",)]
    found = groups(corpus, "search_groups", "lion")
    assert sorted(found[:3]) == ["zoo0", "zoo1", "zoo2"]
    assert found[3:] == ["anything"]


def test_topics_find_a_group_that_never_uses_the_word(tmp_path):
    photos = [
        row | {"tags": row["tags"].replace("tulip", "")} if row["group"] == "garden1" else row
        for row in subject_photos()
    ]
    found = query(
        analysed(tmp_path, photos), "select group_id, tag_points from search_groups('tulip')"
    )
    assert found[2:] == [("garden1", 0)]


def test_a_word_with_two_senses_is_split(corpus):
    senses = query(
        corpus,
        "select share, list(group_id[:3] order by rank)[:3] from search_senses('tiger') group by 1",
    )
    assert sorted(experts for _, experts in senses) == [["jet"] * 3, ["zoo"] * 3]
    assert [share for share, _ in senses] == pytest.approx([0.5, 0.5], abs=0.1)


@pytest.mark.parametrize(
    ("typed", "terms"),
    [
        ("New York", ["newyork"]),
        ("  NEW-YORK! ", ["newyork"]),
        ("night new\u00a0york night", ["night", "newyork"]),
        ("東京", ["東京"]),
        ("lion's', drop", ["lions", "drop"]),
        ("?!", []),
    ],
)
def test_queries_are_cleaned_as_tags_are(corpus, typed, terms):
    assert query(corpus, "select word from search_terms(?)", typed) == [(term,) for term in terms]


def test_a_rare_tag_and_a_name_are_found_without_topics(corpus):
    assert groups(corpus, "search_groups", "D750") == ["tiny"]
    assert groups(corpus, "search_groups", "menagerie") == ["zoo0"]


def test_the_command_prints_the_macros_rows_under_the_tables_topic_numbers(corpus):
    """github.com/bmabey/pyLDAvis/issues/127"""
    output = command(corpus, "search", "New", "York", "tiger").stdout
    ranking, *senses = listed(output)
    assert ranking == groups(corpus, "search_groups", "newyork tiger")[:10]
    headings = re.findall(r"^Topic (\d+) \((.*)\)", output, re.MULTILINE)
    assert len(headings) == 3
    for (topic, label), experts in zip(headings, senses, strict=True):
        assert query(corpus, "select label from topics where topic = ?", topic) == [(label,)]
        main = "select topic from group_topics where group_id = ? and rank = 1"
        assert query(corpus, main, experts[0]) == [(int(topic),)]
        assert query(
            corpus,
            "select topic from topic_tags where tag = ? and topic_probability > 0.9",
            label.split(", ")[0],
        ) == [(int(topic),)]


def test_names_stay_text_and_nothing_heavy_is_imported(corpus):
    done = command(corpus, "search", "lion", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "[bold]Tom's[/bold]" in done.stdout
    assert "\x1b" not in done.stdout
    imported = set(re.findall(r"\| +([a-z][\w.]+)", done.stderr))
    assert "duckdb" in imported
    # Typer itself loads pydantic, but the settings' models must stay unbuilt.
    assert not imported & {"dagster", "numba", "numpy", "polars", "flickr_assets.settings"}


def test_an_unknown_word_gets_near_spellings_and_the_rest_is_searched(corpus):
    output = command(corpus, "search", "girafe", "taxi", "--limit", "2").stdout
    assert "Did you mean: giraffe?" in output
    assert [group[:4] for group in listed(output)[0]] == ["city", "city"]


def test_a_user_is_offered_the_group_of_their_subject_that_they_lack(corpus):
    (found,) = listed(command(corpus, "recommend", "--user", "jets-fan4").stdout)
    assert found[0] == "jets1"
    assert not {"jets0", "jets2"} & set(found)


def test_a_photo_is_offered_groups_of_its_subject_that_it_is_not_in(corpus):
    (found,) = listed(command(corpus, "recommend", "--photo", "city-0-1-0").stdout)
    # Its owner shares with city2 already, and not with city1.
    assert found[:2] == ["city2", "city1"]
    assert "city0" not in found


def test_without_tags_search_uses_names_and_says_so(untagged):
    output = command(untagged, "search", "fish eye").stdout
    assert listed(output)[0] == ["g1"]
    assert "no topics" in output


def test_without_tags_common_members_come_above_popularity(untagged):
    rows = query(untagged, "select group_id, member_overlap from recommend_for_user('a')")
    assert rows == [("g1", pytest.approx(2 / 3)), ("g2", 0)]
    assert groups(untagged, "recommend_for_photo", "0a") == ["g1", "g2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search", "?!"], "punctuation"),
        (["search", "a " * 51], "at most 50"),
        (["recommend"], "either --user"),
        (["recommend", "--user", "o'nobody"], "No photo has the user id"),
    ],
)
def test_bad_requests_get_one_clear_message(corpus, arguments, message):
    done = command(corpus, *arguments)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr
