"""The demo keeps clear of real data and real keys, and leaves no address behind."""

import os

import polars as pl
import pytest

from flickr_assets.cli.demo import demo, pointed_at
from flickr_assets.errors import UserError
from flickr_assets.simulator import presets
from flickr_assets.storage.folder import DataFolder
from tests.helpers import command, query

URL = "http://127.0.0.1:8765/services/rest/"
OWN = "seed = 7\n\n[crawl]\n# Mine.\ncalls_per_hour = 100\n\nretry_seconds = 2\n[schedule]\n"


@pytest.fixture
def simulated(tmp_path):
    return DataFolder(tmp_path / "demo").create(simulated=True)


def test_a_folder_of_real_data_is_refused_and_left_alone(tmp_path, monkeypatch):
    real = DataFolder(tmp_path).create()
    before = sorted(tmp_path.rglob("*"))
    monkeypatch.setenv("FLICKR_ASSETS_DATA", str(real.root))
    with pytest.raises(UserError, match="holds real data"):
        demo()
    assert sorted(tmp_path.rglob("*")) == before


def test_the_users_key_and_settings_come_back_even_after_a_failure(simulated, monkeypatch):
    monkeypatch.setenv("FLICKR_API_KEY", "real")
    simulated.settings_file.write_text(OWN)
    with pytest.raises(KeyboardInterrupt), pointed_at(simulated, URL, "simulated"):
        during = simulated.settings()
        assert (during.seed, during.crawl.api_url, during.crawl.calls_per_hour) == (7, URL, 0)
        assert os.environ["FLICKR_API_KEY"] == "simulated"
        raise KeyboardInterrupt
    assert os.environ["FLICKR_API_KEY"] == "real"
    assert simulated.settings_file.read_text() == OWN


def test_the_simulators_address_is_never_written_to_the_settings(simulated, monkeypatch):
    monkeypatch.delenv("FLICKR_API_KEY", raising=False)
    with pointed_at(simulated, URL, "simulated"):
        assert "127.0.0.1" not in simulated.settings_file.read_text()
    assert "FLICKR_API_KEY" not in os.environ


def test_the_demo_fills_every_table_and_says_that_it_is_simulated(demo_folder):
    empty = query(demo_folder, "select table_name from duckdb_tables() where estimated_size = 0")
    assert empty == []
    assert query(demo_folder, "select is_simulated from warehouse_info") == [(True,)]
    assert "simulated" in command(demo_folder, "status").stdout.splitlines()[0]


def test_the_demo_crawls_what_the_world_holds(demo_folder):
    world = presets.demo()
    followed = world.pools.filter(pl.col("group_id").is_in(world.group_ids))
    held = "select group_id, photo_id from pool_photos natural join groups where is_partition"
    assert set(query(demo_folder, held)) == set(followed.select("group_id", "photo_id").rows())
    relations = query(
        demo_folder, "select count(*) from feature_matrices where relation = 'visual'"
    )
    assert relations == [(len(world.group_ids),)]
