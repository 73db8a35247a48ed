"""Div400's landmarks as groups: rows of `group_photos`, and their descriptors."""

import polars as pl

from benchmarks.harness import real_data
from flickr_assets.storage.database import connect
from flickr_assets.tags import tag_macros_sql

_PHOTOS = """
select distinct on ("group", photo_id)
    "group", id as photo_id, owner as user_id, title,
    null::timestamp as uploaded_at, null::timestamp as added_at, datetaken::timestamp as taken_at,
    null::double as latitude, null::double as longitude,
    clean_tags(coalesce(tags, '')) as tags
from read_csv($path, all_varchar = true, header = true, quote = '"', escape = '"')
order by all
"""


def landmark_groups():
    """Each landmark's photos and their rows of `visual_features`, in the order of the names."""
    folder = real_data("div400")
    with connect() as connection:
        connection.execute(tag_macros_sql())
        photos = pl.DataFrame(connection.sql(_PHOTOS, params={"path": str(folder / "photos.csv")}))
    vectors = pl.read_csv(folder / "vectors.csv", infer_schema=False).unique("id", keep="first")
    features = vectors.select(
        photo_id="id",
        features=pl.concat_list(pl.exclude("id").cast(pl.Float32)),
        space=pl.lit("div400"),
    )
    return [
        (group, features.join(group, "photo_id", "semi"))
        for group in photos.partition_by("group", include_key=False)
    ]
