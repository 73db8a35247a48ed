"""The `suggest-tags` command."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from flickr_assets.cli.options import Data

# A spreadsheet runs a cell that starts with one of these, or with its full-width form.
_FORMULA_START = r"^\s*[=+\-@＝＋－＠]"


def suggest_tags(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Photos, in any format that `import` reads.")
    ],
    group: Annotated[
        str, typer.Option(metavar="ID", help="The group whose tagging habits are drawn on.")
    ],
    images: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The photos' images, with their ids in the file names."),
    ] = None,
    vectors: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The photos' vectors, of the kind that the group has."),
    ] = None,
    data: Data = None,
) -> None:
    """Suggest ten tags for each photo in a file, as CSV: photo_id, rank, tag, score.

    Uses whatever a photo has: owner, time, title, pixels, and tags, which count as already typed
    and are not suggested again. The score estimates the chance that the owner would use the tag.
    Nothing is stored.

    Example: flickr-assets suggest-tags --group yosemite new-photos.csv
    """
    # Collecting while the libraries load would cost a tenth of the command's time.
    gc.disable()
    import polars as pl

    from flickr_assets import suggestions

    gc.freeze()
    gc.enable()
    found = suggestions.suggest_tags(file, group, data=data, images=images, vectors=vectors)
    texts = pl.col("photo_id", "tag").str.replace_all(r"\p{Cc}", "\ufffd")
    safe = found.with_columns(texts.str.replace(_FORMULA_START, "'$0"))
    sys.stdout.buffer.write(safe.write_csv().encode())
