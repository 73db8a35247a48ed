import pytest

from flickr_assets.simulator import presets
from flickr_assets.simulator.api import Quirks
from flickr_assets.simulator.server import serve
from tests.crawl.helpers import Rig


@pytest.fixture
def rig(only_loopback, monkeypatch, tmp_path):
    """A small simulated Flickr with pages of ten, and a folder that follows its three groups."""
    with serve(presets.tiny(), Quirks(largest_page=10)) as flickr:
        monkeypatch.setenv("FLICKR_API_KEY", flickr.api_key)
        flickr.faults.hang_seconds = 0.01
        yield Rig(flickr, tmp_path / "dätä [1]")
