"""Fixtures for every test. Nothing here reaches beyond the test's own folders and loopback."""

import os

import pytest
from hypothesis import settings

from flickr_assets.storage.folder import DataFolder
from tests import helpers

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_environment(tmp_path_factory):
    for name in ("FLICKR_API_KEY", "FLICKR_ASSETS_DATA", "DAGSTER_HOME"):
        os.environ.pop(name, None)
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture
def folder(tmp_path):
    """An empty data folder whose work runs in the test's own process."""
    made = DataFolder(tmp_path / "data").create()
    helpers.write_settings(made, "")
    return made


@pytest.fixture
def build():
    return helpers.build
