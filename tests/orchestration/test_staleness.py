"""A run recomputes what a change reaches, and nothing else."""

import shutil

import pytest

from flickr_assets.analysis.themes import steps as theme_steps
from flickr_assets.importers.store import import_files
from flickr_assets.orchestration import code_version, group_work
from flickr_assets.orchestration.freshness import State
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, query, write_csv, write_settings
from tests.orchestration.helpers import computed, import_groups, themed_rows

CURVES = "select * from modularity_curves order by all"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("built")
    folder = DataFolder(directory / "data").create()
    import_groups(folder, directory, north=themed_rows(1000, 60), south=themed_rows(2000, 45))
    build(folder)
    return folder


@pytest.fixture
def built(original, tmp_path):
    """A copy with new file times, at a path with spaces, accents and pattern characters."""
    path = tmp_path / "mes données [2] o'clock"
    shutil.copytree(original.root, path, symlinks=True, copy_function=shutil.copy)
    folder = DataFolder(path)
    assert all(group is None for _, group in computed(build(folder)))
    return folder


def add_photos(folder, tmp_path, group):
    import_files(folder, [write_csv(tmp_path / "more.csv", themed_rows(9000, 6))], group=group)


def test_nothing_is_stale_after_a_run_or_in_a_moved_folder(built, tmp_path):
    moved = DataFolder(built.root.rename(tmp_path / "elsewhere"))
    assert State(moved).stale_steps() == []
    assert build(moved) == []
    assert query(moved, "select count(*) from photos") == [(105,)]


def test_new_photos_recompute_their_group_alone(built, tmp_path):
    add_photos(built, tmp_path, "south")
    done = computed(build(built))
    assert {("factorizations", "south"), ("user_sharing", None), ("warehouse", None)} <= done
    assert "north" not in {group for _, group in done}


def test_an_updated_warehouse_equals_one_built_from_nothing(built, tmp_path):
    def contents():
        names = query(built, "select table_name from duckdb_tables() where schema_name = 'main'")
        return {
            name: query(built, f"from {name} order by all")
            for (name,) in names
            if name != "warehouse_info"
        }

    add_photos(built, tmp_path, "south")
    build(built)
    updated = contents()
    built.warehouse.resolve().unlink()
    assert computed(build(built)) == {("warehouse", None)}
    assert contents() == updated


def test_a_setting_recomputes_what_depends_on_it(built):
    write_settings(built, "[themes]\nmax_k = 3")
    assets = {asset for asset, _ in computed(build(built))}
    assert "factorizations" in assets and not assets & {"photos", "user_sharing", "plsa_topics"}
    assert query(built, "select max(k) from factorizations") == [(3,)]
    stored = "select distinct settings ->> '$.*' from result_lineage where asset = 'factorizations'"
    assert "3" in str(query(built, stored))


def test_a_change_deep_in_the_code_recomputes_what_imports_it(built, monkeypatch):
    read = code_version._read

    def edited(module):
        digest, imported = read(module)
        return digest + "!" * (module == "flickr_assets.algorithms.modularity"), imported

    monkeypatch.setattr(code_version, "_read", edited)
    monkeypatch.setattr(code_version, "source_digest", code_version.source_digest.__wrapped__)
    stale = State(built).stale_steps()
    assert "factorizations" in stale and "photos" not in stale


@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: bytes(len(content))])
def test_a_damaged_derived_file_is_rebuilt(built, damage):
    before = query(built, CURVES)
    for table in ("factorizations", "photos"):
        path = min((built.derived / "tables" / table).iterdir())
        path.write_bytes(damage(path.read_bytes()))
    assert {("factorizations", "north"), ("photos", None)} <= computed(build(built))
    assert query(built, CURVES) == before


def test_a_damaged_ledger_means_that_everything_is_rebuilt(built):
    before = query(built, CURVES)
    (built.derived / "ledger.sqlite").write_bytes(b"not a database" * 100)
    build(built)
    assert query(built, CURVES) == before


def test_a_failing_group_keeps_its_last_result_and_stops_no_other(built, monkeypatch):
    (step,) = (step for step in theme_steps.STEPS if step.name == "factorizations")
    resolve = group_work.resolve_name

    def failing(group):
        if group.id == "north":
            raise ArithmeticError("no luck")
        return resolve(step.function)(group)

    write_settings(built, "[themes]\nmax_k = 3")
    with monkeypatch.context() as patch:
        patch.setattr(
            group_work, "resolve_name", lambda n: failing if n == step.function else resolve(n)
        )
        build(built, may_fail=True)
    largest = "select group_id, max(k) from modularity_curves group by all order by all"
    assert query(built, largest) == [("north", 4), ("south", 3)]
    errors = "select asset, group_id, error from result_lineage where error is not null"
    assert query(built, errors) == [("factorizations", "north", "ArithmeticError: no luck")]

    assert "south" not in {group for _, group in computed(build(built))}
    assert query(built, largest) == [("north", 3), ("south", 3)]
