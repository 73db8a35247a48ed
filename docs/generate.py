"""Writes docs/reference from the program's own help, settings and tables: `make reference`."""

import tempfile
from pathlib import Path

from typer.testing import CliRunner

from flickr_assets.cli.main import COMMANDS, build_app
from flickr_assets.orchestration.graph import load_graph
from flickr_assets.settings import Settings
from flickr_assets.settings.listing import as_toml
from flickr_assets.storage.folder import DataFolder

REFERENCE = Path(__file__).with_name("reference")
NOTICE = "<!-- Written by `make reference`. Edit the source, not this page. -->"


def commands():
    yield "# Commands"
    app = build_app(list(COMMANDS))
    for name in COMMANDS:
        shown = CliRunner().invoke(
            app, [name, "--help"], prog_name="flickr-assets", terminal_width=100
        )
        yield f"## {name}\n\n```text\n{shown.output.rstrip()}\n```"


def settings():
    yield "# Settings"
    yield (
        "These are the defaults. To change one, copy it with its section heading into "
        "`settings.toml` in the data folder.\n`flickr-assets settings` prints the values in force."
    )
    yield f"```toml\n{as_toml(Settings())}```"


def tables():
    yield "# Tables"
    yield "Ids are text, times are UTC, and NULL means unknown. Key columns are in bold."
    with tempfile.TemporaryDirectory() as empty:
        steps = load_graph(DataFolder(empty)).steps.values()
    sections = {}
    for step in steps:
        for table in step.tables:
            if not table.is_internal:
                sections.setdefault(step.section, {})[table.name] = step, table
    yield "| Section | Tables |\n|---|---|\n" + "\n".join(
        f"| {section} | {', '.join(f'[{name}](#{name})' for name in sorted(held))} |"
        for section, held in sorted(sections.items())
    )
    for _, held in sorted(sections.items()):
        for name, (step, table) in sorted(held.items()):
            yield f"## {name}\n\n{table.description} Asset: `{step.name}`."
            rows = (column_row(column, column.name in table.key) for column in table.columns)
            yield "| Column | Type | Meaning |\n|---|---|---|\n" + "\n".join(rows)


def column_row(column, is_key):
    name = f"**{column.name}**" if is_key else column.name
    meaning = column.description.replace("|", r"\|")
    return f"| {name} | {column.type} | {meaning} |"


def pages():
    return {
        REFERENCE / f"{page.__name__}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for page in (commands, settings, tables)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
