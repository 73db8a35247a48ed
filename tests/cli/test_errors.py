"""Mistakes get one clear message, a non-zero exit and no traceback."""

import tomllib

import pytest

from flickr_assets.cli.main import COMMANDS, build_app
from flickr_assets.cli.output import plain, spreadsheet_safe
from flickr_assets.errors import UserError
from flickr_assets.settings import Settings
from flickr_assets.settings.listing import as_toml
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, command


def refusal(finished):
    assert finished.returncode == 1 and "Traceback" not in finished.stderr
    return finished.stderr


@pytest.mark.parametrize("arguments", [["run"], ["status"], ["sql", "select 1"]])
def test_a_folder_without_data_points_to_import_and_is_not_made(tmp_path, arguments):
    assert "flickr-assets import" in refusal(command(DataFolder(tmp_path / "typo"), *arguments))
    assert not (tmp_path / "typo").exists()


def test_bad_sql_is_named_and_the_warehouse_cannot_be_changed(folder):
    assert "flickr-assets run" in refusal(command(folder, "sql", "select 1"))
    build(folder, ["photos"])
    assert "fotos" in refusal(command(folder, "sql", "from fotos"))
    assert "read-only" in refusal(command(folder, "sql", "drop table photos"))


def test_an_unknown_group_is_refused(folder):
    assert "nowhere" in refusal(command(folder, "run", "--group", "nowhere"))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[themes]\nmaxk = 3", "themes.maxk: unknown setting"),
        ("seed = -1", "seed"),
        ('[schedule]\ndaily_at = "noon"', "schedule.daily_at"),
        ('[schedule]\ntimezone = "Mars/Olympus"', "schedule.timezone"),
        ("[schedule]\ndaily_at = 3", 'schedule.daily_at: write it as "03:00"'),
        ("seed =", "line 1"),
    ],
)
def test_a_mistake_in_the_settings_is_named(folder, text, named):
    folder.settings_file.write_text(text + "\n")
    with pytest.raises(UserError, match=named):
        folder.settings()


def test_the_printed_settings_read_back_as_the_same():
    assert Settings.model_validate(tomllib.loads(as_toml(Settings()))) == Settings()


def test_every_command_has_an_example():
    for found in build_app(list(COMMANDS)).registered_commands:
        assert f"flickr-assets {found.name}" in found.callback.__doc__.partition("Example")[2]


def test_text_drives_neither_terminal_nor_spreadsheet():
    assert plain("\x1b[2Jé\n") == "\\x1b[2Jé\\n"
    assert [spreadsheet_safe(v) for v in ("=1+1", " @x", -1, "a=b")] == ["'=1+1", "' @x", -1, "a=b"]
