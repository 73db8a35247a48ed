"""Writing a site among other people's files."""

import json
import shutil

import pytest

from flickr_assets.errors import UserError
from flickr_assets.explorer.publishing import MANIFEST, publish

FIRST = {"index.html": b"one", "group-a.html": b"a", "photos/a.jpg": b"pixels"}
SECOND = {"index.html": b"two", "group-b.html": b"b"}


def held(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


def test_stale_files_go_and_others_stay(tmp_path):
    publish(tmp_path, FIRST.items())
    mine = {"CNAME": b"mine", "group-mine.html": b"mine", "photos/mine.jpg": b"mine"}
    for name, content in mine.items():
        (tmp_path / name).write_bytes(content)
    publish(tmp_path, SECOND.items())
    assert held(tmp_path) == SECOND | mine


@pytest.mark.parametrize("name", ["index.html", "group-a.html", "group-b.html"])
def test_a_foreign_or_edited_file_stops_everything(tmp_path, name):
    publish(tmp_path, FIRST.items())
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(UserError, match=f"{name} was not written by the explorer"):
        publish(tmp_path, SECOND.items())
    assert held(tmp_path) == FIRST | {name: b"mine"}


def test_a_file_or_link_in_the_way_is_left_alone(tmp_path):
    (tmp_path / "photos").write_bytes(b"mine")
    (tmp_path / "index.html").symlink_to("photos")
    with pytest.raises(UserError, match="and 1 more"):
        publish(tmp_path, FIRST.items())
    with pytest.raises(UserError, match="is a file"):
        publish(tmp_path / "photos", FIRST.items())
    assert held(tmp_path) == {"photos": b"mine", "index.html": b"mine"}


def test_an_interrupted_site_is_finished_by_the_next(tmp_path, monkeypatch):
    publish(tmp_path, FIRST.items())
    copy = shutil.copyfile

    def fill_the_disk(source, target):
        if source.read_bytes() == b"b":
            raise OSError("No space left on device")
        copy(source, target)

    monkeypatch.setattr(shutil, "copyfile", fill_the_disk)
    with pytest.raises(OSError):
        publish(tmp_path, SECOND.items())
    assert held(tmp_path) == FIRST | {"index.html": b"two"}
    publish(tmp_path, [("index.html", b"three")])
    assert held(tmp_path) == {"index.html": b"three"}


def test_a_manifest_reaches_nothing_outside_its_folder(tmp_path):
    out = tmp_path / "site"
    publish(out, FIRST.items())
    (tmp_path / "kept").write_bytes(FIRST["index.html"])
    listed = json.loads((out / MANIFEST).read_text())
    outside = dict.fromkeys(("../kept", str(tmp_path / "kept")), listed["index.html"])
    (out / MANIFEST).write_text(json.dumps(listed | outside))
    publish(out, SECOND.items())
    assert (tmp_path / "kept").exists()

    (out / MANIFEST).write_text("[")
    with pytest.raises(UserError, match="is damaged"):
        publish(out, FIRST.items())
