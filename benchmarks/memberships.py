"""Real corpora with some memberships held out, and the topic steps run over what is left."""

import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import real_data
from flickr_assets.analysis.topics.index import build_index
from flickr_assets.analysis.topics.model import fit_model
from flickr_assets.analysis.topics.steps import STEPS
from flickr_assets.errors import Skipped
from flickr_assets.settings import Settings
from flickr_assets.storage.database import connect
from flickr_assets.storage.folder import DataFolder
from flickr_assets.storage.frames import conform, empty_frame
from flickr_assets.storage.steps import Outcome
from flickr_assets.storage.stored import StoredTable
from flickr_assets.storage.tables import Table
from flickr_assets.storage.workspace import Workspace
from flickr_assets.tags import tag_macros_sql

# The files are named by code, which would give name matching no chance.
PARK_NAMES = {
    "bisc": "Biscayne",
    "care": "Capitol Reef",
    "chis": "Channel Islands",
    "cuva": "Cuyahoga Valley",
    "drto": "Dry Tortugas",
    "glba": "Glacier Bay",
    "grsa": "Great Sand Dunes",
    "hosp": "Hot Springs",
    "isro": "Isle Royale",
    "kefj": "Kenai Fjords",
    "lacl": "Lake Clark",
    "maca": "Mammoth Cave",
    "noca": "North Cascades",
    "pefo": "Petrified Forest",
    "redw": "Redwood",
    "thro": "Theodore Roosevelt",
    "voya": "Voyageurs",
    "wica": "Wind Cave",
}
MACROS = Path(__file__).parents[1] / "dbt_like_sql" / "macros"


def _shares(path, group, name, tags):
    with connect() as connection:
        connection.execute(tag_macros_sql())
        query = f"""
            select distinct on (group_id, photo_id)
                {group} as group_id, {name} as name, id as photo_id, owner as user_id,
                clean_tags(coalesce({tags}, '')) as tags
            from read_csv($path, all_varchar = true, header = true, quote = '"', escape = '"')
            order by all"""
        return pl.DataFrame(connection.sql(query, params={"path": str(path)}))


def parks(codes=PARK_NAMES):
    """One row per photo in a group: group_id, name, photo_id, user_id and tags."""
    return pl.concat(
        _shares(real_data("parks") / f"{code}.csv", f"'{code}'", f"'{PARK_NAMES[code]}'", "tags")
        for code in codes
    )


def landmarks():
    return _shares(real_data("div400") / "photos.csv", '"group"', '"group"', "tags")


def lenses():
    return _shares(real_data("lenses") / "photos.csv", '"group"', "group_name", "''")


def photo_tables(shares):
    photos = shares.unique("photo_id", keep="first", maintain_order=True)
    return {
        "photos": photos.select("photo_id", "user_id"),
        "photo_tags": photos.select("photo_id", tag="tags").explode("tag").drop_nulls(),
    }


def analysed(shares, settings=None):
    """A DuckDB connection with the tables of topics and search over these shares."""
    frames = photo_tables(shares) | {
        "groups": shares.select("group_id", "name").unique(),
        "pool_photos": shares.select("group_id", "photo_id"),
    }
    frames |= {table.name: empty_frame(table.columns) for step in STEPS for table in step.tables}
    connection = connect()
    with tempfile.TemporaryDirectory() as root:

        def stored(name):
            path = Path(root) / f"{name}.parquet"
            frames[name].write_parquet(path)
            return StoredTable(Table(name, "", ()), (path,))

        for step, function in zip(STEPS, (fit_model, build_index), strict=True):
            inputs = {name: stored(name) for name in (*step.inputs, "topic_history")}
            work = Workspace(
                DataFolder(root), settings or Settings(), step, inputs, Path(root), map
            )
            try:
                outcome = function(work)
            except Skipped:
                outcome = Outcome()
            for table in step.tables:
                if table.name in outcome.frames:
                    frames[table.name] = conform(outcome.frames[table.name], table.columns)
        for name in frames:
            connection.execute(f"create table {name} as {stored(name).query}")
    connection.execute(tag_macros_sql())
    for name in ("search", "recommend"):
        connection.execute((MACROS / f"{name}.sql").read_text())
    return connection
