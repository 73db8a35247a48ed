import random
from itertools import product
from string import ascii_lowercase

import pytest

from flickr_assets.analysis.topics.steps import STEPS
from tests.helpers import build, query, write_settings
from tests.topics.helpers import SUBJECTS, add, analysed, photo, subject_photos, whole_corpus

PUBLISHED = [table.name for step in STEPS for table in step.tables if not table.is_internal]
WORDS = ["".join(letters) for letters in product(ascii_lowercase, repeat=2)]


def main_topics(folder):
    return dict(query(folder, "select group_id, main_topic from group_topic_profiles"))


def test_each_subject_becomes_one_topic(corpus):
    topics = query(corpus, "select top_tags[:8] from topics")
    assert sorted(sorted(tags) for (tags,) in topics) == sorted(map(sorted, SUBJECTS.values()))
    assert query(corpus, "select topic_count from topic_count_curve where is_best") == [(4,)]
    assert not query(corpus, "from topics where contains(label, 'tiger')")


@pytest.mark.parametrize(
    "sums",
    [
        "select sum(prevalence) from topics",
        "select sum(probability) from topic_tags group by topic",
        "select sum(probability) from group_topics group by group_id",
        "select sum(probability) from user_topics group by user_id",
    ],
)
def test_distributions_sum_to_one(corpus, sums):
    assert {round(total, 9) for (total,) in query(corpus, sums)} == {1}


def test_specialists_have_one_relevant_topic_and_the_catch_all_has_four(corpus):
    counts = dict(query(corpus, "select group_id, relevant_topic_count from group_topic_profiles"))
    assert counts.pop("anything") == 4
    assert set(counts.values()) == {1}


def test_a_tiny_group_is_folded_in_and_listed_after_the_trained_experts(corpus):
    topics = main_topics(corpus)
    assert topics["tiny"] == topics["garden0"]
    assert query(corpus, "select group_id from group_topic_profiles where not is_trained") == [
        ("tiny",)
    ]
    experts = query(
        corpus, "select group_id from topic_experts where topic = ? order by rank", topics["tiny"]
    )
    assert sorted(experts[:3]) == [("garden0",), ("garden1",), ("garden2",)]
    assert experts[-1] == ("tiny",)


def test_groups_of_a_subject_are_similar_and_form_one_cluster(corpus):
    similar = query(
        corpus, "select similar_group_id from similar_groups where group_id = 'jets1' order by rank"
    )
    assert sorted(similar[:2]) == [("jets0",), ("jets2",)]
    assert similar[2] == ("anything",)
    clusters = query(
        corpus,
        "select distinct topic from group_topic_profiles join group_clusters using (cluster)"
        " where group_id like 'jets%'",
    )
    assert clusters == [(main_topics(corpus)["jets0"],)]


def test_groups_that_mix_the_same_two_topics_form_a_cluster_of_their_own(tmp_path):
    mixed = [
        row | {"group": f"mixed{row['group'][-1]}", "group_name": "Mixed"}
        for row in subject_photos()
        if row["group"].startswith(("zoo", "city"))
    ]
    folder = analysed(tmp_path, subject_photos() + mixed)
    topics = main_topics(folder)
    pairs = query(
        folder, "select topic, second_topic, group_count from group_clusters where second_topic > 0"
    )
    assert pairs == [(*sorted([topics["zoo0"], topics["city0"]]), 3)]


def test_a_user_has_the_topic_of_their_tags(corpus):
    found = query(
        corpus, "select topic from user_topics where user_id = 'city-fan3' and probability > 0.9"
    )
    assert found == [(main_topics(corpus)["city0"],)]


def test_row_order_does_not_change_any_table(corpus, tmp_path):
    """github.com/MaartenGr/BERTopic/issues/461"""
    photos = whole_corpus()
    random.Random(5).shuffle(photos)
    shuffled = analysed(tmp_path, photos)
    for table in PUBLISHED:
        assert query(shuffled, f"from {table}") == query(corpus, f"from {table}") != []


def test_one_prolific_tagger_makes_no_topic(tmp_path):
    tags = [*WORDS[:30], "lion", "taxi", "rose"]
    groups = ["zoo0", "city1", *(f"mine{number}" for number in range(8))]
    flood = [
        photo(f"flood{n}", group, "prolific", tags) for n, group in product(range(200), groups)
    ]
    folder = analysed(tmp_path, subject_photos() + flood)
    topics = query(folder, "select top_tags[:8] from topics")
    assert sorted(sorted(tags) for (tags,) in topics) == sorted(map(sorted, SUBJECTS.values()))


def test_a_lasting_id_follows_a_topic_whose_number_changes(tmp_path):
    folder = analysed(tmp_path, subject_photos())
    identities = (
        "select tag, topic, lasting_id from topic_tags join topics using (topic)"
        " where topic_probability > 0.9"
    )
    before = {tag: (topic, lasting) for tag, topic, lasting in query(folder, identities)}

    add(folder, subject_photos({"sea": WORDS[:8], "shore": WORDS[:8]}), "more")
    build(folder, ["search_index"])
    after = {tag: (topic, lasting) for tag, topic, lasting in query(folder, identities)}
    assert after["aa"] == (1, 5)
    assert all(after[tag][1] == lasting for tag, (_, lasting) in before.items())
    assert any(after[tag][0] != topic for tag, (topic, _) in before.items())
    assert not build(folder, ["search_index"])


@pytest.mark.parametrize("subjects", [["zoo"], ["zoo", "city"]])
@pytest.mark.parametrize("owner", ["me", ""])
def test_a_group_or_two_with_one_owner_or_none_still_have_topics(tmp_path, subjects, owner):
    photos = subject_photos({name: SUBJECTS[name] for name in subjects}, groups_each=1)
    folder = analysed(tmp_path, [row | {"owner": owner} for row in photos])
    assert sorted(main_topics(folder).values()) == list(range(1, len(subjects) + 1))


def test_settings_fix_the_number_of_topics_and_stop_tags(tmp_path):
    folder = analysed(
        tmp_path, subject_photos(), '[topics]\ntopic_count = 2\nstop_tags = ["New York"]'
    )
    assert query(folder, "select count(*) from topics") == [(2,)]
    assert not query(folder, "from topic_tags where tag = 'newyork'")
    assert query(folder, "select group_id[:4] from search_groups('newyork')") == [("city",)] * 3


def test_the_papers_recipe_counts_photos_and_names_the_filter_that_leaves_nothing(tmp_path):
    folder = analysed(tmp_path, subject_photos())
    write_settings(folder, '[topics]\nrecipe = "paper"')
    events = {event.result.asset: event.result for event in build(folder, ["search_index"])}
    assert "150 distinct tags" in events["plsa_topics"].reason

    rich = [photo(f"rich{n}", "rich", f"owner{n}", [*WORDS[:150], "2008"]) for n in range(2)]
    add(
        folder,
        rich + [photo(f"more{n}", "rich", "owner0", ["aa", "mine"]) for n in range(100)],
        "rich",
    )
    build(folder, ["search_index"])
    top = query(folder, "select tag, probability, count(*) over () from topic_tags order by rank")[
        0
    ]
    assert top == ("aa", pytest.approx(102 / 400), 150)
