"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help="The data folder. Default: FLICKR_ASSETS_DATA, or else data/.",
        show_default=False,
    ),
]
