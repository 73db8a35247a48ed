"""The `explore` command."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from flickr_assets.cli.options import Data
from flickr_assets.cli.output import plain
from flickr_assets.explorer.links import DEFAULT_PORT
from flickr_assets.storage.folder import DataFolder


def explore(
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Write a static site here, in place of serving it. Other files are left alone.",
            show_default=False,
        ),
    ] = None,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Let --out write photos that are not public.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on loopback; 0 takes any free one.")
    ] = DEFAULT_PORT,
    data: Data = None,
) -> None:
    """See groups, themes, topics and sharing in a browser.

    Serves the explorer on loopback, and on a terminal opens it. With --out, writes the same pages
    as a site that works from a file or from any web host.

    Example: flickr-assets explore --out site
    """
    folder = DataFolder(data).require()
    if out is None:
        _serve(folder, port)
    else:
        _write(folder, out.expanduser().resolve(), include_private)


def _write(folder: DataFolder, out: Path, include_private: bool) -> None:
    from flickr_assets.explorer.site import write_static_site

    names = write_static_site(folder, out, include_private=include_private)
    pages = sum(name.endswith(".html") for name in names)
    images = sum(name.endswith(".jpg") for name in names)
    print(f"Wrote {pages:,} pages, with copies of {images:,} images whose licences allow it.")
    print(plain(f"Open {out / 'index.html'}"))


def _serve(folder: DataFolder, port: int) -> None:
    import threading
    import webbrowser

    from flickr_assets.explorer.server import SiteServer

    with SiteServer(folder, port) as server, suppress(KeyboardInterrupt):
        print(f"The explorer is at {server.url} until you press Ctrl+C.", flush=True)
        if sys.stdin.isatty() and sys.stdout.isatty():
            # Some browsers hold their caller until they close.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
