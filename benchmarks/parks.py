"""The national parks as the benchmarks use them: rows of `group_photos`, and feature matrices."""

import duckdb
import polars as pl

from benchmarks.harness import real_data
from flickr_assets.analysis.themes.relations import build_relations, owner_weights, scale_rows
from flickr_assets.settings.relations import RelationSettings
from flickr_assets.tags import tag_macros_sql

TUNING = (
    "bisc",
    "care",
    "cuva",
    "glba",
    "hosp",
    "kefj",
    "lacl",
    "maca",
    "pefo",
    "redw",
    "thro",
    "voya",
)
# No default is chosen by looking at these.
HELD_OUT = ("chis", "drto", "grsa", "isro", "noca", "wica")

_PHOTOS = """
select distinct on (photo_id)
    id as photo_id, owner as user_id, title,
    make_timestamp(dateupload::bigint * 1000000) as uploaded_at,
    null::timestamp as added_at, null::timestamp as taken_at,
    null::double as latitude, null::double as longitude,
    clean_tags(coalesce(tags, '')) as tags
from read_csv($path, all_varchar = true, header = true, quote = '"', escape = '"')
order by all
"""


def park_photos(name):
    """One park, shaped as `group_photos`."""
    with duckdb.connect() as connection:
        connection.execute(tag_macros_sql())
        path = str(real_data("parks") / f"{name}.csv")
        return pl.DataFrame(connection.sql(_PHOTOS, params={"path": path}))


def park_matrices(photos, owner_damping=0.0):
    """The owner, tag and time matrices of some photos, ready for `fit_themes`."""
    settings = RelationSettings(owner_damping=owner_damping)
    weights = owner_weights(photos, settings)
    matrices = build_relations(photos, settings).matrices
    return {name: scale_rows(matrices[name].values, weights) for name in ("user", "tag", "time")}
