"""Fixtures for every test. Nothing here reaches beyond the test's own folders and loopback."""

import os
import shutil
import socket

import pytest
from filelock import FileLock
from hypothesis import settings

from flickr_assets.settings.crawl import is_loopback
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


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path):
    """No test can reach another host, or share a rate limiter with another."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        assert is_loopback(f"http://{host}"), f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory, worker_id):
    """A finished demo, made once for all test processes. Copy it before changing it."""
    if ready := os.environ.get("FLICKR_TEST_DEMO"):
        return DataFolder(ready)
    base = tmp_path_factory.getbasetemp()
    shared = base if worker_id == "master" else base.parent
    with FileLock(shared / "demo.lock"):
        if not (shared / "demo.txt").exists():
            finished = helpers.command(DataFolder(shared / "demo"), "demo")
            assert finished.returncode == 0, finished.stderr
            (shared / "demo.txt").write_text(finished.stdout)
    return DataFolder(shared / "demo")


@pytest.fixture
def folder(tmp_path):
    """An empty data folder whose work runs in the test's own process."""
    made = DataFolder(tmp_path / "data").create()
    helpers.write_settings(made, "")
    return made


@pytest.fixture
def build():
    return helpers.build


@pytest.fixture(scope="session")
def browser():
    """A real Chromium, in which no name resolves, so that only 127.0.0.1 can be reached."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Browser tests need Chromium on the PATH: `apt-get install chromium`.")
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)
