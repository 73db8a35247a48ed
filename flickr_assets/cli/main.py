"""The `flickr-assets` command: finds the subcommand, and words errors."""

import gc
import os
import sys
from pkgutil import resolve_name

import typer

from flickr_assets.cli.output import print_error
from flickr_assets.errors import UserError

# In the order of the help text.
COMMANDS = {
    "demo": "demo:demo",
    "import": "imports:import_",
    "add": "add:add",
    "remove": "add:remove",
    "crawl": "crawl:crawl",
    "run": "run:run",
    "status": "status:status",
    "sql": "sql:sql",
    "search": "search:search",
    "recommend": "recommend:recommend",
    "suggest-tags": "suggest:suggest_tags",
    "explore": "explore:explore",
    "export": "export:export",
    "purge": "purge:purge",
    "ui": "ui:ui",
    "settings": "settings:settings",
}


def build_app(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback()
    def flickr_assets() -> None:
        """Understand Flickr groups: sharing statistics, themes, topics and tag suggestions."""

    for name in names:
        app.command(name)(resolve_name(f"flickr_assets.cli.{COMMANDS[name]}"))
    return app


def main() -> None:
    # Loading only the command that was asked for keeps quick commands quick.
    names = [name for name in sys.argv[1:2] if name in COMMANDS] or list(COMMANDS)
    # Searching the libraries' many long-lived objects for garbage took a tenth of a short run.
    gc.set_threshold(100_000)
    try:
        build_app(names)()
    except BrokenPipeError:
        os._exit(1)
    except (UserError, OSError) as error:
        print_error(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()
