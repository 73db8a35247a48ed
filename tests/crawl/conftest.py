import socket

import pytest

from flickr_assets.settings.crawl import is_loopback
from flickr_assets.simulator import presets
from flickr_assets.simulator.api import Quirks
from flickr_assets.simulator.server import serve
from tests.crawl.helpers import Rig


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path):
    """No test can reach another host, use a real key or touch the user's rate limiter."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        assert is_loopback(f"http://{host}"), f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.delenv("FLICKR_API_KEY", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def rig(only_loopback, monkeypatch, tmp_path):
    """A small simulated Flickr with pages of ten, and a folder that follows its three groups."""
    with serve(presets.tiny(), Quirks(largest_page=10)) as flickr:
        monkeypatch.setenv("FLICKR_API_KEY", flickr.api_key)
        flickr.faults.hang_seconds = 0.01
        yield Rig(flickr, tmp_path / "dätä [1]")
