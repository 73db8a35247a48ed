"""The manual's examples run on the demo, its links lead somewhere, and its references are fresh."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import typer

from docs import generate
from flickr_assets.cli.main import COMMANDS, build_app
from flickr_assets.settings import Settings
from flickr_assets.storage.folder import DataFolder
from tests.helpers import build, query

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language, but=()):
    found = [page for page in PAGES if blocks(page, language) and page.name not in but]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.stem)


@pytest.fixture
def demo_copy(demo_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return DataFolder(shutil.copytree(demo_folder.root, tmp_path / "data", symlinks=True))


@pages_with("sql", but=["own-models.md"])
def test_queries_return_rows(page, demo_folder):
    for text in blocks(page, "sql"):
        assert query(demo_folder, text), text


def test_the_example_model_and_check_become_a_table(demo_copy):
    model, check = blocks(ROOT / "docs" / "own-models.md", "sql")
    (demo_copy.models / "checks").mkdir(parents=True)
    (demo_copy.models / "busy_members.sql").write_text(model)
    (demo_copy.models / "checks" / "known.sql").write_text(check)
    events = build(demo_copy, ["busy_members"])
    (result,) = (event.result for event in events if event.result.asset == "busy_members")
    assert result.offences["known"] == ""
    assert query(demo_copy, "select min(photo_count) >= 10 from busy_members") == [(True,)]


# The example in images.md downloads a model.
@pages_with("python", but=["images.md"])
def test_python_runs(page, demo_copy):
    exec("\n".join(blocks(page, "python")), {})


@pages_with("toml")
def test_settings_are_accepted(page):
    for text in blocks(page, "toml"):
        Settings.model_validate(tomllib.loads(text))


def test_every_command_line_parses():
    commands = typer.main.get_command(build_app(list(COMMANDS))).commands
    text = "\n".join(page.read_text("utf-8") for page in PAGES).replace("\\\n", "")
    lines = re.findall(
        r"^\s*(?:Example: |\$ )?(?:\.venv/bin/)?flickr-assets ([^>|\n]+)", text, re.M
    )
    assert {line.split()[0] for line in lines} == set(COMMANDS)
    for line in lines:
        name, *arguments = shlex.split(line, comments=True)
        commands[name].make_context(name, arguments)


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text("utf-8")):
            name, _, anchor = target.partition("#")
            linked = page.parent / name if name else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
                anchors = {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}
                assert anchor in anchors, f"{page.name}: {target}"


def test_the_references_are_fresh():
    for path, text in generate.pages().items():
        assert path.read_text("utf-8") == text, "Run `make reference`."
