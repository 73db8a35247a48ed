"""The server and the command."""

import os
import pty
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from flickr_assets.explorer.links import group_page, group_page_url
from tests.explorer.helpers import HOSTILE, each, serving
from tests.helpers import COMMAND, build, command, write_csv


def get(port, path, **headers):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_served_pages_show_every_local_image_and_copy_none(reader, odd_copy):
    with serving(odd_copy) as server:
        page = reader.open(server.url, group_page(HOSTILE))
        page.locator(".photo img").first.scroll_into_view_if_needed()
        assert page.locator(".photo img").first.evaluate("it => it.decode().then(() => true)")
        assert all(each(page, ".photo", "it.querySelector('img') !== null"))
        page = reader.open(server.url, "#q=newyork")
        page.get_by_text("Groups for newyork").wait_for()
        assert all(get(server.server_port, f"/{name}")[0] == 200 for name in server.files)
    assert not list(odd_copy.site.rglob("*.jpg"))


def test_only_the_sites_files_are_given_out(odd_copy):
    with serving(odd_copy) as server:
        port = server.server_port
        (odd_copy.site / "stray.html").write_text("stray")
        assert server.server_address[0] == "127.0.0.1"
        for path in (
            *("/../settings.toml", "/%2e%2e/settings.toml", "/photos/../../flickr.duckdb"),
            *(f"/{odd_copy.settings_file}", "/assets/", "/stray.html", "/.flickr-assets-site.json"),
        ):
            assert get(port, path)[0] == 404, path
        assert get(port, "/", Host=f"localhost:{port}")[0] == 200
        assert get(port, "/", Host=f"elsewhere.invalid:{port}")[0] == 403


def test_the_server_follows_new_builds_and_outlives_its_files(odd_copy, tmp_path):
    with serving(odd_copy) as server:
        path = "/" + group_page_url("later").rpartition("/")[2]
        assert get(server.server_port, path)[0] == 404
        file = write_csv(tmp_path / "later.csv", [{"photo_id": "7", "user_id": "1@N00"}])
        assert command(odd_copy, "import", file).returncode == 0
        build(odd_copy, ["groups"])
        assert b"<h1>later</h1>" in get(server.server_port, path)[1]

        with odd_copy.lock("build"):
            shutil.rmtree(odd_copy.site)
            assert get(server.server_port, "/")[0] == 404
        assert get(server.server_port, "/")[0] == 200


@pytest.mark.parametrize("is_terminal", [False, True])
def test_the_command_serves_and_opens_a_browser_only_on_a_terminal(odd_copy, is_terminal):
    ours, theirs = pty.openpty() if is_terminal else os.pipe()
    with (
        subprocess.Popen(
            [COMMAND, "explore", "--port", "0", "--data", odd_copy.root],
            stdin=theirs if is_terminal else subprocess.DEVNULL,
            stdout=theirs,
            env=os.environ | {"BROWSER": "echo opened %s"},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
        ) as process,
        os.fdopen(ours) as output,
    ):
        os.close(theirs)
        try:
            url = output.readline().split()[4]
            port = int(url.rstrip("/").rpartition(":")[2])
            assert get(port, "/")[0] == 200
            if is_terminal:
                assert output.readline().strip() == f"opened {url}"
            else:
                taken = command(odd_copy, "explore", "--port", port)
                assert taken.returncode == 1 and "--port" in taken.stderr
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        assert is_terminal or output.read() == ""


def test_without_a_warehouse_the_command_names_the_next_step(folder):
    refused = command(folder, "explore", "--port", 0)
    assert refused.returncode == 1 and "flickr-assets run" in refused.stderr


def test_links_are_light_to_import():
    check = "import sys, flickr_assets.explorer.links; sys.exit('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
