"""The scores behind search, cut into scripts so that a query loads only its own words."""

import json
from collections.abc import Iterator
from string import Template

from flickr_assets.explorer.pages import read_query
from flickr_assets.storage.database import Connection, literal

INDEX = "tables/words.js"
# Roughly the scores and senses in one shard.
SHARD_SIZE = 30_000


def search_scripts(warehouse: Connection) -> Iterator[tuple[str, str]]:
    """Each shard of the vocabulary, and then the index, which lists the shards' first words."""
    # A score names its group by its row in Home's table of groups.
    warehouse.execute(
        "create temp table group_places as "
        "select group_id, row_number() over (order by group_id) - 1 as place from groups"
    )
    bounds = Template(read_query("search_shards")).substitute(size=SHARD_SIZE)
    shards = warehouse.execute(bounds).fetchall()
    shard_query = Template(read_query("search_shard"))
    for number, (first, last) in enumerate(shards):
        sql = shard_query.substitute(first=literal(first), last=literal(last))
        [(words,)] = warehouse.execute(sql).fetchall()
        yield f"tables/words-{number}.js", f"addWords({words});\n"
    yield INDEX, f"const FIRST_WORDS = {json.dumps([first for first, _ in shards])};\n"
