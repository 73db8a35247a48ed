"""`python -m flickr_assets.simulator`: serve a world until interrupted, or left by its parent."""

import json
import os
import time
from contextlib import suppress
from typing import Annotated, Literal

import typer

from flickr_assets.simulator import presets
from flickr_assets.simulator.api import Quirks
from flickr_assets.simulator.server import serve


def main(
    world: Annotated[
        Literal["tiny", "demo", "lin", "negoescu", "one-group"], typer.Option(help="The preset.")
    ] = "demo",
    photos: Annotated[
        int, typer.Option(min=1, max=10_000_000, help="The size of `one-group`.")
    ] = 10_000,
    scale: Annotated[float, typer.Option(min=0.001, max=2, help="The size of `negoescu`.")] = 1.0,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the world and the faults.")] = 0,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free port.")] = 0,
    fault_rate: Annotated[
        float, typer.Option(min=0, max=1, help="The share of replies with a passing fault.")
    ] = 0.0,
    pool_depth: Annotated[
        int, typer.Option(min=1, help="Rows after which a pool's pages repeat.")
    ] = Quirks.pool_depth,
) -> None:
    """Serve a simulated Flickr on loopback. Prints its api_url, api_key and group_ids as JSON."""
    parent = os.getppid()
    match world:
        case "negoescu":
            chosen = presets.negoescu(scale, seed=seed)
        case "one-group":
            chosen = presets.one_group(photos, seed=seed)
        case _:
            chosen = getattr(presets, world)(seed=seed)
    try:
        with serve(chosen, Quirks(pool_depth=pool_depth), port=port) as flickr:
            flickr.faults.at_random(fault_rate, seed=seed)
            address = {"api_url": flickr.api_url, "api_key": flickr.api_key}
            print(json.dumps({**address, "group_ids": chosen.group_ids}), flush=True)
            with suppress(KeyboardInterrupt):
                while os.getppid() == parent:
                    time.sleep(1)
    except OSError as error:
        raise typer.BadParameter(
            f"{error.strerror}. Choose another.", param_hint="--port"
        ) from None


if __name__ == "__main__":
    typer.run(main)
