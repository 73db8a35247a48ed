"""A user's SQL files become assets, and their mistakes stop nothing else."""

import pytest

from flickr_assets.importers.store import import_files
from flickr_assets.orchestration.graph import load_graph
from tests.helpers import build, query, write_csv

BUSY = """\
-- One row per member.
-- key: user_id
-- column photo_count: Their photos,
--   in any group.
-- check: photo_count < {limit}
select user_id, count(*) as photo_count, max(title) as last_title from photos group by all;
"""


@pytest.fixture
def models(folder, tmp_path):
    rows = [{"id": n, "owner": f"u{n % 2}", "title": f"t{n}"} for n in range(1, 6)]
    import_files(folder, [write_csv(tmp_path / "few.csv", rows)])
    (folder.models / "checks").mkdir(parents=True)
    return folder.models


def test_a_model_gets_a_table_comments_and_lineage(folder, models):
    (models / "busy.sql").write_text(BUSY.format(limit=9))
    build(folder, ["busy"])
    assert query(folder, "from busy") == [("u0", 2, "t4"), ("u1", 3, "t5")]
    comments = dict(
        query(folder, "select column_name, comment from duckdb_columns() where table_name = 'busy'")
    )
    assert comments["photo_count"] == "Their photos, in any group."
    assert "owner" in comments["user_id"]
    assert query(folder, "select upstream_asset from asset_lineage where asset = 'busy'") == [
        ("photos",)
    ]
    sources = (
        "select source_table, source_column from column_lineage where column_name = 'last_title'"
    )
    assert query(folder, sources) == [("photos", "title")]
    assert [c.privacy for c in load_graph(folder).tables["busy"].columns] == [
        "user_id",
        "none",
        "personal",
    ]


def test_a_failed_check_shows_offenders_and_keeps_the_last_good_table(folder, models):
    (models / "busy.sql").write_text(BUSY.format(limit=9))
    build(folder, ["busy"])
    (models / "busy.sql").write_text(BUSY.format(limit=3).replace("max(", "min("))
    (error,) = (e.result.error for e in build(folder, ["busy"], may_fail=True) if e.result.error)
    assert "1 offending rows" in error and "u1" in error
    assert query(folder, "select last_title from busy") == [("t4",), ("t5",)]


def test_a_broken_model_keeps_its_last_good_table_too(folder, models):
    (models / "busy.sql").write_text(BUSY.format(limit=9))
    build(folder, ["busy"])
    (models / "busy.sql").write_text("select nothing from photos")
    build(folder, ["busy"], may_fail=True)
    assert query(folder, "select count(*) from busy") == [(2,)]


def test_a_warning_is_recorded_without_failing(folder, models):
    (models / "checks" / "tagged.sql").write_text(
        "-- table: photo_tags\n-- severity: warn\nfrom photos anti join photo_tags using (photo_id)"
    )
    (tags,) = (e.result for e in build(folder, ["photo_tags"]) if e.result.asset == "photo_tags")
    assert tags.offences["tagged"].startswith("5 offending rows")


def test_each_mistake_is_named_on_its_own_model(folder, models):
    mistakes = {
        "typo": ("select from where", "does not parse"),
        "two": ("select 1; select 2", "exactly one query"),
        "writes": ("drop table photos", "exactly one query"),
        "no_table": ("from fotos", "fotos"),
        "no_column": ("select colour from photos", "colour"),
        "bad_key": ("-- key: id\nselect 1 as n", "column id"),
        "reads_file": ("from read_csv('labels.csv')", "not files"),
        "open_pivot": ("from (pivot photos on license)", "name a pivot's values"),
        "loop": ("from loop", "loop -> loop"),
        "reads_broken": ("from typo", "typo"),
        "photos": ("select 1", "rename"),
        "My Model": ("select 1", "lower-case"),
        "checks/lost": ("select 1", "table: NAME"),
        "checks/early": ("-- table: photos\nfrom user_sharing", "made later"),
    }
    for name, (text, _) in mistakes.items():
        (models / f"{name}.sql").write_text(text)
    problems = [step.problem for step in load_graph(folder).steps.values() if step.problem]
    assert len(problems) == len(mistakes)
    for name, (_, cause) in mistakes.items():
        start = f"{name.removeprefix('checks/')}.sql: "
        assert any(problem.startswith(start) and cause in problem for problem in problems), name


@pytest.mark.parametrize("check", ["\n-- check: n > 9", "--  Check : n > 9 -- or it is too few"])
def test_a_check_counts_however_it_is_spaced_or_spelt(folder, models, check):
    (models / "mine").mkdir()
    (models / "mine" / "few.SQL").write_text(
        f"-- One row.\n-- section: a b\n{check}\nselect 1 as n"
    )
    (error,) = (e.result.error for e in build(folder, ["few"], may_fail=True) if e.result.error)
    assert "1 offending rows" in error
    assert load_graph(folder).steps["few"].section == "your_models"


def test_a_model_may_hold_intervals_and_a_pivot_with_named_values(folder, models):
    (models / "wide.sql").write_text(
        "select *, interval 1 day as span"
        " from (pivot (select user_id from photos) on user_id in ('u0', 'u1') using count(*))"
    )
    build(folder, ["wide"])
    assert query(folder, "select u0, u1, span::varchar from wide") == [(2, 3, "1 day")]
